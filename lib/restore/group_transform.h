/* The cosine transform of a group of patches, over each patch and over the group. */
#ifndef AC_RESTORE_GROUP_TRANSFORM_H
#define AC_RESTORE_GROUP_TRANSFORM_H

#include "linalg/matrix.h"
#include "record/header.h"

enum { AC_GROUP_SIZE = 16 };

typedef struct {
    ac_shape patch;
    ac_matrix by_pixel, by_member;
    ac_matrix by_side; /* has rows only for the default sizes of patch, which have a faster way */
    ac_matrix by_member_transposed, by_side_transposed;
} ac_group_transform;

/* The arena owns the matrices; check it afterwards. */
ac_group_transform ac_group_transform_for(ac_shape patch, ac_arena *arena);

/* `values` has a row for each member, which holds one channel after another. `scratch` is as large.
 */
void ac_transform_group(const ac_group_transform *transform, bool is_inverse, ac_matrix values,
                        ac_matrix scratch);

#endif
