/* Removing noise whose variance is the same everywhere. */
#ifndef AC_RESTORE_DENOISE_H
#define AC_RESTORE_DENOISE_H

#include "media/image.h"
#include "record/header.h"
#include "restore/noise_model.h"

/* Below this share of the signal's deviation, noise is lost in the rounding of the codes. */
#define AC_LEAST_NOISE 1e-4

typedef struct {
    ac_shape patch;
    ac_matrix atoms;
    double noise;  /* its deviation */
    size_t scales; /* the most sizes to work at */
    ac_noise_kind kind;
    const ac_matrix *spectra; /* of correlated noise in a picture, as in ac_noise_model */
} ac_denoising;

/* The standard deviation of all of the values that are not NaN. */
double ac_signal_deviation(const ac_image *signal);

/* False if the signal is constant, or the noise is too faint to remove. */
bool ac_is_worth_denoising(const ac_image *signal, double noise);

/* Replaces the signal by an estimate of what it was without the noise. */
bool ac_denoise(const ac_denoising *task, ac_image *signal, ac_error *error);

#endif
