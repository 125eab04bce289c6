/* Wiener's factor for a bin is r / (1 + r), where r is the ratio of the signal's power to the
 * noise's. The decision-directed estimate of r (Ephraim and Malah 1984) is mostly the last frame's
 * result, which keeps random peaks of the noise from passing as brief tones. */
#include "restore/sound_filter.h"

#include "restore/frames.h"

#include <math.h>

/* The weight of the last frame. */
#define MEMORY 0.9

static double fixed_gain(void *context, size_t bin, double power) {
    (void)power;
    return ((const double *)context)[bin];
}

bool ac_shape_sound(ac_image *sound, ac_matrix spectra, double exponent, ac_error *error) {
    AC_SCRATCH arena = {0};
    double *gains = AC_NEW(&arena, double, spectra.cols);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t c = 0; c < sound->channels; c++) {
        for (size_t k = 0; k < spectra.cols; k++)
            gains[k] = pow(ac_row(spectra, c)[k], exponent);
        if (!ac_filter_frames(sound, c, 2 * (spectra.cols - 1), fixed_gain, gains, error))
            return false;
    }
    return true;
}

typedef struct {
    double variance;
    double *last_ratios; /* for each bin: the last frame's filtered power over the variance */
} wiener_filter;

static double wiener_gain(void *context, size_t bin, double power) {
    wiener_filter *filter = context;
    double observed = power / filter->variance;
    double ratio = MEMORY * filter->last_ratios[bin] + (1 - MEMORY) * fmax(observed - 1, 0);
    double gain = ratio / (1 + ratio);
    filter->last_ratios[bin] = gain * gain * observed;
    return gain;
}

bool ac_wiener_filter_sound(ac_image *sound, double noise, size_t frame, ac_error *error) {
    for (size_t c = 0; c < sound->channels; c++) {
        AC_SCRATCH arena = {0};
        wiener_filter filter = {noise * noise, AC_NEW(&arena, double, frame / 2 + 1)};
        if (!ac_arena_check(&arena, error) ||
            !ac_filter_frames(sound, c, frame, wiener_gain, &filter, error))
            return false;
    }
    return true;
}
