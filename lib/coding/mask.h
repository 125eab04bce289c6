/* The unit atoms on the values that one sample has. A mask M keeps those values, and atom j becomes
 * s_j M u_j, where s_j gives it length 1 again. A code needs only a few rows of their Gram matrix,
 * so each row is worked out when it is first asked for. */
#ifndef AC_CODING_MASK_H
#define AC_CODING_MASK_H

#include "base/memory.h"
#include "linalg/matrix.h"

#include <math.h>

/* The atoms in one panel of the transposed dictionary. */
enum { AC_PANEL = 64 };

typedef struct {
    ac_matrix units, panels; /* of the whole atoms, as in atoms.h; borrowed */
    size_t count;
    uint32_t *observed; /* the places of the values that the sample has, ascending */
    float *scales;      /* s; 0 for an atom that has nothing there, and for padding */
    float *factors;     /* scratch */
    ac_matrix gram;     /* the rows that are known, in the order of asking */
    uint32_t *places;   /* of each atom's row in `gram`, counting from 1; 0 if it is not known */
    uint32_t known;
} ac_mask;

/* Copies values, with 0 for each NaN. `to` may be `from`. */
static inline void ac_zero_missing(float *to, const float *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = isnan(from[i]) ? 0 : from[i];
}

ac_mask ac_mask_new(ac_arena *arena, ac_matrix units, ac_matrix panels);

/* Keeps the values of the sample that are not NaN. From the whole atoms' lengths, it writes those
 * of the masked ones; both count the ridge. */
void ac_mask_set(ac_mask *mask, const float *sample, double ridge, const float *whole_lengths,
                 float *lengths);

/* The row stays valid until the mask is set again. */
const float *ac_masked_gram_row(ac_mask *mask, size_t atom);

/* A row of the stored Gram matrix, or of the masked one if there is a mask. */
static inline const float *ac_gram_row(ac_matrix gram, ac_mask *mask, size_t atom) {
    return mask ? ac_masked_gram_row(mask, atom) : ac_row(gram, atom);
}

#endif
