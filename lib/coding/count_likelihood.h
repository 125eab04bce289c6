/* The negative binomial likelihood of counts. A count x with mean mu has the variance
 * mu + mu^2 / r, where r is the dispersion; a large r is Poisson noise. Every cost here is -2 times
 * a log-likelihood. */
#ifndef AC_CODING_COUNT_LIKELIHOOD_H
#define AC_CODING_COUNT_LIKELIHOOD_H

#include <stddef.h>

/* The range of an estimate. The upper end stands for Poisson noise: float32 could not tell a
 * narrower noise of larger counts from its own rounding. */
#define AC_LEAST_DISPERSION 0.05
#define AC_POISSON_DISPERSION 1e6

/* The cost of the counts at these positive means, less their cost at means equal to themselves:
 *     2 sum x ln(x / mu) - (x + r) ln((x + r) / (mu + r)). */
double ac_count_deviance(const float *counts, const float *means, size_t size, double dispersion);

/* The rest of the cost: that of the counts at means equal to themselves, up to a term that does not
 * depend on the dispersion. It is 0 for Poisson noise. */
double ac_count_saturated_cost(const float *counts, size_t size, double dispersion);

/* What it costs to integrate out fitted rates that have gamma priors. A rate is u times its prior's
 * mean, the prior has the shape c, and the data have the information I about the rate's log:
 *     2 sum c (u - 1 - ln u) + R(c) - R(c + I),    R(z) = ln Gamma(z) - z ln z + z. */
double ac_count_rates_cost(const float *ratios, const float *shapes, const float *information,
                           size_t size);

typedef struct {
    float *counts, *means;
    float *leverages; /* how far each mean follows its own count, from 0 to 1 */
    size_t size;
} ac_fitted_counts;

/* The most likely dispersion, to about 2%, found by walking downhill from `start`. Fitted means lie
 * nearer to the counts than true ones. So, as in REML, the cost has the log of the information
 * about the amounts, whose part that depends on r is about -sum leverage ln(1 + mu / r). */
double ac_estimate_dispersion(ac_fitted_counts fit, double start);

#endif
