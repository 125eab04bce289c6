/* The mask of ac-restore, laid over the pages of its input. */
#ifndef AC_JOBS_RESTORE_MASK_H
#define AC_JOBS_RESTORE_MASK_H

#include "dataset/stack.h"
#include "media/mask.h"

/* Zero-initialize it. */
typedef struct {
    ac_stack stack; /* one page for all of the input's, or one for each */
    ac_mask_sense sense;
    ac_image page;
    bool *holes; /* of that page */
    size_t capacity;
    bool has_warned;
} ac_restore_mask;

bool ac_restore_mask_open(ac_restore_mask *mask, const ac_source *source, ac_mask_sense sense,
                          const ac_stack *input, ac_error *error);

/* Makes the holes of the input's page number `index` NaN, and opaque. Warns once if the mask does
 * not look as it should. */
bool ac_restore_mask_apply(ac_restore_mask *mask, size_t index, ac_image *page, ac_image *opacity,
                           ac_error *error);

void ac_restore_mask_free(ac_restore_mask *mask);

/* Fails unless a page of a mask or a reference has the width and height of the input's. */
bool ac_require_size_of_input(const char *name, const ac_image *page, const ac_image *input,
                              ac_error *error);

#endif
