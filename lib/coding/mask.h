/* The unit atoms on the values that one sample has. A mask M keeps those values, and atom j becomes
 * s_j M u_j, where s_j gives it length 1 again. */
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
    float *kept;        /* the diagonal of M */
    float *unit;        /* scratch for one atom */
    float *scales;      /* s; 0 for an atom that has nothing there, and for padding */
} ac_mask;

/* Copies values, with 0 for each NaN. `to` may be `from`. */
static inline void ac_zero_missing(float *to, const float *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = isnan(from[i]) ? 0 : from[i];
}

ac_mask ac_mask_new(ac_arena *arena, ac_matrix units, ac_matrix panels);

/* Keeps the values of the sample that are not NaN; at least one must be NaN. Call
 * ac_masks_measure() and ac_mask_rescale() next. */
void ac_mask_set(ac_mask *mask, const float *sample);

/* For each sample whose mask is not NULL, writes the squared lengths of M u_j into `scales`, and
 * the sample's products with them. */
void ac_masks_measure(ac_mask *const *masks, size_t atom_count, ac_matrix samples,
                      ac_matrix correlations);

/* Turns those squares into s, and multiplies the products by it. From the whole atoms' lengths, it
 * writes those of the masked ones; both count the ridge. */
void ac_mask_rescale(ac_mask *mask, double ridge, const float *whole_lengths, float *lengths,
                     float *correlations);

/* Writes each vector's products with the atoms under its own mask, and skips the missing values. A
 * vector must be 0 there. */
void ac_masks_correlate(const ac_mask *const *masks, ac_matrix vectors, ac_matrix correlations);

/* A row of the masked atoms' Gram matrix; an ac_gram_source whose context is a mask. */
void ac_masked_gram_row(const void *context, size_t atom, float *row);

#endif
