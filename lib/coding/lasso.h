/* One sample's lasso problem on unit atoms, solved in float32 on their Gram matrix. */
#ifndef AC_CODING_LASSO_H
#define AC_CODING_LASSO_H

#include "coding/active_set.h"
#include "coding/atoms.h"
#include "coding/lazy_gram.h"

/* The rounding in a correlation, relative to the sample's length plus the code's L1 norm. */
#define AC_LASSO_ROUNDING 3e-7

/* Arrays over atoms have gram.cols entries, padded as gram_pass.h says. */
typedef struct {
    bool nonnegative;
    ac_matrix gram;          /* its diagonal is taken to be 1 */
    ac_lazy_gram *lazy_gram; /* unless NULL, the Gram rows come from it */
    const float *limits; /* lambda over the atom's length; AC_BLOCKED for zero atoms and padding */
    float *open_limits;  /* scratch, which must equal `limits` between samples */
    float *correlations; /* of the sample with each atom */
    double sample_length;
    double accepted_error; /* it has converged if no KKT residual can be above this */
    ac_active_set code;    /* the answer */
    bool converged;
} ac_lasso_problem;

/* Without a Gram matrix, a code with a ridge may have this many more atoms than dimensions. */
enum { AC_MAX_RIDGE_EXCESS = 1024 };

/* The most atoms in a code. Rounding can admit a few more than there are dimensions, and with a
 * ridge no atom depends on the others. */
static inline size_t ac_lasso_capacity(const ac_atoms *atoms) {
    size_t excess = atoms->gram.rows ? atoms->gram.rows : AC_MAX_RIDGE_EXCESS;
    return ac_min(atoms->rows.cols + (atoms->ridge > 0 ? excess : 8), atoms->rows.rows);
}

/* A float32 code is accepted if its KKT residuals are below both of these shares: of the sample's
 * length, and of the least limit. The second bounds the objective's excess by twice that share. */
static inline double ac_accepted_error(double sample_length, double least_limit) {
    double by_length = 1e-4 * sample_length;
    double by_limit = 2e-3 * least_limit;
    return by_length < by_limit ? by_length : by_limit;
}

/* Sets `code` to the first `count` atoms, with these weights. */
void ac_start_lasso_from(ac_lasso_problem *problem, const double *weights, size_t count);

/* Starts from `code`, which is empty or has all its atoms at their limits. */
void ac_solve_lasso(ac_lasso_problem *problem);

#endif
