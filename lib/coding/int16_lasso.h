/* A shortcut to exact lasso codes. Their atoms are found in 16 bits (int16_search.h), and then each
 * code is refined and checked in float from the atoms themselves. A sample that fails the check is
 * left to lasso.c, which is also the plain version of all this. */
#ifndef AC_CODING_INT16_LASSO_H
#define AC_CODING_INT16_LASSO_H

#include "coding/code_block.h"

typedef struct ac_int16_lasso ac_int16_lasso;

/* NULL if the atoms have no 16-bit form, or memory is short. The arena owns it. */
ac_int16_lasso *ac_int16_lasso_new(ac_arena *arena, const ac_atoms *atoms, bool nonnegative);

/* Returns a code for each sample of the block, valid until the next call. A sample that the
 * shortcut could not solve has `converged` unset. */
const ac_unit_code *ac_int16_lasso_solve(ac_int16_lasso *solver, const ac_code_block *block);

#endif
