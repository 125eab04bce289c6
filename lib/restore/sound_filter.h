/* The steps that coloured noise in a sound needs beyond those of white noise. */
#ifndef AC_RESTORE_SOUND_FILTER_H
#define AC_RESTORE_SOUND_FILTER_H

#include "linalg/matrix.h"
#include "media/image.h"

/* Multiplies each channel's frequencies by its row of `spectra` to the power of `exponent`. So -0.5
 * makes noise of those spectra white, and 0.5 undoes that. */
bool ac_shape_sound(ac_image *sound, ac_matrix spectra, double exponent, ac_error *error);

/* Removes white noise of this deviation by a Wiener filter on frames of this length. */
bool ac_wiener_filter_sound(ac_image *sound, double noise, size_t frame, ac_error *error);

#endif
