/* The products of one vector with some rows of a matrix, which are read where they lie. */
#ifndef AC_LINALG_CHOSEN_DOTS_H
#define AC_LINALG_CHOSEN_DOTS_H

#include "linalg/matrix.h"

/* dots[i] = vector . rows[chosen[i]], for i below `count`. It may write other finite values up to
 * the next multiple of 4. */
void ac_chosen_dots(ac_matrix rows, const uint32_t *chosen, size_t count, const float *vector,
                    float *dots);

#endif
