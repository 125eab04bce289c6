#include "train/loop.h"

#include "base/log.h"
#include "base/progress.h"
#include "diversity/coherence.h"
#include "train/bucket.h"
#include "train/stepper.h"

#include <math.h>
#include <string.h>

/* Kaldi's schedule starts halving at the first of these relative gains, and stops at the second. */
#define START_HALVING 0.01
#define STOP_HALVING 0.001

typedef struct {
    double samples, loss, penalty, correct; /* sums over samples */
} tally;

/* Stored in checkpoints as an array of doubles. */
typedef struct {
    tally epoch, last_epoch;
    double best_loss, best_epoch, halvings, stopped;
} standing;

typedef struct {
    const ac_network_task *task;
    ac_journal *journal;
    ac_stepper stepper;
    ac_tape tape;
    size_t *order;
    size_t steps_per_epoch, total_steps, step;
    standing status;
    ac_matrix best; /* the weights of the best epoch; no rows if they are not kept */
    size_t timed_steps;
    double plain_seconds; /* of the timed steps, without the solver */
    double busy_samples;
    ac_arena arena;
} trainer;

static void free_trainer(trainer *state) {
    ac_stepper_free(&state->stepper);
    ac_tape_free(&state->tape);
    ac_arena_free(&state->arena);
}

static bool run_batch(trainer *state, bool training, const size_t *samples, size_t count,
                      tally *sums, ac_error *error) {
    const ac_network_task *task = state->task;
    ac_tape *tape = &state->tape;
    ac_tape_start(tape, training, ac_random_for(task->seed, "batch", state->step));
    if (!task->run_batch(task->context, tape, samples, count, error) || !ac_tape_check(tape, error))
        return false;
    sums->samples += (double)count;
    sums->loss += tape->loss * (double)count;
    sums->penalty += tape->penalty * (double)count;
    sums->correct += (double)tape->correct;
    return true;
}

static ac_network_scores means_of(const ac_network_task *task, tally sums) {
    return (ac_network_scores){.loss = task->loss_scale * sums.loss / sums.samples,
                               .penalty = sums.penalty != 0 ? sums.penalty / sums.samples : 0,
                               .has_accuracy = task->has_classes,
                               .accuracy = sums.correct / sums.samples};
}

static json_t *scores_to_json(ac_network_scores scores) {
    json_t *object = json_object();
    ac_json_set_number(object, "loss", scores.loss);
    if (scores.has_accuracy)
        ac_json_set_number(object, "accuracy", scores.accuracy);
    if (scores.penalty != 0)
        ac_json_set_number(object, "penalty", scores.penalty);
    return object;
}

static bool validate(trainer *state, tally *sums, ac_error *error) {
    const ac_network_task *task = state->task;
    *sums = (tally){0};
    AC_PROGRESS *progress = ac_progress_start("validation samples", 0, task->validation_count);
    for (size_t first = 0; first < task->validation_count; first += task->settings.batch) {
        ac_progress_update(progress, first);
        if (!run_batch(state, false, state->order + task->train_count + first,
                       ac_min(task->settings.batch, task->validation_count - first), sums, error))
            return false;
    }
    return true;
}

static double rate_at(const trainer *state, size_t step) {
    return ac_learning_rate(&state->task->settings, step, state->total_steps,
                            state->steps_per_epoch, state->status.halvings);
}

static bool take_step(trainer *state, ac_error *error) {
    const ac_network_task *task = state->task;
    size_t first = state->step % state->steps_per_epoch * task->settings.batch;
    size_t count = ac_min(task->settings.batch, task->train_count - first);
    double started = ac_now();
    double solver_before = state->stepper.solver_seconds;
    double rate = rate_at(state, state->step);
    if (!run_batch(state, true, state->order + first, count, &state->status.epoch, error))
        return false;
    double loss = state->tape.loss;
    bool finite = isfinite(loss + state->tape.penalty);
    state->step++;
    if (finite) {
        ac_parameters_begin_gradients(task->parameters);
        ac_tape_backward(&state->tape);
        ac_parameters_end_gradients(task->parameters);
        double penalty = 0;
        if (!ac_tape_check(&state->tape, error) ||
            !ac_stepper_add_penalty(&state->stepper, &penalty, error) ||
            !ac_stepper_step(&state->stepper, rate, state->step, &finite, error))
            return false;
        state->status.epoch.penalty += penalty * (double)count;
    }
    if (!finite)
        return ac_fail(error, AC_BAD_DATA,
                       "step %zu: training diverged, and the loss or a weight is NaN or infinite; "
                       "lower train.lr (now %g) or set train.clip",
                       state->step, rate);
    /* The first step also allocates the tape, so it is timed only if it is the only one. */
    state->timed_steps++;
    if (state->timed_steps == 2) {
        state->plain_seconds = 0;
        state->busy_samples = 0;
        state->stepper.solver_seconds -= solver_before;
        solver_before = 0;
    }
    state->plain_seconds += ac_now() - started - (state->stepper.solver_seconds - solver_before);
    state->busy_samples += (double)count;
    if (!task->settings.log_every || state->step % task->settings.log_every != 0)
        return true;
    return ac_journal_log(
        state->journal,
        json_pack("{sIsf}", "step", (json_int_t)state->step, "loss", task->loss_scale * loss),
        error);
}

