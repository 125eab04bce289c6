/* The problem is to minimize the mean of 0.5 |x - aW|^2 + lambda |a|_1 over the atoms W and each
 * sample's code a, with |cos| <= tau between atoms. Following Mairal, Bach, Ponce and Sapiro
 * (2010), each step codes a mini-batch, folds it into a quadratic in W (surrogate.h), and minimizes
 * that over one atom at a time. The constraint acts on each atom as a pull
 * (diversity/constraint.h).
 *
 * A missing value is filled in from its sample's code before the batch is folded in. The quadratic
 * then lies above the loss on the observed values and touches it at the present atoms, so lowering
 * it lowers that loss, as in the EM algorithm. */
#include "learning/learn.h"

#include "base/cancel.h"
#include "base/log.h"
#include "base/memory_limit.h"
#include "base/progress.h"
#include "base/random.h"
#include "coding/coder.h"
#include "coding/coding_settings.h"
#include "diversity/coherence.h"
#include "diversity/constraint.h"
#include "diversity/penalty.h"
#include "diversity/separate.h"
#include "diversity/separate_nonnegative.h"
#include "learning/surrogate.h"
#include "linalg/vector.h"

#include <string.h>

enum { LOG_ENTRIES = 10, SCORED_ROWS = 5000 };

/* Step t keeps (1 - 1/t) to this power of the earlier statistics. */
#define FORGETTING 6.0

/* An atom is dead once this many samples per atom in a row have not used it. */
enum { DEAD_AFTER = 8 };

typedef struct {
    const ac_learning_task *task;
    double tau;
    ac_surrogate surrogate;
    ac_constraint constraint;
    ac_row_penalty penalty;
    ac_coder *coder;
    ac_matrix batch;
    ac_csr codes;
    size_t *order, order_epoch; /* the samples' order in one pass over them */
    float *unused_for;          /* samples since each atom was last in a code */
    float *errors, *residual;
    bool reached_tau;
    ac_arena arena;
} learner;

ac_learning_task ac_read_learning_task(const ac_config *config) {
    ac_learning_task task = {.seed = ac_config_seed(config)};
    ac_config_read(config, &ac_dictionary_section, &task.dictionary);
    ac_config_read(config, &ac_coding_section, &task.coding);
    ac_config_read(config, &ac_diversity_section, &task.diversity);
    return task;
}

bool ac_check_learning_task(const ac_learning_task *task, ac_error *error) {
    if (task->diversity.penalty == AC_PENALTY_DC)
        return ac_fail(
            error, AC_BAD_USAGE,
            "diversity.penalty=dc acts on hidden activations, so it is for networks only");
    AC_STRINGS names = {0};
    if (!ac_strings_add(&names, AC_ATOMS_NAME, error) ||
        !ac_check_layer_tau(&task->diversity, &names, error))
        return false;
    /* A start decides the number of atoms, so the rest is checked once that is loaded. */
    return task->dictionary.init || ac_dictionary_check(&task->dictionary, &task->coding, error);
}

static void free_learner(learner *state) {
    ac_constraint_free(&state->constraint);
    ac_row_penalty_free(&state->penalty);
    ac_coder_free(&state->coder);
    ac_csr_free(&state->codes);
    ac_arena_free(&state->arena);
}

static bool make_learner(learner *state, const ac_learning_task *task, ac_error *error) {
    ac_arena *arena = &state->arena;
    size_t atom_count = task->dictionary.atoms;
    size_t cols = task->samples.cols;
    state->task = task;
    state->tau = ac_tau_for(&task->diversity, AC_ATOMS_NAME);
    state->surrogate = ac_surrogate_new(arena, atom_count, cols);
    state->batch = ac_matrix_new(arena, ac_min(task->dictionary.batch, task->samples.rows), cols);
    state->order = AC_NEW(arena, size_t, task->samples.rows);
    state->order_epoch = SIZE_MAX;
    state->unused_for = AC_NEW(arena, float, atom_count);
    state->errors = AC_NEW(arena, float, state->batch.rows);
    state->residual = AC_NEW(arena, float, cols);
    if (!ac_arena_check(arena, error) ||
        !ac_constraint_init(&state->constraint, &task->diversity, atom_count, cols, error))
        return false;
    if (ac_has_row_penalty(&task->diversity) &&
        !ac_row_penalty_init(&state->penalty, &task->diversity, atom_count, cols, error))
        return false;
    state->coder = ac_coder_new(&task->coding, state->surrogate.atoms, error);
    return state->coder != NULL;
}

