/* Coding without a Gram matrix. The samples of a block advance together, so that each round is one
 * matrix product with the atoms. */
#ifndef AC_CODING_ROUNDS_H
#define AC_CODING_ROUNDS_H

#include "coding/active_set.h"
#include "coding/code_block.h"

typedef struct {
    size_t *running;             /* the samples that need another round */
    ac_matrix vectors, products; /* a row for each of them */
} ac_rounds;

ac_rounds ac_rounds_new(ac_arena *arena, const ac_atoms *atoms);

/* Takes one sample a step further. After the first round, `products` holds the atoms' correlations
 * with the vector that it wrote last. Returns whether it wrote another and needs one more round. */
typedef bool ac_round_step(void *solver, const ac_code_block *block, size_t row, size_t round,
                           float *products, float *vector);

/* Runs rounds until no sample needs more. Zero samples take no part. */
void ac_run_rounds(ac_rounds *rounds, const ac_code_block *block, ac_round_step *step,
                   void *solver);

/* Writes `start` less the first `count` atoms of a code, each times its entry in `factors`. */
void ac_subtract_atoms(const ac_atoms *atoms, const ac_active_set *code, size_t count,
                       const float *start, float *out);

#endif
