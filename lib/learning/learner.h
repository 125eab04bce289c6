/* Online dictionary learning under the angular constraint. The caller owns the loop: it starts or
 * restores a learner, updates it with one batch after another, and takes the atoms at any time. */
#ifndef AC_LEARNING_LEARNER_H
#define AC_LEARNING_LEARNER_H

#include "diversity/coherence.h"
#include "learning/learning_task.h"
#include "store/safetensors.h"

typedef struct ac_learner ac_learner;

/* A learner of atoms with `cols` values. It copies the task's settings, and borrows what they point
 * to. Call ac_learner_start() or ac_learner_restore() next. */
ac_learner *ac_learner_new(const ac_learning_task *task, size_t cols, ac_error *error);

void ac_learner_free(ac_learner **handle);
#define AC_LEARNER AC_SCOPED(ac_learner_free) ac_learner

/* Takes the first atoms from `start`, or if that has no rows from `samples`, and keeps neither.
 * Fails with AC_TAU_UNMET if tau cannot be met, so that no training is wasted. */
bool ac_learner_start(ac_learner *learner, ac_matrix samples, ac_matrix start, ac_error *error);

/* Takes one step on a batch of one or more rows, in which NaN is a missing value. Unless it is
 * NULL, `objective` gets the batch's mean from before the step. */
bool ac_learner_update(ac_learner *learner, ac_matrix batch, double *objective, ac_error *error);

/* Stops replacing atoms. Call it near the end, when a new atom has no time to become useful. */
void ac_learner_settle(ac_learner *learner);

/* The atoms as they are between steps, when they may slightly exceed tau. The learner owns them. */
ac_matrix ac_learner_working_atoms(const ac_learner *learner);

/* Writes atoms that obey tau. The learner does not change. */
bool ac_learner_atoms(const ac_learner *learner, ac_matrix atoms, ac_error *error);

/* What the learner has done. */
typedef struct {
    size_t steps, rows;
    size_t moved_atoms; /* by dictionary.repair */
    size_t unconverged; /* codes, since it was made or restored */
    bool reached_tau;   /* some pair of atoms did, at some time */
} ac_learner_totals;

ac_learner_totals ac_learner_get_totals(const ac_learner *learner);

/* How good the atoms are after some steps. */
typedef struct {
    size_t steps;
    double objective, mean_nonzeros;
    bool is_held_out; /* those two come from held-out rows; the caller sets this */
    bool has_penalty;
    double penalty;
    ac_angles angles;
    bool repairs; /* dictionary.repair is on */
    size_t moved_atoms;
} ac_learning_progress;

/* Scores `atoms`, which come from either function above, on one or more rows. */
bool ac_learner_score(ac_learner *learner, ac_matrix atoms, ac_matrix rows,
                      ac_learning_progress *progress, ac_error *error);

/* Adds the progress to a report, or to an entry of the log. */
void ac_report_learning_progress(const ac_learning_progress *progress, json_t *report);

/* For after the first step: warns if lambda is tiny for the rows. */
void ac_learner_warn_of_tiny_lambda(const ac_learner *learner);

/* For the end: warns of codes that did not converge or were all zero, and of near-copies among
 * `atoms`. */
bool ac_learner_warn(const ac_learner *learner, ac_matrix atoms, ac_error *error);

/* Adds tensors that borrow the learner's state. The caller stores `steps` and `rows` of the totals,
 * and gives them back on restoring. A restored learner goes on bit for bit. */
bool ac_learner_save(ac_learner *learner, ac_tensors *tensors, ac_error *error);
bool ac_learner_restore(ac_learner *learner, const ac_tensors *tensors, size_t steps, size_t rows,
                        ac_error *error);

#endif
