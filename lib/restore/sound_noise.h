/* Estimating the noise of a sound from the noisy sound alone. */
#ifndef AC_RESTORE_SOUND_NOISE_H
#define AC_RESTORE_SOUND_NOISE_H

#include "restore/noise_model.h"
#include "restore/restore_settings.h"

/* The sound may have missing values. The model is empty but for `channel_rms`, and the arena owns
 * what is added to it. */
bool ac_estimate_sound_noise(const ac_image *sound, ac_noise_kind kind, ac_arena *arena,
                             ac_noise_model *model, ac_error *error);

#endif
