/* A faster kernel for the first steps of a signed pursuit. It finishes the usual sample, whose
 * atoms are far from dependent and whose residual stays far above rounding. */
#ifndef AC_CODING_ORTHOGONAL_PURSUIT_H
#define AC_CODING_ORTHOGONAL_PURSUIT_H

#include "coding/atoms.h"

typedef struct ac_orthogonal_pursuit ac_orthogonal_pursuit;

/* What the kernel did for a sample at length 1. The arrays are valid until its next call. */
typedef struct {
    size_t count;
    const uint32_t *atoms;
    double *weights;
    const float *falls; /* each step lowered the squared residual by its square */
    const float *correlations, *remainders; /* c and d after those steps, unless it is done */
    bool is_done;                           /* it has k atoms, or has reached the error */
    bool is_trusted;                        /* if not, only the choice of atoms is usable */
} ac_first_steps;

/* For atoms with a Gram matrix. `capacity` is the most atoms in a code. NULL if the arena fails. */
ac_orthogonal_pursuit *ac_orthogonal_pursuit_new(ac_arena *arena, const ac_atoms *atoms,
                                                 size_t capacity, bool by_gain);

/* Takes steps while they are well conditioned, and until the squared residual is down to `enough`
 * times the sample's squared length. */
ac_first_steps ac_pursue_orthogonally(ac_orthogonal_pursuit *solver, const ac_atoms *atoms,
                                      const float *correlations, double sample_length,
                                      double enough);

#endif
