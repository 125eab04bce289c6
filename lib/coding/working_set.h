/* The lasso for dictionaries whose Gram matrix is too large to keep. */
#ifndef AC_CODING_WORKING_SET_H
#define AC_CODING_WORKING_SET_H

#include "coding/lasso.h"
#include "coding/rounds.h"

typedef struct {
    ac_lasso_problem *problems; /* one for each sample of a block */
    ac_rounds rounds;
    ac_lasso_problem part; /* a sample's problem on its working set alone */
    ac_matrix members;     /* the unit atoms of that set */
    float *limits;
    uint32_t *sets; /* each sample's last one */
    size_t *set_sizes;
} ac_working_sets;

/* Borrows the atoms; the arena owns the rest. */
ac_working_sets ac_working_sets_new(ac_arena *arena, const ac_atoms *atoms, bool nonnegative);

/* Solves the block's problems, which the caller has posed. */
void ac_working_sets_solve(ac_working_sets *solver, const ac_code_block *block);

#endif
