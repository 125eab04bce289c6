/* The lasso to an error, in float32 on the Gram matrix; lambda_search.h has the method. */
#ifndef AC_CODING_LASSO_TO_ERROR_H
#define AC_CODING_LASSO_TO_ERROR_H

#include "coding/lasso.h"

/* Finds the code that leaves a squared residual of `goal`, which is below the sample's squared
 * length. The atoms' limits are those of lambda 1, and `limits` is scratch of their size. It gives
 * up, with `converged` unset, where float32 cannot resolve the goal or the lambda that it needs.
 * Returns the last lambda that it tried. */
double ac_solve_lasso_to_error(ac_lasso_problem *problem, const ac_atoms *atoms, double goal,
                               float *limits);

#endif
