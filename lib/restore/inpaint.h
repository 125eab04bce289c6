/* Filling in the missing values of a signal from sparse codes of its patches. */
#ifndef AC_RESTORE_INPAINT_H
#define AC_RESTORE_INPAINT_H

#include "learning/learn.h"
#include "media/image.h"
#include "record/header.h"

typedef struct {
    ac_shape patch;
    ac_matrix atoms;           /* if it has no rows, the atoms are learned from the signal */
    ac_learning_task learning; /* the settings for that */
    double noise;              /* the deviation of the noise in the known values; it may be 0 */
} ac_inpainting;

/* Replaces every NaN; each channel needs at least one value that is not. */
bool ac_inpaint(const ac_inpainting *task, ac_image *signal, ac_error *error);

#endif
