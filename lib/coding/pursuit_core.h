/* One sample's greedy pursuit in float32, which omp, ormp and stepwise share. pursuit_core.c has
 * the mathematics. */
#ifndef AC_CODING_PURSUIT_CORE_H
#define AC_CODING_PURSUIT_CORE_H

#include "coding/active_set.h"
#include "coding/atoms.h"
#include "coding/orthogonal_pursuit.h"
#include "coding/pursuit_pass.h"
#include "coding/stepwise_rule.h"

/* The sample is scaled to length 1, so that squares neither overflow nor vanish. Arrays over atoms
 * are padded as gram_pass.h says. */
typedef struct {
    const ac_atoms *atoms;
    double sample_length;
    double enough;      /* the squared residual that needs no more atoms; 0 if there is none */
    double unexplained; /* the squared residual */
    double size;        /* 1 plus the code's L1 norm */
    double travel, inverse_trace; /* E and T of the error estimate */
    ac_active_set code;
    double *positive; /* for a non-negative code: the last weights that were all positive */
    size_t most_atoms, entries_left;
    ac_stepwise_rule stepwise;

    /* The atom that came or went last. Its v is itself less the first `others` atoms of the code,
     * each times its entry in `factors`. */
    size_t changed, others;
    float *unit;            /* without a Gram matrix: that atom's values */
    ac_pursuit_step update; /* what that does to c and d */

    /* Whether it ended where more precision might find a better code. The code so far is sound. */
    bool is_cut_short;
    size_t refused; /* the atom whose step float32 could not be trusted with, or SIZE_MAX */
} ac_pursuit;

/* `capacity` is the most atoms in a code. `has_gram` says which of the two ways below it will run.
 */
ac_pursuit ac_pursuit_new(ac_arena *arena, const ac_atoms *atoms, size_t capacity, bool has_gram,
                          bool by_gain, bool nonnegative);

/* Sets up the zero code. It will overwrite the sample's correlations with the unit atoms. `allowed`
 * is the squared residual that is good enough, and `rule` is NULL unless the pursuit is stepwise.
 */
void ac_pursuit_pose(ac_pursuit *problem, const ac_atoms *atoms, double sample_length,
                     float *correlations, double allowed, const ac_stepwise_rule *rule);

/* Runs to the end on the Gram matrix, from the zero code or from the kernel's first steps. */
void ac_pursue_on_gram(ac_pursuit *problem, const ac_first_steps *first);

/* Takes one step without a Gram matrix, as an ac_round_step of rounds.h does. */
bool ac_pursuit_take_round(ac_pursuit *problem, size_t round, float *products, float *vector);

#endif
