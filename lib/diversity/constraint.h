/* The dual solver or ADMM, for a trainer that minimizes over one row at a time. Without the
 * constraint, row j would point along its target t_j; with it, the trainer sets the row to unit(t_j
 * + pull_j). After all rows, it calls ac_constraint_update(). */
#ifndef AC_DIVERSITY_CONSTRAINT_H
#define AC_DIVERSITY_CONSTRAINT_H

#include "diversity/admm.h"
#include "diversity/settings.h"

typedef struct {
    ac_diversity_settings settings;
    ac_matrix pull;
    ac_pair_set pairs;
    ac_admm admm;
    ac_arena arena;
} ac_constraint;

/* Refuses `pairs: all` where it would not fit in memory. */
bool ac_constraint_init(ac_constraint *constraint, const ac_diversity_settings *settings,
                        size_t rows, size_t cols, ac_error *error);

/* Updates `pull`; the dual solver also turns the rows. `masses` are the |t_j|, and `curvature` is
 * what rho is relative to. */
bool ac_constraint_update(ac_constraint *constraint, double tau, ac_matrix units,
                          const float *masses, double curvature, ac_error *error);

/* Zeroes the multipliers and the pull of a row that has been replaced. */
void ac_constraint_forget(ac_constraint *constraint, size_t row);

/* To and from a checkpoint, under names that start with `prefix`. */
bool ac_constraint_save(const ac_constraint *constraint, const char *prefix, ac_tensors *tensors,
                        ac_error *error);
bool ac_constraint_restore(ac_constraint *constraint, const char *prefix, const ac_tensors *tensors,
                           ac_error *error);

void ac_constraint_free(ac_constraint *constraint);

#endif
