/* The lasso in double, for the samples that a float32 Gram matrix cannot resolve: those for which
 * lambda is tiny, or whose atoms are nearly dependent. */
#ifndef AC_CODING_PRECISE_LASSO_H
#define AC_CODING_PRECISE_LASSO_H

#include "coding/atoms.h"
#include "coding/coding_method.h"
#include "coding/lasso.h"

typedef struct ac_precise_lasso ac_precise_lasso;

/* Room for one sample at a time, with atoms of this shape. The arena owns it. NULL if memory is
 * short. */
ac_precise_lasso *ac_precise_lasso_new(ac_arena *arena, const ac_atoms *atoms,
                                       const ac_coding_settings *settings);

/* Replaces the problem's code, which serves as the start, and sets `converged`. The new code is
 * never worse than the zero code, also after it is rounded to float32. With coding.error, `lambda`
 * is only where the search starts, and may be 0 for no guess. */
void ac_solve_lasso_precisely(ac_precise_lasso *solver, const ac_atoms *atoms, double lambda,
                              const float *sample, ac_lasso_problem *problem);

#endif
