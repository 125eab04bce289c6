/* Learning from samples that are all in memory: `dictionary.steps` updates of a learner, on batches
 * that pass over the samples in random orders. */
#ifndef AC_LEARNING_LEARN_H
#define AC_LEARNING_LEARN_H

#include "learning/learner.h"

typedef struct {
    ac_learning_progress last;
    size_t unconverged;
    bool reached_tau; /* some pair of atoms did, at some time */
} ac_learning_result;

/* Learns `atoms`, which the caller allocates; they obey tau. A NULL `result` saves scoring them. */
bool ac_learn_atoms(const ac_learning_task *task, ac_matrix atoms, ac_learning_result *result,
                    ac_error *error);

/* The parts of ac_learn_atoms(), for a caller that logs or saves between steps. */
typedef struct {
    const ac_learning_task *task;
    ac_learner *learner;
    size_t steps_done, first_step;
    ac_matrix batch;
    size_t *order, order_epoch; /* the samples' order in one pass over them, and that pass */
    ac_arena arena;
} ac_learning_run;

#define AC_LEARNING_RUN AC_SCOPED(ac_learning_run_free) ac_learning_run

/* Borrows the task. `saved` is NULL for a fresh start, or the learner's state after `steps_done`.
 */
bool ac_learning_run_begin(ac_learning_run *run, const ac_learning_task *task,
                           const ac_tensors *saved, size_t steps_done, ac_error *error);

bool ac_learning_run_step(ac_learning_run *run, ac_error *error);

/* Scores atoms on the held-out rows, or if there are none on the first samples. */
bool ac_learning_run_score(ac_learning_run *run, ac_matrix atoms, ac_learning_progress *progress,
                           ac_error *error);

/* Writes the atoms and `result`, which may be NULL, and gives any warnings. */
bool ac_learning_run_finish(ac_learning_run *run, ac_matrix atoms, ac_learning_result *result,
                            ac_error *error);

void ac_learning_run_free(ac_learning_run *run);

#endif
