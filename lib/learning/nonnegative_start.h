/* First atoms for non-negative learning. */
#ifndef AC_LEARNING_NONNEGATIVE_START_H
#define AC_LEARNING_NONNEGATIVE_START_H

#include "base/random.h"
#include "linalg/matrix.h"

/* Writes non-negative atoms of any length, which may be 0, whose non-negative combinations fit the
 * rows. There must be no more atoms than rows or columns. It rescales the rows. */
bool ac_start_from_svd(ac_matrix rows, ac_random *random, ac_matrix atoms, ac_error *error);

#endif
