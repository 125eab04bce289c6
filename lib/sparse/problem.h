/* One sample's coding problem, posed on unit atoms, and the solvers for it. */
#ifndef AC_SPARSE_PROBLEM_H
#define AC_SPARSE_PROBLEM_H

#include "linalg/matrix.h"
#include "sparse/active_set.h"
#include "sparse/coding_settings.h"

/* Arrays over atoms have gram.cols entries, padded as gram_pass.h says. */
typedef struct {
    ac_coding_settings settings;
    ac_matrix gram;
    const float *limits; /* lambda over the atom's length; AC_BLOCKED for zero atoms and padding */

    float *correlations; /* of the sample with each atom; a solver may overwrite them */
    double sample_length;

    ac_active_set code; /* the answer */
    bool converged;

    float *open_limits; /* scratch that equals `limits` between samples */
    float *remainders, *direction;
} ac_coding_problem;

void ac_solve_lasso(ac_coding_problem *problem);

/* Both omp and ormp. */
void ac_solve_pursuit(ac_coding_problem *problem);

#endif
