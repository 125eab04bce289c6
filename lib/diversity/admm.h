/* The pair variables and multipliers of the paper's ADMM (its equations 6 to 14). */
#ifndef AC_DIVERSITY_ADMM_H
#define AC_DIVERSITY_ADMM_H

#include "diversity/pair_set.h"

/* Under `pairs: tight`, a pair has state while it is within this much of tau. */
#define AC_ADMM_MARGIN 0.01

/* Zero-initialize to get one without pairs. The direction step needs only each row's sum of
 * rho v - y, so v1 and v2 are not stored. */
typedef struct {
    float *multipliers; /* y1 and y2 of each pair, in the set's order */
    size_t count, capacity;
} ac_admm;

/* The most pairs whose state fits in half of the memory available. */
size_t ac_admm_max_pairs(size_t cols);

/* Fails, naming the dual solver, if that many pairs would not fit. */
bool ac_admm_check_memory(size_t pairs, size_t cols, ac_error *error);

/* Solves for each pair's v, updates its y, and writes each row's sum of rho v - y to `pull`. Pairs
 * added to the set since the last call enter with y = 0. With `evict`, pairs that have been well
 * below tau for several calls are removed. */
bool ac_admm_update(ac_admm *admm, ac_pair_set *pairs, ac_matrix units, double tau, double rho,
                    bool evict, ac_matrix pull, ac_error *error);

/* To and from a checkpoint. */
bool ac_admm_save(const ac_admm *admm, size_t cols, const char *name, ac_tensors *tensors,
                  ac_error *error);
bool ac_admm_restore(ac_admm *admm, size_t pairs, size_t cols, const char *name,
                     const ac_tensors *tensors, ac_error *error);

void ac_admm_free(ac_admm *admm);

#endif