static void keep_as_best(trainer *state, double loss, size_t epoch) {
    state->status.best_loss = loss;
    state->status.best_epoch = (double)epoch;
    memcpy(state->best.data, state->task->parameters->values, ac_matrix_bytes(state->best));
}

static void return_to_best(trainer *state) {
    memcpy(state->task->parameters->values, state->best.data, ac_matrix_bytes(state->best));
    ac_stepper_restart(&state->stepper);
}

/* Early stopping, and Kaldi's schedule, which also undoes an epoch that did not help. */
static void judge_epoch(trainer *state, size_t epoch, double loss) {
    const ac_train_settings *settings = &state->task->settings;
    standing *status = &state->status;
    double gain = loss < status->best_loss ? 1 - loss / status->best_loss : 0;
    if (loss < status->best_loss)
        keep_as_best(state, loss, epoch);
    else if (settings->schedule == AC_HALVING)
        return_to_best(state);
    if (settings->patience && (double)epoch >= status->best_epoch + (double)settings->patience)
        status->stopped = 1;
    if (settings->schedule != AC_HALVING)
        return;
    if (status->halvings > 0 && gain < STOP_HALVING)
        status->stopped = 1;
    if (status->halvings > 0 || gain < START_HALVING)
        status->halvings++;
}

static bool add_angles(const trainer *state, json_t *entry, ac_error *error) {
    json_t *list = json_array();
    json_object_set_new(entry, "matrices", list);
    for (size_t i = 0; i < state->stepper.matrix_count; i++) {
        const ac_unit_rows *matrix = &state->stepper.matrices[i];
        ac_angles angles;
        if (!ac_measure_angles(matrix->rows, matrix->tau, &angles, error))
            return false;
        json_array_append_new(list, json_pack("{sssfsI}", "name", matrix->name, "coherence",
                                              angles.coherence, "tight_pairs",
                                              (json_int_t)angles.tight_pairs));
    }
    return true;
}

static void append_scores(ac_buffer *line, const char *name, ac_network_scores scores) {
    ac_buffer_printf(line, ", %s loss %.4g", name, scores.loss);
    if (scores.has_accuracy)
        ac_buffer_printf(line, " accuracy %.4f", scores.accuracy);
}

static size_t epochs_begun(const trainer *state) {
    return (state->step + state->steps_per_epoch - 1) / state->steps_per_epoch;
}

static bool end_epoch(trainer *state, ac_error *error) {
    const ac_network_task *task = state->task;
    size_t epoch = epochs_begun(state);
    ac_network_scores trained = means_of(task, state->status.epoch);
    json_auto_t *entry =
        json_pack("{sIsIsfso}", "epoch", (json_int_t)epoch, "step", (json_int_t)state->step, "lr",
                  rate_at(state, state->step - 1), "train", scores_to_json(trained));
    state->status.last_epoch = state->status.epoch;
    state->status.epoch = (tally){0};
    tally held_out;
    if (!ac_stepper_catch_up(&state->stepper, error) || !validate(state, &held_out, error))
        return false;
    if (task->validation_count)
        json_object_set_new(entry, "validation", scores_to_json(means_of(task, held_out)));
    if ((state->journal->options.log_path || state->journal->options.checkpoint_path) &&
        !add_angles(state, entry, error))
        return false;
    if (state->best.rows)
        judge_epoch(state, epoch, held_out.loss / held_out.samples);

    AC_BUFFER line = {0};
    append_scores(&line, "training", trained);
    if (task->validation_count)
        append_scores(&line, "validation", means_of(task, held_out));
    ac_log(epoch % (task->settings.epochs / 25 + 1) == 0 ? AC_LOG_INFO : AC_LOG_DETAIL,
           "epoch %zu%s", epoch, ac_buffer_text(&line));
    return ac_journal_log(state->journal, json_incref(entry), error);
}

static bool save_state(void *context, ac_tensors *tensors, ac_error *error) {
    trainer *state = context;
    return ac_tensors_add(tensors, "standing", "F64", 1,
                          &(size_t){sizeof(standing) / sizeof(double)}, &state->status, error) &&
           (!state->best.rows || ac_tensors_add_matrix(tensors, "best", state->best, error)) &&
           ac_stepper_save(&state->stepper, tensors, error);
}

static bool restore_state(trainer *state, const ac_tensors *tensors, ac_error *error) {
    const ac_tensor *status = ac_tensors_find(tensors, "standing");
    if (!status || status->bytes != sizeof(standing))
        return ac_fail(error, AC_BAD_DATA, "the checkpoint is not that of a network");
    memcpy(&state->status, status->data, sizeof(standing));
    state->step = ac_journal_first_step(state->journal);
    return (!state->best.rows || ac_tensors_fill(tensors, "best", state->best, error)) &&
           ac_stepper_restore(&state->stepper, tensors, error);
}

