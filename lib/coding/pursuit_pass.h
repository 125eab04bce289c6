/* One step of pursuit over all atoms, in a single pass; pursuit_core.c has the mathematics. */
#ifndef AC_CODING_PURSUIT_PASS_H
#define AC_CODING_PURSUIT_PASS_H

#include "coding/gram_pass.h"

/* Closer to the span than this, an atom's squared distance is mostly rounding. */
#define AC_MIN_REMAINDER 1e-5F

typedef struct {
    float *correlations; /* c; each falls by step * g, where g is the result of the pass */
    float *remainders;   /* d; each falls by inverse_remainder * g^2 */

    float step, inverse_remainder;
    float noise;    /* no atom is chosen for a correlation as small as this */
    bool by_gain;   /* the score is c^2 / d, and not |c| */
    bool one_sided; /* only a positive correlation counts */
} ac_pursuit_step;

/* Updates c and d, and returns the first atom of the best score, or SIZE_MAX if none is worth
 * taking. */
size_t ac_pass_choose(const ac_gram_pass *pass, const ac_pursuit_step *step);

#endif
