/* Noise of the variance v(y) has a variance near 1 after the transform f(y) = integral of
 * 1 / sqrt(v). On a piece that starts at y0, where v = s0^2 + g (y - y0), that is
 *     f(y) = f(y0) + 2 (y - y0) / (sqrt(v(y)) + s0),    and    y = y0 + d s0 + g d^2 / 4
 * for d = f(y) - f(y0). With one piece, this is the generalized Anscombe transform.
 *
 * A denoiser estimates the mean of f(y), whose inverse is not the mean of y. Makitalo and Foi
 * (2013) compute the difference for Poisson noise. Here it is measured, so that it suits any noise.
 */
#include "restore/variance_curve.h"

#include <math.h>

void ac_curve_add_knot(ac_variance_curve *curve, double value, double variance) {
    double stabilized = 0;
    if (curve->count > 0) {
        double width = value - curve->knots[curve->count - 1].value;
        double deviation = curve->knots[curve->count - 1].deviation;
        if (!(width > 0) || curve->count == AC_MAX_KNOTS)
            return;
        curve->knots[curve->count - 1].slope = (variance - deviation * deviation) / width;
        stabilized =
            curve->knots[curve->count - 1].stabilized + 2 * width / (sqrt(variance) + deviation);
    }
    size_t last = curve->count++;
    curve->knots[last].value = value;
    curve->knots[last].deviation = sqrt(variance);
    curve->knots[last].slope = last ? fmax(curve->knots[last - 1].slope, 0) : 0;
    curve->knots[last].stabilized = stabilized;
}

static size_t piece_of(const ac_variance_curve *curve, double value) {
    size_t piece = 0;
    for (size_t step = AC_MAX_KNOTS / 2; step > 0; step /= 2)
        piece +=
            piece + step < curve->count && value >= curve->knots[piece + step].value ? step : 0;
    return piece;
}

static double variance_on(const ac_variance_curve *curve, size_t piece, double value) {
    double deviation = curve->knots[piece].deviation;
    double beyond = value - curve->knots[piece].value;
    return deviation * deviation + (beyond > 0 ? curve->knots[piece].slope * beyond : 0);
}

double ac_curve_variance(const ac_variance_curve *curve, double value) {
    return variance_on(curve, piece_of(curve, value), value);
}

double ac_curve_slope(const ac_variance_curve *curve) {
    size_t last = curve->count - 1;
    if (last == 0)
        return curve->knots[0].slope;
    return (pow(curve->knots[last].deviation, 2) - pow(curve->knots[0].deviation, 2)) /
           (curve->knots[last].value - curve->knots[0].value);
}

double ac_stabilize_value(const ac_variance_curve *curve, double value) {
    size_t piece = piece_of(curve, value);
    double deviations = sqrt(variance_on(curve, piece, value)) + curve->knots[piece].deviation;
    return curve->knots[piece].stabilized + 2 * (value - curve->knots[piece].value) / deviations;
}

static double plain_inverse(const ac_variance_curve *curve, double stabilized) {
    size_t piece = 0;
    for (size_t k = 1; k < curve->count; k++)
        piece += stabilized >= curve->knots[k].stabilized;
    double beyond = stabilized - curve->knots[piece].stabilized;
    return curve->knots[piece].value + beyond * curve->knots[piece].deviation +
           (beyond > 0 ? curve->knots[piece].slope * beyond * beyond / 4 : 0);
}

void ac_curve_add_bias(ac_variance_curve *curve, double mean, double stabilized_mean) {
    double value = plain_inverse(curve, stabilized_mean);
    size_t count = curve->bias_count;
    if (count == AC_MAX_KNOTS || (count && value <= curve->biases[count - 1].value))
        return;
    curve->biases[count].value = value;
    curve->biases[count].bias = mean - value;
    curve->bias_count++;
}

static double bias_at(const ac_variance_curve *curve, double value) {
    size_t after = 0;
    for (size_t k = 0; k < curve->bias_count; k++)
        after += value >= curve->biases[k].value;
    if (after == 0 || after == curve->bias_count)
        return curve->biases[after ? after - 1 : 0].bias;
    double from = curve->biases[after - 1].value;
    double share = (value - from) / (curve->biases[after].value - from);
    return (1 - share) * curve->biases[after - 1].bias + share * curve->biases[after].bias;
}

void ac_stabilize(const ac_variance_curve *curves, ac_image *signal) {
    for (size_t i = 0; i < ac_image_values(signal); i += signal->channels)
        for (size_t c = 0; c < signal->channels; c++)
            signal->pixels[i + c] = (float)ac_stabilize_value(&curves[c], signal->pixels[i + c]);
}

void ac_unstabilize(const ac_variance_curve *curves, ac_image *signal) {
    for (size_t i = 0; i < ac_image_values(signal); i += signal->channels) {
        for (size_t c = 0; c < signal->channels; c++) {
            double value = plain_inverse(&curves[c], signal->pixels[i + c]);
            signal->pixels[i + c] = (float)(value + bias_at(&curves[c], value));
        }
    }
}
