/* Estimating the noise of a picture from the noisy picture alone. */
#ifndef AC_RESTORE_PICTURE_NOISE_H
#define AC_RESTORE_PICTURE_NOISE_H

#include "restore/noise_model.h"
#include "restore/restore_settings.h"

/* The pages have one size, and may have missing values. The model is empty but for `channel_rms`,
 * and the arena owns what is added to it. */
bool ac_estimate_picture_noise(const ac_image *pages, size_t count, ac_noise_kind kind,
                               ac_arena *arena, ac_noise_model *model, ac_error *error);

#endif
