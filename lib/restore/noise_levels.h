/* Measuring how the variance of a picture's noise depends on its brightness. */
#ifndef AC_RESTORE_NOISE_LEVELS_H
#define AC_RESTORE_NOISE_LEVELS_H

#include "restore/noise_blocks.h"

/* The noise in the flattest blocks of about one brightness. */
typedef struct {
    double mean, stabilized_mean;
    double variance;              /* as observed, at high frequencies */
    double low_share, high_share; /* of values that are clipped */
    double blocks;                /* how many were flat */
    double whiteness;             /* near 1 if their spectrum is flat, and near 0 if it falls */
    double excess;                /* their variance at low frequencies, over `variance` */
} ac_noise_level;

typedef struct {
    ac_noise_level levels[AC_MAX_KNOTS]; /* by rising mean */
    size_t count;
} ac_noise_levels;

/* In place of a channel, to pool them. */
#define AC_ALL_CHANNELS SIZE_MAX

/* `stabilized` has the same blocks after a transform, or is `blocks` again. */
bool ac_measure_noise_levels(const ac_noise_blocks *blocks, const ac_noise_blocks *stabilized,
                             size_t channel, ac_noise_levels *found, ac_error *error);

/* From 1 for the level with the least excess, down to 0 for one that has only edges. */
double ac_level_flatness(const ac_noise_levels *found, size_t level);

/* variance = gain * mean + offset */
typedef struct {
    double gain, offset;
    double misfit; /* the mean of |log(measured / fitted)| */
    double excess; /* the typical one of the levels that were fitted */
} ac_noise_line;

/* The best fit of white Gaussian noise that was then clipped. Its gain is 0. */
ac_noise_line ac_fit_constant_noise(const ac_noise_levels *found);

/* The best fit whose gain is not negative. The darkest value counts as observed, not as clipped. */
ac_noise_line ac_fit_growing_noise(const ac_noise_levels *found);

/* The curve of such a line, for values from `least` on. */
ac_variance_curve ac_curve_of_line(const ac_noise_levels *found, ac_noise_line line, double least);

/* A smooth curve through the levels, of any shape. */
ac_variance_curve ac_curve_through_levels(const ac_noise_levels *found);

#endif
