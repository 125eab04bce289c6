/* What is known about the noise of a signal. Values are in the units of a page's pixels. */
#ifndef AC_RESTORE_NOISE_MODEL_H
#define AC_RESTORE_NOISE_MODEL_H

#include "linalg/matrix.h"
#include "restore/clipping.h"
#include "restore/restore_settings.h"
#include "restore/variance_curve.h"

/* A picture's noise is measured in square blocks of this side. */
enum { AC_BLOCK_SIDE = 8, AC_BLOCK_PIXELS = AC_BLOCK_SIDE * AC_BLOCK_SIDE };

/* A picture is denoised at its own size, and at up to three halvings of that. */
enum { AC_MAX_RESTORE_SCALES = 4 };

/* A clean channel counts as having this share of the largest variance. Stabilizing would otherwise
 * magnify it until no atoms were left for the other channels. */
#define AC_LEAST_CHANNEL_SHARE 0.0025

/* Why the estimate may be wrong. */
typedef enum {
    AC_NO_DOUBT,
    AC_DOUBT_NO_NOISE,     /* none was found */
    AC_DOUBT_UNMEASURABLE, /* too little is free of edges, blanks and missing values */
    AC_DOUBT_ALL_NOISE,    /* the signal as a whole looks like correlated noise, and was kept */
    AC_DOUBT_TEXTURE,      /* what counts as noise may be part of the signal */
    AC_DOUBT_COLOUR,       /* what counts as signal may be coloured noise */
} ac_noise_doubt;

typedef struct {
    double rms;          /* over all channels; 0 if there is nothing to remove */
    double *channel_rms; /* for each channel */
    /* If not NULL, one for each channel, by which the signal is stabilized before denoising. */
    ac_variance_curve *curves;
    bool grows;       /* the curves are not constant */
    double deviation; /* of the noise after that */
    /* For correlated noise; white noise has no rows. A picture has a spectrum at each scale, whose
     * rows are the opponent colours and whose columns are a block's cosines. A sound has the first
     * alone, whose rows are the channels and whose columns are the frequencies of a frame. Entries
     * are variances, as multiples of deviation^2. */
    ac_matrix spectra[AC_MAX_RESTORE_SCALES];
    ac_clipping clipping; /* its effect is to be undone */
    ac_noise_doubt doubt;
} ac_noise_model;

/* Makes it white noise with a variance for each channel. The arena owns what is added. */
bool ac_set_channel_noise(ac_noise_model *model, const double *variances, size_t channels,
                          ac_arena *arena, ac_error *error);

/* Multiplies every deviation. */
void ac_scale_noise(ac_noise_model *model, size_t channels, double factor);

/* The choice of restore.noise_model that allows for this noise. */
ac_noise_kind ac_kind_of_noise(const ac_noise_model *model);

#endif
