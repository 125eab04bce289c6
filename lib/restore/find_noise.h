/* Settling on a noise model from the settings and the pages, and saying what is in doubt. */
#ifndef AC_RESTORE_FIND_NOISE_H
#define AC_RESTORE_FIND_NOISE_H

#include "restore/noise_model.h"
#include "restore/restore_settings.h"

typedef struct {
    const ac_image *pages; /* of one size and depth */
    size_t count;
    bool is_sound, has_mask;
    size_t missing; /* values, over all pages */
} ac_noisy_pages;

/* The arena owns the model's arrays. `is_estimated` is false if the noise was given, or is left in
 * because values are missing. */
bool ac_find_noise(const ac_noisy_pages *input, const ac_restore_settings *settings,
                   ac_arena *arena, ac_noise_model *model, bool *is_estimated, ac_error *error);

#endif