/* Projecting the starting weights finds an impossible tau before any training. */
static bool start_afresh(trainer *state, ac_error *error) {
    tally held_out = {0};
    if (!ac_stepper_separate(&state->stepper, error) ||
        (state->best.rows && !validate(state, &held_out, error)))
        return false;
    ac_stepper_restart(&state->stepper);
    if (state->best.rows)
        keep_as_best(state, held_out.loss / held_out.samples, 0);
    return true;
}

static bool set_up(trainer *state, ac_error *error) {
    const ac_network_task *task = state->task;
    const ac_train_settings *settings = &task->settings;
    bool keeps_best = settings->patience || settings->schedule == AC_HALVING;
    if (keeps_best && task->validation_count == 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "train.patience and the halving schedule need validation data; give "
                       "--validation or raise train.validation");
    state->steps_per_epoch = (task->train_count + settings->batch - 1) / settings->batch;
    state->total_steps = ac_min(settings->epochs * state->steps_per_epoch,
                                settings->max_steps ? settings->max_steps : SIZE_MAX);
    state->order = AC_NEW(&state->arena, size_t, task->train_count + task->validation_count);
    state->best = ac_matrix_new(&state->arena, keeps_best, task->parameters->size);
    if (!ac_arena_check(&state->arena, error) ||
        !ac_stepper_init(&state->stepper, task->parameters, settings, &task->diversity, error))
        return false;
    for (size_t i = 0; i < task->train_count + task->validation_count; i++)
        state->order[i] = i;
    return ac_journal_resumed(state->journal)
               ? restore_state(state, &state->journal->resumed.tensors, error)
               : start_afresh(state, error);
}

static bool is_finished(const trainer *state) {
    return state->step >= state->total_steps || state->status.stopped > 0;
}

static bool run_steps(trainer *state, ac_error *error) {
    const ac_network_task *task = state->task;
    AC_PROGRESS *progress = ac_progress_start("steps", state->step, state->total_steps);
    if (!is_finished(state))
        ac_journal_begin_steps(state->journal);
    for (size_t first = state->step; !is_finished(state);) {
        if (task->settings.shuffle &&
            (state->step == first || state->step % state->steps_per_epoch == 0)) {
            ac_random random =
                ac_random_for(task->seed, "sample order", state->step / state->steps_per_epoch);
            ac_random_order(&random, state->order, task->train_count);
            if (task->lengths)
                ac_bucket_by_length(state->order, task->train_count, task->lengths,
                                    task->settings.batch, &random);
        }
        if (!take_step(state, error))
            return false;
        bool ends_epoch = state->step % state->steps_per_epoch == 0 || is_finished(state);
        if (ends_epoch && !end_epoch(state, error))
            return false;
        if (!ac_journal_step(state->journal, state->step, is_finished(state), save_state, state,
                             error))
            return false;
        ac_progress_update(progress, state->step);
    }
    return true;
}

bool ac_train_network(const ac_network_task *task, ac_journal *journal, ac_network_result *result,
                      ac_strings *reached_tau, ac_error *error) {
    AC_SCOPED(free_trainer) trainer state = {task, .journal = journal};
    if (!set_up(&state, error) || !run_steps(&state, error))
        return false;
    if (state.best.rows)
        return_to_best(&state);
    tally held_out;
    if (!ac_stepper_separate(&state.stepper, error) || !validate(&state, &held_out, error))
        return false;

    double solver_seconds = state.stepper.solver_seconds;
    *result = (ac_network_result){.samples = task->train_count,
                                  .epochs = epochs_begun(&state),
                                  .steps = state.step,
                                  .kept_best = state.best.rows > 0,
                                  .best_epoch = (size_t)state.status.best_epoch,
                                  .samples_per_second =
                                      state.busy_samples / (state.plain_seconds + solver_seconds),
                                  .constraint_overhead = solver_seconds / state.plain_seconds,
                                  .train = means_of(task, state.status.last_epoch),
                                  .has_validation = task->validation_count > 0,
                                  .validation = means_of(task, held_out)};
    for (size_t i = 0; i < state.stepper.matrix_count; i++) {
        const ac_unit_rows *matrix = &state.stepper.matrices[i];
        if (matrix->reached_tau && !ac_strings_add(reached_tau, matrix->name, error))
            return false;
    }
    return true;
}

void ac_report_network_result(const ac_network_result *result, json_t *report) {
    ac_json_set_count(report, "samples", result->samples);
    ac_json_set_count(report, "epochs", result->epochs);
    if (result->kept_best)
        ac_json_set_count(report, "best_epoch", result->best_epoch);
    ac_json_set_count(report, "steps", result->steps);
    ac_json_set_number(report, "samples_per_second", result->samples_per_second);
    ac_json_set_number(report, "constraint_overhead", result->constraint_overhead);
    json_object_set_new(report, "train", scores_to_json(result->train));
    if (result->has_validation)
        json_object_set_new(report, "validation", scores_to_json(result->validation));
}
