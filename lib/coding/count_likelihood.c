#include "coding/count_likelihood.h"

#include "linalg/fast_math.h"

#include <math.h>

/* ln(ratio), where `excess` is ratio - 1 computed without cancellation. With
 * ratio = 2^e (1 + f) and s = f / (2 + f), it is e ln 2 + 2 (s + s^3 / 3 + ...). */
AC_INLINE float log_ratio(float ratio, float excess) {
    int32_t bits = ac_bits_of_float(ratio);
    int32_t exponent = (bits - 0x3F3504F3) >> 23; /* 0x3F3504F3 is sqrt(1 / 2) */
    float mantissa = ac_float_of_bits((int32_t)((uint32_t)bits - ((uint32_t)exponent << 23)));
    float f = exponent == 0 ? excess : mantissa - 1;
    float s = f / (2 + f);
    float t = s * s;
    return (float)exponent * 0.693147181F +
           s * (2 + t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9)))));
}

/* The two terms of the deviance are regrouped, so that neither is much larger than their sum when
 * x or r is huge:  x ln(x (mu + r) / (mu (x + r))) - r ln((x + r) / (mu + r)). */
AC_INLINE void deviance_body(const float *counts, const float *means, size_t size, float r,
                             double *deviance) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        float x = counts[i];
        float mu = means[i];
        float over_mean = 1 / mu;
        float over_shifted_count = 1 / (x + r);
        float over_shifted_mean = 1 / (mu + r);
        sum += x * log_ratio(x * over_shifted_count * ((mu + r) * over_mean),
                             (x - mu) * over_mean * (r * over_shifted_count)) -
               r * log_ratio((x + r) * over_shifted_mean, (x - mu) * over_shifted_mean);
    }
    *deviance += 2.0 * sum;
}
AC_VECTORIZED(deviance,
              (const float *counts, const float *means, size_t size, float r, double *total),
              (counts, means, size, r, total))

double ac_count_deviance(const float *counts, const float *means, size_t size, double dispersion) {
    enum { CHUNK = 512 }; /* short enough to sum in float */
    double total = 0;
    for (size_t first = 0; first < size; first += CHUNK)
        deviance(counts + first, means + first, size - first < CHUNK ? size - first : CHUNK,
                 (float)dispersion, &total);
    return total;
}

/* ln Gamma(z) - (z ln z - z + ln(2 pi) / 2), which is about -ln(z) / 2. Stirling's series at z + 2
 * is good to 1e-5. */
AC_INLINE float gamma_remainder(float z) {
    float y = z + 2;
    float over_y = 1 / y;
    float over_z = 1 / z;
    float series = over_y * (1.0F / 12 - over_y * over_y * (1.0F / 360));
    return (z + 1) * log_ratio(y * over_z, 2 * over_z) - 2 + series +
           0.5F * log_ratio(y / (z + 1) / (z + 1), y / (z + 1) / (z + 1) - 1);
}

/* At mu = x, the log-likelihood less Poisson's is remainder(x + r) - remainder(r). */
AC_INLINE void saturated_body(const float *counts, size_t size, float r, double *cost) {
    float at_zero = gamma_remainder(r);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++)
        sum += counts[i] > 0 ? at_zero - gamma_remainder(counts[i] + r) : 0;
    *cost = 2 * sum;
}
AC_VECTORIZED(saturated, (const float *counts, size_t size, float r, double *cost),
              (counts, size, r, cost))

double ac_count_saturated_cost(const float *counts, size_t size, double dispersion) {
    double cost;
    saturated(counts, size, (float)dispersion, &cost);
    return cost;
}

AC_INLINE void rates_body(const float *ratios, const float *shapes, const float *information,
                          size_t size, double *cost) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++)
        sum += shapes[i] * (ratios[i] - 1 - log_ratio(ratios[i], ratios[i] - 1)) +
               gamma_remainder(shapes[i]) - gamma_remainder(shapes[i] + information[i]);
    *cost = 2 * sum;
}
AC_VECTORIZED(rates,
              (const float *ratios, const float *shapes, const float *information, size_t size,
               double *cost),
              (ratios, shapes, information, size, cost))

double ac_count_rates_cost(const float *ratios, const float *shapes, const float *information,
                           size_t size) {
    double cost;
    rates(ratios, shapes, information, size, &cost);
    return cost;
}

AC_INLINE void log_information_body(const ac_fitted_counts *fit, float r, double *total) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < fit->size; i++)
        sum -= fit->leverages[i] * log_ratio(1 + fit->means[i] / r, fit->means[i] / r);
    *total = sum;
}
AC_VECTORIZED(log_information, (const ac_fitted_counts *fit, float r, double *total),
              (fit, r, total))

static double cost_at(ac_fitted_counts fit, double log_dispersion) {
    double dispersion = exp(log_dispersion);
    double information;
    log_information(&fit, (float)dispersion, &information);
    return information + ac_count_deviance(fit.counts, fit.means, fit.size, dispersion) +
           ac_count_saturated_cost(fit.counts, fit.size, dispersion);
}

double ac_estimate_dispersion(ac_fitted_counts fit, double start) {
    const double step = 0.35;
    const double least = log(AC_LEAST_DISPERSION);
    const double most = log(AC_POISSON_DISPERSION);
    if (fit.size == 0)
        return start;
    double at = log(start);
    double below = cost_at(fit, at - step);
    double here = cost_at(fit, at);
    double above = cost_at(fit, at + step);
    while (below < here && at > least) {
        at -= step;
        above = here;
        here = below;
        below = cost_at(fit, at - step);
    }
    while (above < here && at < most) {
        at += step;
        below = here;
        here = above;
        above = cost_at(fit, at + step);
    }
    double curvature = below - 2 * here + above;
    if (below >= here && above >= here && curvature > 0)
        at += step * (below - above) / (2 * curvature); /* the vertex of the parabola */
    return fmin(fmax(exp(at), AC_LEAST_DISPERSION), AC_POISSON_DISPERSION);
}
