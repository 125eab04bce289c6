/* The lasso without a Gram matrix: for large dictionaries, and for samples with missing values. */
#ifndef AC_CODING_WORKING_SET_H
#define AC_CODING_WORKING_SET_H

#include "coding/lasso.h"
#include "coding/rounds.h"

typedef struct ac_working_sets ac_working_sets;

/* For blocks of up to `rows` samples. The arena owns it. NULL if memory is short. */
ac_working_sets *ac_working_sets_new(ac_arena *arena, const ac_atoms *atoms, size_t rows,
                                     bool nonnegative);

/* The problem of a block's sample, for the caller to pose and to read the code from. */
ac_lasso_problem *ac_working_set_problem(ac_working_sets *solver, size_t row);

/* Solves the posed problems of these rows of the block. */
void ac_working_sets_solve(ac_working_sets *solver, const ac_code_block *block, const size_t *rows,
                           size_t count);

#endif