/* Writes the direction that an atom made from this row starts in. Returns the row's length. */
static double direction_of(const ac_learning_task *task, const float *row, float *unit) {
    size_t cols = task->samples.cols;
    ac_zero_missing(unit, row, cols);
    if (task->dictionary.nonnegative)
        ac_drop_negatives(unit, cols);
    return ac_unit(unit, unit, cols);
}

static bool separate(const learner *state, ac_matrix rows, const float *masses, ac_error *error) {
    if (state->task->dictionary.nonnegative)
        return ac_separate_nonnegative(rows, state->tau, masses, error);
    return ac_separate(rows, state->tau, masses, error);
}

/* Stretching m atoms to length s turns the penalties into lambda |a|_1 / s + lambda2 m s^2, where a
 * is a code for unit atoms. That is least at s^3 = lambda |a|_1 / (2 lambda2 m), and |a|_1 is about
 * a sample's length. Settings with the same lambda^2 lambda2 then train alike. */
static double balanced_length(const ac_learning_task *task, float *scratch) {
    ac_matrix rows = ac_row_range(task->samples, 0, SCORED_ROWS);
    double size = 0;
    for (size_t i = 0; i < rows.rows; i++)
        size += direction_of(task, ac_row(rows, i), scratch) / (double)rows.rows;
    double stiffness = 2 * task->dictionary.lambda2 * (double)task->dictionary.atoms;
    return size > 0 ? cbrt(task->coding.lambda * size / stiffness) : 1;
}

/* Also finds out, before any training, whether tau can be met. */
static bool start_atoms(learner *state, ac_error *error) {
    const ac_learning_task *task = state->task;
    ac_surrogate *surrogate = &state->surrogate;
    size_t cols = task->samples.cols;
    size_t next = 0;
    bool is_penalized = task->dictionary.norm == AC_NORM_PENALIZED;
    double usual_length = is_penalized ? balanced_length(task, state->residual) : 1;
    ac_random random = ac_random_for(task->seed, "first atoms", 0);
    ac_random_order(&random, state->order, task->samples.rows);
    for (size_t j = 0; j < surrogate->units.rows; j++) {
        float *unit = ac_row(surrogate->units, j);
        double length = task->start.rows ? direction_of(task, ac_row(task->start, j), unit) : 0;
        surrogate->lengths[j] = (float)(length > 0 && is_penalized ? length : usual_length);
        surrogate->masses[j] = 1;
        while (length == 0 && next < task->samples.rows)
            length = direction_of(task, ac_row(task->samples, state->order[next++]), unit);
        if (length == 0) {
            ac_random_fill(&random, unit, cols, 1);
            if (task->dictionary.nonnegative)
                ac_nearest_nonnegative_direction(unit, cols);
            ac_unit(unit, unit, cols);
        }
    }
    ac_angles angles;
    if (!ac_measure_angles(surrogate->units, state->tau, &angles, error))
        return false;
    state->reached_tau = angles.coherence > state->tau;
    return separate(state, surrogate->units, NULL, error);
}

static void draw_batch(learner *state, size_t step) {
    ac_matrix samples = state->task->samples;
    for (size_t i = 0; i < state->batch.rows; i++) {
        size_t position = step * state->batch.rows + i;
        size_t epoch = position / samples.rows;
        if (epoch != state->order_epoch) {
            ac_random random = ac_random_for(state->task->seed, "sample order", epoch);
            ac_random_order(&random, state->order, samples.rows);
            state->order_epoch = epoch;
        }
        memcpy(ac_row(state->batch, i), ac_row(samples, state->order[position % samples.rows]),
               samples.cols * sizeof(float));
    }
}

