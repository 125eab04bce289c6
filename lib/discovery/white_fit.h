/* The state of a search under white noise: atoms, their stepwise codes, and the noise's level.
 * white_search.c explains the search. */
#ifndef AC_DISCOVERY_WHITE_FIT_H
#define AC_DISCOVERY_WHITE_FIT_H

#include "base/random.h"
#include "coding/coder.h"
#include "coding/stepwise_rule.h"
#include "discovery/search.h"

/* Any two samples can be fitted by an atom of their own. */
enum { AC_LEAST_USES = 3 };

typedef struct {
    const ac_search_task *task;
    ac_matrix samples; /* the first of the task's; more come into use as the atoms grow */
    ac_matrix atoms;   /* of length 1; there is room for `capacity` */
    size_t capacity;
    float *shares;       /* of the samples that use each atom */
    double variance;     /* of the noise in one value */
    bool is_nonnegative; /* the atoms have no negative entries */
    ac_random random;
    ac_search_moves moves;
    bool reached_limit; /* the last growth found paying atoms, and had no room for them */

    /* ac_white_code() sets these. A move that changes the atoms leaves them out of date. */
    ac_coder *coder;
    ac_csr codes;
    ac_csr users;   /* the codes transposed: a row for each atom */
    double *errors; /* each sample's squared residual */
    double cost;

    double energy;      /* the sum of the squares of all the task's samples */
    double mean_square; /* of a typical sample's values */
    double least_variance;
    double *scratch; /* a value for each sample */
    ac_arena arena;
} ac_white_fit;

/* Without atoms. It borrows the task. */
bool ac_white_fit_init(ac_white_fit *fit, const ac_search_task *task, ac_error *error);
void ac_white_fit_free(ac_white_fit *fit);

/* Codes the samples, and estimates the noise and the shares again. */
bool ac_white_code(ac_white_fit *fit, ac_error *error);

/* Codes the samples and updates the atoms, this many times, and then codes once more. */
bool ac_white_refine(ac_white_fit *fit, int updates, ac_error *error);

/* Appends an atom in this direction, unless there is no room or the direction is zero. */
bool ac_white_add_atom(ac_white_fit *fit, const float *direction, double share);

/* Removes the atoms whose entry is 0. */
void ac_white_keep_atoms(ac_white_fit *fit, const float *is_kept);

/* Writes x - aW for a sample and a code of it, and returns its squared length. */
double ac_white_residual(const ac_white_fit *fit, size_t sample, ac_sparse_row code,
                         float *residual);

/* The variance of one sample's noise, which includes the atoms that are not found yet. */
static inline double ac_white_own_variance(const ac_white_fit *fit, size_t sample) {
    return fmax(fit->variance, fit->errors[sample] / ac_robust_cols(fit->samples.cols));
}

/* The parts of the cost. */
double ac_white_residual_cost(const ac_white_fit *fit, double squared_error);
double ac_white_price(const ac_white_fit *fit, double uses);
double ac_white_atom_cost(const ac_white_fit *fit, double uses);

#endif
