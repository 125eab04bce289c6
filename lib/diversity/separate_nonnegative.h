/* The exact step that makes rows obey tau and have no negative entry. */
#ifndef AC_DIVERSITY_SEPARATE_NONNEGATIVE_H
#define AC_DIVERSITY_SEPARATE_NONNEGATIVE_H

#include "linalg/matrix.h"

static inline void ac_drop_negatives(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > 0 ? values[i] : 0;
}

/* Points a vector along the nearest direction without negative entries. That is its positive part,
 * or if it has none, the axis of its largest entry. */
void ac_nearest_nonnegative_direction(float *vector, size_t cols);

/* Turns each row to its nearest non-negative direction, keeping its length. It then separates the
 * rows as ac_separate() does, but keeps them non-negative. Such rows all lie in one orthant, so far
 * fewer of them fit under a tau. */
bool ac_separate_nonnegative(ac_matrix rows, double tau, const float *masses, ac_error *error);

#endif
