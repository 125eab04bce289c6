/* The second pass of denoising, which filters groups of similar patches together. */
#ifndef AC_RESTORE_GROUP_FILTER_H
#define AC_RESTORE_GROUP_FILTER_H

#include "media/image.h"
#include "record/header.h"

typedef struct {
    double deviation;
    /* Of each cosine coefficient of a patch, one opponent colour after another, as a multiple of
     * deviation^2. NULL for white noise. */
    const float *variances;
} ac_group_noise;

/* `pilot` is a first estimate of the clean signal. All three images have one size. */
bool ac_filter_groups(const ac_image *noisy, const ac_image *pilot, ac_shape patch,
                      ac_group_noise noise, ac_image *result, ac_error *error);

#endif
