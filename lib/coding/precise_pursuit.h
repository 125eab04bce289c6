/* Greedy pursuit in double, for the samples whose atoms are too nearly dependent for float32. */
#ifndef AC_CODING_PRECISE_PURSUIT_H
#define AC_CODING_PRECISE_PURSUIT_H

#include "coding/code_block.h"
#include "coding/pursuit_core.h"

typedef struct ac_precise_pursuit ac_precise_pursuit;

/* Room for one code of up to `capacity` atoms. The arena owns it. NULL if memory is short. */
ac_precise_pursuit *ac_precise_pursuit_new(ac_arena *arena, const ac_atoms *atoms, size_t capacity);

/* Goes on from the problem's code, and tries the proposed atoms in their order before it chooses
 * its own. An atom stays only if it lowers the residual of the code as rounded to float32. The
 * result is valid until the next call. It is unconverged if that rounding costs over 1% of the
 * squared residual. */
ac_unit_code ac_pursue_precisely(ac_precise_pursuit *solver, ac_pursuit *problem,
                                 const float *sample, const uint32_t *proposals,
                                 size_t proposal_count);

#endif
