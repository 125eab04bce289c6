/* Coding without a Gram matrix, which large dictionaries and samples with missing values lack. The
 * samples of a block advance together, so that each round is one matrix product with the atoms. */
#ifndef AC_CODING_ROUNDS_H
#define AC_CODING_ROUNDS_H

#include "coding/active_set.h"
#include "coding/code_block.h"

typedef struct {
    size_t *running;             /* the samples that need another round */
    ac_matrix vectors, products; /* a row for each of them */
} ac_rounds;

/* For up to `rows` samples at once. */
ac_rounds ac_rounds_new(ac_arena *arena, const ac_atoms *atoms, size_t rows);

/* Takes one sample a step further. After the first round, `products` holds the atoms' correlations
 * with the vector that it wrote last. Returns whether it wrote another and needs one more round. */
typedef bool ac_round_step(void *solver, const ac_code_block *block, size_t row, size_t round,
                           float *products, float *vector);

/* Runs rounds on these rows of the block until none needs more. Zero samples take no part. */
void ac_run_rounds(ac_rounds *rounds, const ac_code_block *block, const size_t *rows, size_t count,
                   ac_round_step *step, void *solver);

/* The factor that gives an atom length 1 again under the mask. */
AC_INLINE float ac_mask_scale(const ac_atoms *atoms, size_t atom) {
    return atoms->mask ? atoms->mask->scales[atom] : 1;
}

/* out = factor * values, with zeros where the mask has gaps. `out` may be `values`. */
AC_INLINE void ac_scale_observed(const ac_atoms *atoms, float factor, const float *values,
                                 float *out) {
    size_t cols = atoms->units.cols;
    if (!atoms->mask) {
        for (size_t k = 0; k < cols; k++)
            out[k] = factor * values[k];
        return;
    }
    const float *kept = atoms->mask->kept;
#pragma omp simd
    for (size_t k = 0; k < cols; k++)
        out[k] = factor * kept[k] * values[k];
}

/* Writes a unit atom as the mask leaves it. */
AC_INLINE void ac_masked_unit(const ac_atoms *atoms, size_t atom, float *unit) {
    ac_scale_observed(atoms, ac_mask_scale(atoms, atom), ac_row(atoms->units, atom), unit);
}

/* Writes `start` less the first `count` unit atoms of a code, each times its entry in `factors`. */
void ac_subtract_atoms(const ac_atoms *atoms, const ac_active_set *code, size_t count,
                       const float *start, float *out);

#endif