static ac_code_quality measure_code(learner *state, ac_matrix samples, size_t row) {
    return ac_measure_code(&state->task->coding, state->surrogate.atoms, ac_row(samples, row), row,
                           ac_csr_row(&state->codes, row), state->residual);
}

static void fill_in_batch(learner *state) {
    ac_matrix batch = state->batch;
    if (ac_find_nonfinite(batch.data, ac_matrix_size(batch)) == ac_matrix_size(batch))
        return;
    for (size_t row = 0; row < batch.rows; row++) {
        float *fit = memset(state->residual, 0, batch.cols * sizeof *fit);
        float *sample = ac_row(batch, row);
        ac_sparse_row code = ac_csr_row(&state->codes, row);
        for (size_t i = 0; i < code.count; i++)
            ac_add_scaled(fit, code.values[i], ac_row(state->surrogate.atoms, code.columns[i]),
                          batch.cols);
        for (size_t k = 0; k < batch.cols; k++)
            sample[k] = isnan(sample[k]) ? fit[k] : sample[k];
    }
}

/* Replaces dead atoms with the batch's worst-fitted samples. */
static void reseed(learner *state) {
    ac_surrogate *surrogate = &state->surrogate;
    size_t atom_count = surrogate->units.rows;
    for (size_t j = 0; j < atom_count; j++)
        state->unused_for[j] += (float)state->batch.rows;
    for (size_t i = 0; i < state->codes.entries; i++)
        state->unused_for[state->codes.columns[i]] = 0;

    bool ranked = false;
    for (size_t j = 0; j < atom_count; j++) {
        if (state->unused_for[j] < (float)ac_max(DEAD_AFTER * atom_count, 2 * state->batch.rows))
            continue;
        for (size_t i = 0; !ranked && i < state->batch.rows; i++)
            state->errors[i] = (float)measure_code(state, state->batch, i).squared_error;
        ranked = true;
        size_t worst = ac_argmax(state->errors, state->batch.rows);
        if (!(state->errors[worst] > 0))
            break;
        state->errors[worst] = 0;
        if (direction_of(state->task, ac_row(state->batch, worst), state->residual) == 0)
            continue;
        ac_surrogate_reseed(surrogate, j, state->residual,
                            surrogate->lengths[ac_argmax(surrogate->lengths, atom_count)]);
        ac_constraint_forget(&state->constraint, j);
        state->unused_for[j] = 0;
    }
}

/* Minimizes over the atoms. A penalty enters by its gradient, with a proximal term as stiff as the
 * penalty to keep the step stable. */
static bool update_atoms(learner *state, ac_error *error) {
    ac_matrix pull = state->constraint.pull;
    ac_matrix units = state->surrogate.units;
    ac_matrix slopes = state->penalty.slopes;
    if (slopes.rows && !ac_row_penalty_evaluate(&state->penalty, units, error))
        return false;
    for (size_t j = 0; j < slopes.rows; j++)
        for (size_t k = 0; k < slopes.cols; k++)
            ac_row(slopes, j)[k] = ac_row(pull, j)[k] - ac_row(slopes, j)[k] +
                                   state->penalty.stiffness[j] * ac_row(units, j)[k];
    ac_surrogate_update(&state->surrogate, &state->task->dictionary, slopes.rows ? slopes : pull);
    return true;
}

