/* A faster form of the signed pursuits of pursuit.c, for the usual sample, whose atoms are far from
 * dependent and whose residual stays far above rounding. */
#ifndef AC_CODING_ORTHOGONAL_PURSUIT_H
#define AC_CODING_ORTHOGONAL_PURSUIT_H

#include "coding/code_block.h"

typedef struct ac_orthogonal_pursuit ac_orthogonal_pursuit;

/* NULL where it does not apply, and if the arena fails. `capacity` is the most atoms in a code. */
ac_orthogonal_pursuit *ac_orthogonal_pursuit_new(ac_arena *arena, const ac_atoms *atoms,
                                                 size_t capacity, bool by_gain);

/* Codes one row of a correlated block, until its squared residual is down to `enough` times its
 * squared length. If the code is not `converged`, the row is left to pursuit.c. */
ac_unit_code ac_pursue_orthogonally(ac_orthogonal_pursuit *solver, const ac_code_block *block,
                                    size_t row, double enough);

#endif
