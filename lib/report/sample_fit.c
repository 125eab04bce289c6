#include "report/sample_fit.h"

#include <math.h>

/* E|X - m| for a Poisson count X of mean m is 2 e^-m m^(k + 1) / k!, where k = floor(m). From 20
 * up, the normal distribution's sqrt(2 m / pi) is within 0.5% of that. */
static double poisson_mean_deviation(double mean) {
    if (mean >= 20)
        return sqrt(2 * mean / M_PI);
    double deviation = 2 * mean * exp(-mean);
    for (int k = 1; k <= (int)mean; k++)
        deviation *= mean / k;
    return deviation;
}

/* The sum of |x - f| that chance seldom exceeds if the fit is the true mean: the expected sum, plus
 * two of its standard deviations.
 *
 * Without this allowance, the samples with the fewest counts would always seem to fit worst. A
 * chi-square statistic has the opposite fault, and picks the samples with the most counts. */
static double poisson_allowance(const float *sample, const float *fit, size_t cols) {
    double expected = 0;
    double variance = 0;
    for (size_t i = 0; i < cols; i++) {
        if (isnan(sample[i]) || !(fit[i] > 0))
            continue;
        double deviation = poisson_mean_deviation(fit[i]);
        expected += deviation;
        variance += fit[i] - deviation * deviation;
    }
    return expected + 2 * sqrt(variance);
}

ac_sample_fit ac_measure_fit(const float *sample, const float *fit, size_t cols, bool is_counts) {
    ac_sample_fit measured = {0};
    double product = 0;
    double sample_squares = 0;
    double fit_squares = 0;
    size_t known = 0;
    for (size_t i = 0; i < cols; i++) {
        double x = sample[i];
        double f = fit[i];
        if (isnan(x))
            continue;
        known++;
        measured.total += x;
        measured.error += is_counts ? fabs(x - f) : (x - f) * (x - f);
        measured.size += is_counts ? fabs(x) + fabs(f) : x * x;
        product += x * f;
        sample_squares += x * x;
        fit_squares += f * f;
    }
    if (sample_squares > 0 && fit_squares > 0)
        measured.cosine = product / sqrt(sample_squares * fit_squares);
    if (measured.error == 0)
        return measured;
    if (is_counts)
        measured.misfit =
            fmax(measured.error - poisson_allowance(sample, fit, cols), 0) / measured.size;
    else
        measured.misfit = sqrt(measured.error / (double)known);
    return measured;
}