static bool take_step(learner *state, size_t step, ac_error *error) {
    ac_surrogate *surrogate = &state->surrogate;
    draw_batch(state, step);
    ac_coder_set_atoms(state->coder, surrogate->atoms);
    if (!ac_coder_encode_parallel(state->coder, state->batch, &state->codes, error))
        return false;
    fill_in_batch(state);
    /* The limit of keeping (1 - 1/t)^p of a sum and dividing by its total weight. */
    ac_surrogate_absorb(surrogate, state->batch, &state->codes,
                        (FORGETTING + 1) / (FORGETTING + 1 + (double)step));
    if (!update_atoms(state, error))
        return false;
    if (ac_find_nonfinite(surrogate->masses, surrogate->units.rows) < surrogate->units.rows ||
        ac_find_nonfinite(surrogate->atoms.data, ac_matrix_size(surrogate->atoms)) <
            ac_matrix_size(surrogate->atoms))
        return ac_fail(error, AC_BAD_DATA,
                       "step %zu: the atoms became NaN or infinite; rescale the data, for example "
                       "with input.normalize=l2",
                       step + 1);
    /* An atom that is replaced at the very end has no time to become useful. */
    if (step < state->task->dictionary.steps * 9 / 10)
        reseed(state);

    if (state->tau < 1 &&
        !ac_constraint_update(&state->constraint, state->tau, surrogate->units, surrogate->masses,
                              ac_surrogate_curvature(surrogate), error))
        return false;
    ac_surrogate_compose(surrogate);
    return true;
}

/* Sets "objective" and "mean_nonzeros" for the present atoms. */
static bool measure_progress(learner *state, size_t steps_done, ac_learning_progress *progress,
                             ac_error *error) {
    const ac_learning_task *task = state->task;
    ac_matrix atoms = state->surrogate.atoms;
    *progress = (ac_learning_progress){.steps = steps_done,
                                       .is_held_out = task->held_out.rows > 0,
                                       .has_penalty = state->penalty.units.rows > 0};
    ac_matrix rows =
        progress->is_held_out ? task->held_out : ac_row_range(task->samples, 0, SCORED_ROWS);
    ac_coder_set_atoms(state->coder, atoms);
    if (!ac_coder_encode_parallel(state->coder, rows, &state->codes, error) ||
        !ac_measure_angles(atoms, state->tau, &progress->angles, error) ||
        (progress->has_penalty && !ac_row_penalty_evaluate(&state->penalty, atoms, error)))
        return false;
    double sum = 0;
    for (size_t i = 0; i < rows.rows; i++)
        sum += measure_code(state, rows, i).objective;
    progress->objective = sum / (double)rows.rows + ac_norm_penalty(&task->dictionary, atoms);
    progress->mean_nonzeros = (double)state->codes.entries / (double)rows.rows;
    progress->penalty = state->penalty.value;
    return true;
}

void ac_report_learning_progress(const ac_learning_progress *progress, json_t *report) {
    ac_json_set_count(report, "step", progress->steps);
    ac_json_set_number(report, "objective", progress->objective);
    ac_json_set_number(report, "mean_nonzeros", progress->mean_nonzeros);
    ac_json_set_flag(report, "held_out", progress->is_held_out);
    if (progress->has_penalty)
        ac_json_set_number(report, "penalty", progress->penalty);
    ac_json_set_number(report, "coherence", progress->angles.coherence);
    ac_json_set_count(report, "tight_pairs", progress->angles.tight_pairs);
}

static bool log_step(learner *state, ac_journal *journal, size_t steps_done,
                     ac_learning_progress *progress, ac_error *error) {
    if (!measure_progress(state, steps_done, progress, error))
        return false;
    ac_detail("step %zu: objective %.6f, coherence %.4f, %zu pairs tight", steps_done,
              progress->objective, progress->angles.coherence, progress->angles.tight_pairs);
    json_t *entry = json_object();
    ac_report_learning_progress(progress, entry);
    return ac_journal_log(journal, entry, error);
}

static bool transfer(learner *state, ac_tensors *save_to, const ac_tensors *restore_from,
                     ac_error *error) {
    ac_surrogate *surrogate = &state->surrogate;
    size_t count = surrogate->units.rows;
    const ac_state_part parts[] = {
        {"directions", surrogate->units},
        {"lengths", {surrogate->lengths, count, 1}},
        {"masses", {surrogate->masses, count, 1}},

        {"sample_products", surrogate->sample_products},
        {"unused_for", {state->unused_for, count, 1}},

    };
    return ac_transfer_state(parts, AC_COUNT(parts), NULL, save_to, restore_from, error) &&
           ac_transfer_flag(&state->reached_tau, "tau_bound", NULL, save_to, restore_from, error);
}

