/* Replacing each patch of a signal by its sparse approximation, on a dictionary of its own patches.
 */
#ifndef AC_RESTORE_PATCH_CODING_H
#define AC_RESTORE_PATCH_CODING_H

#include "learning/learn.h"
#include "media/image.h"
#include "record/header.h"

/* Learns `atoms` from the patches that stand out from noise of this deviation. `task` has the
 * settings; its samples and its coding are set here. `outcome` may be NULL. */
bool ac_learn_from_patches(const ac_image *signal, ac_shape patch, double noise,
                           ac_learning_task task, ac_matrix atoms, ac_learning_result *outcome,
                           ac_error *error);

typedef struct {
    ac_shape patch;
    ac_matrix atoms;
    double residual;     /* the root mean square to which each patch is coded */
    const bool *missing; /* for each value; if not NULL, only patches that hold one are coded */
} ac_patch_coding;

/* Writes the mean of the approximations that cover each pixel to `result`, which has the signal's
 * size. */
bool ac_approximate_patches(const ac_patch_coding *coding, const ac_image *signal, ac_image *result,
                            ac_error *error);

/* The root mean square that a patch of pure noise seldom exceeds. */
double ac_noise_ceiling(ac_shape patch, double noise);

#endif
