/* Measuring the spectrum of a picture's noise. */
#ifndef AC_RESTORE_NOISE_SPECTRUM_H
#define AC_RESTORE_NOISE_SPECTRUM_H

#include "restore/noise_blocks.h"

typedef struct {
    /* A row for each opponent colour, with the variance of each of a block's coefficients, as a
     * multiple of `unit`. The mean's is a guess. */
    ac_matrix variances;
    double unit;
    /* How much more energy there is just beyond the flattest blocks. Noise is everywhere, and gives
     * about 1. Texture varies from place to place, and gives more. */
    double rise;
    /* How strongly the coefficients of the flattest blocks are correlated. Noise gives about 0, and
     * a regular pattern 1 or more. */
    double regularity;
    /* An upper bound on the variance of white noise that holds under such a pattern too. */
    double white_bound;
    bool is_sample_small; /* too small to trust those two */
} ac_noise_spectrum;

/* There must be some blocks. The arena owns the variances. */
bool ac_measure_noise_spectrum(const ac_noise_blocks *blocks, ac_arena *arena,
                               ac_noise_spectrum *found, ac_error *error);

/* The mean of one row's variances at the frequencies from `first` to `last`. */
double ac_band_variance(const float *variances, size_t first, size_t last);

#endif
