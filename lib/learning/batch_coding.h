/* How a learner codes its batches. That is as the user's settings say, except for stepwise codes
 * without a given noise: estimating it anew for each batch would take most of the time. Those codes
 * judge each sample by its own residual instead (ac_residual_cost()), down to a *noise floor*. */
#ifndef AC_LEARNING_BATCH_CODING_H
#define AC_LEARNING_BATCH_CODING_H

#include "coding/coding_method.h"

static inline bool ac_needs_noise_floor(const ac_coding_settings *coding) {
    return coding->method->uses_noise && coding->noise == 0;
}

/* The floor for samples like these, in which NaN is a missing value. */
float ac_noise_floor(ac_matrix samples);

/* The settings for batches of `cols` values. The floor is 0 where none is needed. */
ac_coding_settings ac_batch_coding(const ac_coding_settings *coding, size_t cols,
                                   float noise_floor);

#endif
