/* The short-time Fourier transform of a sound, and filtering through it. */
#ifndef AC_RESTORE_FRAMES_H
#define AC_RESTORE_FRAMES_H

#include "media/image.h"

#include <complex.h>

typedef struct {
    size_t length; /* a power of two */
    double *window;
    double complex *turns; /* exp(-2 pi i k / length) */
    double complex *bins;  /* of the last frame; the first length / 2 + 1 say everything */
} ac_frames;

typedef enum {
    AC_HANN_WINDOW,
    AC_BLACKMAN_HARRIS_WINDOW /* a tone covers 8 bins, and is 92 dB down beyond them */
} ac_window_kind;

/* The window is scaled so that white noise has its variance as the mean power of each bin. */
bool ac_frames_init(ac_frames *frames, size_t length, ac_window_kind kind, ac_arena *arena,
                    ac_error *error);

/* Transforms the frame that begins at `start`. The sound is mirrored at its ends. */
void ac_transform_frame(ac_frames *frames, const ac_image *sound, size_t channel, ptrdiff_t start);

static inline double ac_bin_power(double complex bin) {
    return creal(bin) * creal(bin) + cimag(bin) * cimag(bin);
}

/* Gives the factor for one bin. It is called for the bins of each frame in turn. */
typedef double ac_bin_gain(void *context, size_t bin, double power);

/* Multiplies the bins of overlapping frames by their gains, and adds the frames up again. */
bool ac_filter_frames(ac_image *sound, size_t channel, size_t length, ac_bin_gain *gain,
                      void *context, ac_error *error);

#endif
