/* The passes over all atoms of orthogonal_pursuit.c, which has the mathematics. Each returns the
 * first atom of the best score, or SIZE_MAX if no score is above 0. */
#ifndef AC_CODING_ORTHOGONAL_PASS_H
#define AC_CODING_ORTHOGONAL_PASS_H

#include "linalg/matrix.h"

#include <stdbool.h>

/* Arrays over atoms are padded to `size`, as gram_pass.h says. */
typedef struct {
    size_t size;
    bool by_gain;       /* the score is c^2 / d, or else c^2 */
    ac_matrix products; /* q, with a row for each step */
    float *correlations, *remainders;
} ac_orthogonal_state;

typedef struct {
    size_t number; /* of the steps before it */
    const float *gram_row;
    const float *factors; /* q_s[i] for each of those */
    float inverse, fall;  /* 1 / sqrt(d_i), and b */
} ac_orthogonal_step;

/* Sets c to the scaled correlations, or 0 where an atom's limit blocks it, and d to 1. */
size_t ac_orthogonal_start(const ac_orthogonal_state *state, const float *correlations, float scale,
                           const float *limits);

/* Writes the step's row of q, and updates c and d. */
size_t ac_orthogonal_pass(const ac_orthogonal_state *state, const ac_orthogonal_step *step);

#endif