static bool save_state(void *trainer, ac_tensors *tensors, ac_error *error) {
    learner *state = trainer;
    return transfer(state, tensors, NULL, error) &&
           ac_code_products_save(&state->surrogate.code_products, tensors, error) &&
           ac_constraint_save(&state->constraint, "constraint", tensors, error);
}

static bool restore_state(learner *state, const ac_tensors *tensors, ac_error *error) {
    ac_surrogate *surrogate = &state->surrogate;
    ac_product_overflow overflow = {surrogate->atoms, surrogate->sample_products};
    if (!transfer(state, NULL, tensors, error))
        return false;
    ac_surrogate_compose(surrogate);
    return ac_code_products_restore(&surrogate->code_products, tensors, overflow, error) &&
           ac_constraint_restore(&state->constraint, "constraint", tensors, error);
}

static bool run_steps(learner *state, ac_journal *journal, ac_error *error) {
    size_t steps = state->task->dictionary.steps;
    size_t done = ac_journal_first_step(journal);
    bool watched = journal->options.log_path || journal->options.checkpoint_path ||
                   ac_log_enabled(AC_LOG_DETAIL);
    AC_PROGRESS *progress = ac_progress_start("steps", done, steps);
    if (done < steps)
        ac_journal_begin_steps(journal);
    while (done < steps) {
        if (!ac_check_not_cancelled(error) || !take_step(state, done++, error))
            return false;
        if (done == ac_journal_first_step(journal) + 1 && !state->task->is_quiet)
            ac_coder_warn_of_tiny_lambda(state->coder);
        if (state->constraint.pairs.count && state->task->diversity.pairs == AC_PAIRS_TIGHT)
            state->reached_tau = true;
        ac_learning_progress logged;
        bool logs = watched && done < steps && done % ac_max(steps / LOG_ENTRIES, 1) == 0;
        if ((logs && !log_step(state, journal, done, &logged, error)) ||
            !ac_journal_step(journal, done, done == steps, save_state, state, error))
            return false;
        ac_progress_update(progress, done);
    }
    return true;
}

bool ac_learn_dictionary(const ac_learning_task *task, ac_journal *journal, ac_matrix atoms,
                         ac_learning_result *result, ac_error *error) {
    AC_SCOPED(free_learner) learner state = {0};
    ac_surrogate *surrogate = &state.surrogate;
    if (!make_learner(&state, task, error))
        return false;
    bool started = ac_journal_resumed(journal)
                       ? restore_state(&state, &journal->resumed.tensors, error)
                       : start_atoms(&state, error);
    if (!started)
        return false;
    ac_surrogate_compose(surrogate);
    if (!run_steps(&state, journal, error) ||
        !separate(&state, surrogate->atoms, surrogate->masses, error) ||
        !log_step(&state, journal, task->dictionary.steps, &result->last, error))
        return false;

    memcpy(atoms.data, surrogate->atoms.data, ac_matrix_bytes(atoms));
    if (!task->is_quiet)
        ac_coder_warn(state.coder);
    result->unconverged = ac_coder_totals(state.coder).unconverged;
    result->reached_tau = state.reached_tau || result->last.angles.tight_pairs > 0;
    return true;
}

bool ac_require_learning_memory(const ac_learning_task *task, size_t rows, size_t cols,
                                ac_error *error) {
    /* The surrogate, the coder and the constraint hold this many arrays of the atoms' shape. */
    enum { ATOM_ARRAYS = 8 };
    size_t atoms = task->dictionary.atoms;
    size_t squares = (atoms <= AC_MAX_GRAM_ATOMS) + ac_has_row_penalty(&task->diversity);
    size_t values = (squares * atoms + ac_code_products_width(atoms)) * atoms +
                    (ATOM_ARRAYS * atoms + rows) * cols;
    return ac_require_memory(ac_product(values, sizeof(float)), error,
                             "learning %zu atoms of %zu values", atoms, cols);
}
