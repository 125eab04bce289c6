#include "learning/learn.h"

#include "base/cancel.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/random.h"

#include <string.h>

enum { SCORED_ROWS = 5000 };

bool ac_learning_run_begin(ac_learning_run *run, const ac_learning_task *task,
                           const ac_tensors *saved, size_t steps_done, ac_error *error) {
    ac_matrix samples = task->samples;
    *run = (ac_learning_run){task, .steps_done = steps_done, .first_step = steps_done,
                             .order_epoch = SIZE_MAX};
    run->batch =
        ac_matrix_new(&run->arena, ac_min(task->dictionary.batch, samples.rows), samples.cols);
    run->order = AC_NEW(&run->arena, size_t, samples.rows);
    if (!ac_arena_check(&run->arena, error))
        return false;
    run->learner = ac_learner_new(task, samples.cols, error);
    if (!run->learner)
        return false;
    if (saved)
        return ac_learner_restore(run->learner, saved, steps_done, steps_done * run->batch.rows,
                                  error);
    return ac_learner_start(run->learner, samples, task->start, error);
}

static void draw_batch(ac_learning_run *run) {
    ac_matrix samples = run->task->samples;
    for (size_t i = 0; i < run->batch.rows; i++) {
        size_t position = run->steps_done * run->batch.rows + i;
        size_t epoch = position / samples.rows;
        if (epoch != run->order_epoch) {
            ac_random random = ac_random_for(run->task->seed, "sample order", epoch);
            ac_random_order(&random, run->order, samples.rows);
            run->order_epoch = epoch;
        }
        memcpy(ac_row(run->batch, i), ac_row(samples, run->order[position % samples.rows]),
               samples.cols * sizeof(float));
    }
}

bool ac_learning_run_step(ac_learning_run *run, ac_error *error) {
    if (run->steps_done >= run->task->dictionary.steps * 9 / 10)
        ac_learner_settle(run->learner);
    draw_batch(run);
    if (!ac_check_not_cancelled(error) || !ac_learner_update(run->learner, run->batch, NULL, error))
        return false;
    if (run->steps_done++ == run->first_step && !run->task->is_quiet)
        ac_learner_warn_of_tiny_lambda(run->learner);
    return true;
}

bool ac_learning_run_score(ac_learning_run *run, ac_matrix atoms, ac_learning_progress *progress,
                           ac_error *error) {
    const ac_learning_task *task = run->task;
    bool is_held_out = task->held_out.rows > 0;
    ac_matrix rows = is_held_out ? task->held_out : ac_row_range(task->samples, 0, SCORED_ROWS);
    if (!ac_learner_score(run->learner, atoms, rows, progress, error))
        return false;
    progress->is_held_out = is_held_out;
    ac_detail("step %zu: objective %.6f, coherence %.4f, %zu pairs tight", progress->steps,
              progress->objective, progress->angles.coherence, progress->angles.tight_pairs);
    return true;
}

bool ac_learning_run_finish(ac_learning_run *run, ac_matrix atoms, ac_learning_result *result,
                            ac_error *error) {
    if (!ac_learner_atoms(run->learner, atoms, error) ||
        (result && !ac_learning_run_score(run, atoms, &result->last, error)))
        return false;
    if (!run->task->is_quiet && !ac_learner_warn(run->learner, atoms, error))
        return false;
    if (result) {
        ac_learner_totals totals = ac_learner_get_totals(run->learner);
        result->unconverged = totals.unconverged;
        result->reached_tau = totals.reached_tau || result->last.angles.tight_pairs > 0;
    }
    return true;
}

void ac_learning_run_free(ac_learning_run *run) {
    ac_learner_free(&run->learner);
    ac_arena_free(&run->arena);
}

bool ac_learn_atoms(const ac_learning_task *task, ac_matrix atoms, ac_learning_result *result,
                    ac_error *error) {
    AC_LEARNING_RUN run = {0};
    if (!ac_learning_run_begin(&run, task, NULL, 0, error))
        return false;
    AC_PROGRESS *progress = ac_progress_start("steps", 0, task->dictionary.steps);
    while (run.steps_done < task->dictionary.steps) {
        if (!ac_learning_run_step(&run, error))
            return false;
        ac_progress_update(progress, run.steps_done);
    }
    return ac_learning_run_finish(&run, atoms, result, error);
}
