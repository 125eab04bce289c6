/* The problem is to minimize the mean of 0.5 |x - aW|^2 + lambda |a|_1 over the atoms W and each
 * sample's code a, with |cos| <= tau between atoms. Following Mairal, Bach, Ponce and Sapiro
 * (2010), each step codes a mini-batch, folds it into a quadratic in W (surrogate.h), and minimizes
 * that over one atom at a time. The constraint acts on each atom as a pull
 * (diversity/constraint.h).
 *
 * A missing value is filled in from its sample's code before the batch is folded in. The quadratic
 * then lies above the loss on the observed values and touches it at the present atoms, so lowering
 * it lowers that loss, as in the EM algorithm. */
#include "learning/learner.h"

#include "base/log.h"
#include "coding/coder.h"
#include "diversity/constraint.h"
#include "diversity/penalty.h"
#include "diversity/separate.h"
#include "diversity/separate_nonnegative.h"
#include "learning/batch_coding.h"
#include "learning/first_atoms.h"
#include "learning/repair.h"
#include "learning/repair_schedule.h"
#include "learning/surrogate.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Step t keeps (1 - 1/t) to this power of the earlier statistics. */
#define FORGETTING 6.0

/* Atoms with at least this |cos| are near-copies. */
#define NEAR_COPY 0.98

/* Before this step, near-copies say more about the first atoms than about the data. */
enum { MIN_JUDGED_STEPS = 10 };

/* An atom is dead after DEAD_AFTER x (the number of atoms) consecutive samples without it. */
enum { DEAD_AFTER = 8 };

struct ac_learner {
    ac_learning_task task; /* its settings; it has no rows */
    double tau;
    ac_surrogate surrogate;
    ac_constraint constraint;
    ac_row_penalty penalty;
    ac_coder *coder;
    float noise_floor;
    ac_csr codes;
    ac_learner_totals totals;
    bool is_settled;
    ac_repair_schedule repairs;
    float *unused_for; /* samples since each atom was last in a code */
    float *residual;
    float *filled, *errors; /* scratch that grows with the batch */
    size_t filled_capacity, error_capacity;
    ac_arena arena;
};

void ac_learner_free(ac_learner **handle) {
    ac_learner *learner = *handle;
    if (!learner)
        return;
    ac_constraint_free(&learner->constraint);
    ac_row_penalty_free(&learner->penalty);
    ac_coder_free(&learner->coder);
    ac_csr_free(&learner->codes);
    ac_arena_free(&learner->arena);
    free(learner->filled);
    free(learner->errors);
    free(learner);
    *handle = NULL;
}

static bool allocate(ac_learner *learner, size_t cols, ac_error *error) {
    const ac_learning_task *task = &learner->task;
    ac_arena *arena = &learner->arena;
    size_t atom_count = task->dictionary.atoms;
    learner->surrogate = ac_surrogate_new(arena, atom_count, cols);
    learner->unused_for = AC_NEW(arena, float, atom_count);
    learner->residual = AC_NEW(arena, float, cols);
    if (task->dictionary.repair && atom_count > 1)
        learner->repairs = ac_repair_schedule_new(arena, atom_count, cols);
    if (!ac_arena_check(arena, error) ||
        !ac_constraint_init(&learner->constraint, &task->diversity, atom_count, cols, error))
        return false;
    return !ac_has_row_penalty(&task->diversity) ||
           ac_row_penalty_init(&learner->penalty, &task->diversity, atom_count, cols, error);
}

/* Call it once the atoms and the noise floor are set. */
static bool make_coder(ac_learner *learner, ac_error *error) {
    ac_matrix atoms = learner->surrogate.atoms;
    ac_coding_settings coding =
        ac_batch_coding(&learner->task.coding, atoms.cols, learner->noise_floor);
    learner->coder = ac_coder_new(&coding, atoms, error);
    return learner->coder != NULL;
}

ac_learner *ac_learner_new(const ac_learning_task *task, size_t cols, ac_error *error) {
    ac_learner *learner = calloc(1, sizeof *learner);
    if (!learner) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    learner->task =
        (ac_learning_task){task->dictionary, task->coding, task->diversity, .seed = task->seed};
    learner->task.dictionary.repair &= ac_can_repair(&task->coding);
    learner->tau = ac_tau_for(&task->diversity, AC_ATOMS_NAME);
    if (!allocate(learner, cols, error))
        ac_learner_free(&learner);
    return learner;
}

static bool separate(const ac_learner *learner, ac_matrix rows, const float *masses,
                     ac_error *error) {
    if (learner->task.dictionary.nonnegative)
        return ac_separate_nonnegative(rows, learner->tau, masses, error);
    return ac_separate(rows, learner->tau, masses, error);
}

bool ac_learner_start(ac_learner *learner, ac_matrix samples, ac_matrix start, ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    ac_learning_task task = learner->task;
    task.samples = samples;
    task.start = start;
    ac_angles angles;
    if (!ac_choose_first_atoms(&task, surrogate->units, surrogate->lengths, error) ||
        !ac_measure_angles(surrogate->units, learner->tau, &angles, error) ||
        !separate(learner, surrogate->units, NULL, error))
        return false;
    for (size_t j = 0; j < surrogate->units.rows; j++)
        surrogate->masses[j] = 1;
    learner->totals.reached_tau = angles.coherence > learner->tau;
    if (ac_needs_noise_floor(&task.coding))
        learner->noise_floor = ac_noise_floor(samples);
    ac_surrogate_compose(surrogate);
    return make_coder(learner, error);
}

static ac_code_quality measure_code(ac_learner *learner, ac_matrix atoms, ac_matrix samples,
                                    size_t row) {
    return ac_measure_code(&learner->task.coding, atoms, ac_row(samples, row), row,
                           ac_csr_row(&learner->codes, row), learner->residual);
}

/* Of the rows that were coded last. */
static double mean_objective(ac_learner *learner, ac_matrix atoms, ac_matrix rows) {
    double sum = 0;
    for (size_t i = 0; i < rows.rows; i++)
        sum += measure_code(learner, atoms, rows, i).objective;
    return sum / (double)rows.rows + ac_norm_penalty(&learner->task.dictionary, atoms);
}

/* If the batch has missing values, points it to a copy in which the codes have filled them in. */
static bool fill_in_batch(ac_learner *learner, ac_matrix *batch, ac_error *error) {
    size_t size = ac_matrix_size(*batch);
    if (ac_find_nonfinite(batch->data, size) == size)
        return true;
    if (!AC_GROW(learner->filled, learner->filled_capacity, size, error))
        return false;
    for (size_t row = 0; row < batch->rows; row++) {
        float *fit = memset(learner->filled + row * batch->cols, 0, batch->cols * sizeof *fit);
        const float *sample = ac_row(*batch, row);
        ac_sparse_row code = ac_csr_row(&learner->codes, row);
        for (size_t i = 0; i < code.count; i++)
            ac_add_scaled(fit, code.values[i], ac_row(learner->surrogate.atoms, code.columns[i]),
                          batch->cols);
        for (size_t k = 0; k < batch->cols; k++)
            fit[k] = isnan(sample[k]) ? fit[k] : sample[k];
    }
    batch->data = learner->filled;
    return true;
}

static void replace_atom(ac_learner *learner, size_t atom, const float *direction) {
    ac_surrogate *surrogate = &learner->surrogate;
    float longest = surrogate->lengths[ac_argmax(surrogate->lengths, surrogate->units.rows)];
    ac_surrogate_reseed(surrogate, atom, direction, longest);
    ac_constraint_forget(&learner->constraint, atom);
    learner->unused_for[atom] = 0;
}

/* Replaces dead atoms with the batch's worst-fitted samples. */
static bool replace_dead_atoms(ac_learner *learner, ac_matrix batch, ac_error *error) {
    ac_matrix atoms = learner->surrogate.atoms;
    if (!AC_GROW(learner->errors, learner->error_capacity, batch.rows, error))
        return false;
    for (size_t j = 0; j < atoms.rows; j++)
        learner->unused_for[j] += (float)batch.rows;
    for (size_t i = 0; i < learner->codes.entries; i++)
        learner->unused_for[learner->codes.columns[i]] = 0;

    bool ranked = false;
    for (size_t j = 0; j < atoms.rows; j++) {
        if (learner->unused_for[j] < (float)ac_max(DEAD_AFTER * atoms.rows, 2 * batch.rows))
            continue;
        for (size_t i = 0; !ranked && i < batch.rows; i++)
            learner->errors[i] = (float)measure_code(learner, atoms, batch, i).squared_error;
        ranked = true;
        size_t worst = ac_argmax(learner->errors, batch.rows);
        if (!(learner->errors[worst] > 0))
            break;
        learner->errors[worst] = 0;
        if (ac_atom_direction(&learner->task.dictionary, ac_row(batch, worst), batch.cols,
                              learner->residual) != 0)
            replace_atom(learner, j, learner->residual);
    }
    return true;
}

/* Moves atoms, if the batch completes the rows for a trial. */
static bool repair(ac_learner *learner, ac_matrix batch, ac_error *error) {
    ac_learner_totals *totals = &learner->totals;
    if (!ac_repair_schedule_collect(&learner->repairs, batch, totals->rows))
        return true;
    AC_SCRATCH arena = {0};
    ac_atom_moves moves;
    ac_surrogate_compose(&learner->surrogate);
    if (!ac_find_atom_moves(
            &learner->task, &learner->surrogate, learner->coder, learner->repairs.block,
            ac_random_for(learner->task.seed, "repair", totals->steps), &arena, &moves, error))
        return false;
    for (size_t m = 0; m < moves.directions.rows; m++) {
        ac_surrogate_withdraw(&learner->surrogate, moves.atoms[m]);
        replace_atom(learner, moves.atoms[m], ac_row(moves.directions, m));
    }
    ac_repair_schedule_advance(&learner->repairs, moves.directions.rows, totals->rows + batch.rows);
    return true;
}

/* Minimizes over the atoms. A penalty enters by its gradient, with a proximal term as stiff as the
 * penalty to keep the step stable. */
static bool update_atoms(ac_learner *learner, ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    ac_matrix pull = learner->constraint.pull;
    ac_matrix units = surrogate->units;
    ac_matrix slopes = learner->penalty.slopes;
    if (slopes.rows && !ac_row_penalty_evaluate(&learner->penalty, units, error))
        return false;
    for (size_t j = 0; j < slopes.rows; j++)
        for (size_t k = 0; k < slopes.cols; k++)
            ac_row(slopes, j)[k] = ac_row(pull, j)[k] - ac_row(slopes, j)[k] +
                                   learner->penalty.stiffness[j] * ac_row(units, j)[k];
    ac_surrogate_update(surrogate, &learner->task.dictionary, slopes.rows ? slopes : pull);
    size_t size = ac_matrix_size(units);
    return (ac_find_nonfinite(surrogate->masses, units.rows) == units.rows &&
            ac_find_nonfinite(surrogate->atoms.data, size) == size) ||
           ac_fail(error, AC_BAD_DATA,
                   "step %zu: the atoms became NaN or infinite; rescale the data, for example "
                   "with input.normalize=l2",
                   learner->totals.steps + 1);
}

static bool constrain_atoms(ac_learner *learner, ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    if (learner->tau < 1 &&
        !ac_constraint_update(&learner->constraint, learner->tau, surrogate->units,
                              surrogate->masses, ac_surrogate_curvature(surrogate), error))
        return false;
    if (learner->constraint.pairs.count && learner->task.diversity.pairs == AC_PAIRS_TIGHT)
        learner->totals.reached_tau = true;
    ac_surrogate_compose(surrogate);
    return true;
}

bool ac_learner_update(ac_learner *learner, ac_matrix batch, double *objective, ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    ac_matrix filled = batch;
    ac_coder_set_atoms(learner->coder, surrogate->atoms);
    if (!ac_coder_encode_parallel(learner->coder, batch, &learner->codes, error) ||
        !fill_in_batch(learner, &filled, error))
        return false;
    if (objective)
        *objective = mean_objective(learner, surrogate->atoms, batch);
    /* The limit of keeping (1 - 1/t)^p of a sum and dividing by its total weight. Time is counted
     * in batches of this size, so that a short batch gets a small share. */
    double time = (double)learner->totals.rows / (double)batch.rows;
    ac_surrogate_absorb(surrogate, filled, &learner->codes,
                        (FORGETTING + 1) / (FORGETTING + 1 + time));
    if (!update_atoms(learner, error) ||
        (!learner->is_settled &&
         (!replace_dead_atoms(learner, filled, error) || !repair(learner, batch, error))) ||
        !constrain_atoms(learner, error))
        return false;
    learner->totals.steps++;
    learner->totals.rows += batch.rows;
    return true;
}

void ac_learner_settle(ac_learner *learner) {
    learner->is_settled = true;
}

ac_matrix ac_learner_working_atoms(const ac_learner *learner) {
    return learner->surrogate.atoms;
}

bool ac_learner_atoms(const ac_learner *learner, ac_matrix atoms, ac_error *error) {
    memcpy(atoms.data, learner->surrogate.atoms.data, ac_matrix_bytes(atoms));
    return separate(learner, atoms, learner->surrogate.masses, error);
}

ac_learner_totals ac_learner_get_totals(const ac_learner *learner) {
    ac_learner_totals totals = learner->totals;
    totals.moved_atoms = (size_t)learner->repairs.moved;
    totals.unconverged = ac_coder_totals(learner->coder).unconverged;
    return totals;
}

bool ac_learner_score(ac_learner *learner, ac_matrix atoms, ac_matrix rows,
                      ac_learning_progress *progress, ac_error *error) {
    *progress = (ac_learning_progress){.steps = learner->totals.steps,
                                       .repairs = learner->task.dictionary.repair,
                                       .moved_atoms = (size_t)learner->repairs.moved,
                                       .has_penalty = learner->penalty.units.rows > 0};
    /* A score is that of the user's codes, which the batches' coder may not give. */
    AC_CODER *exact = NULL;
    if (learner->noise_floor > 0 && !(exact = ac_coder_new(&learner->task.coding, atoms, error)))
        return false;
    ac_coder_set_atoms(learner->coder, atoms);
    if (!ac_coder_encode_parallel(exact ? exact : learner->coder, rows, &learner->codes, error) ||
        !ac_measure_angles(atoms, learner->tau, &progress->angles, error) ||
        (progress->has_penalty && !ac_row_penalty_evaluate(&learner->penalty, atoms, error)))
        return false;
    progress->objective = mean_objective(learner, atoms, rows);
    progress->mean_nonzeros = (double)learner->codes.entries / (double)rows.rows;
    progress->penalty = learner->penalty.value;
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
    if (progress->repairs)
        ac_json_set_count(report, "moved_atoms", progress->moved_atoms);
}

void ac_learner_warn_of_tiny_lambda(const ac_learner *learner) {
    ac_coder_warn_of_tiny_lambda(learner->coder);
}

bool ac_learner_warn(const ac_learner *learner, ac_matrix atoms, ac_error *error) {
    ac_coder_warn(learner->coder);
    /* Near-copies mean nothing where even random atoms would have some. */
    ac_angles angles;
    if (learner->totals.steps < MIN_JUDGED_STEPS || learner->tau <= NEAR_COPY ||
        ac_cosine_of_nearest(0.1 / (double)atoms.rows, atoms.rows, atoms.cols) > NEAR_COPY)
        return true;
    if (!ac_measure_angles(atoms, NEAR_COPY + AC_TIGHT_MARGIN, &angles, error))
        return false;
    bool can_start_repair =
        !learner->task.dictionary.repair && ac_can_repair(&learner->task.coding);
    if (angles.tight_pairs)
        ac_warn("%zu %s near-copies, with |cos| of up to %.4f, so the data may need fewer atoms; "
                "lower dictionary.atoms%s, or keep atoms apart with diversity.tau",
                angles.tight_pairs,
                angles.tight_pairs == 1 ? "pair of atoms are" : "pairs of atoms are",
                angles.coherence, can_start_repair ? ", set dictionary.repair=true" : "");
    return true;
}

static bool transfer(ac_learner *learner, ac_tensors *save_to, const ac_tensors *restore_from,
                     ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    size_t count = surrogate->units.rows;
    const ac_state_part parts[] = {
        {"directions", surrogate->units},
        {"lengths", {surrogate->lengths, count, 1}},
        {"masses", {surrogate->masses, count, 1}},
        {"sample_products", surrogate->sample_products},
        {"unused_for", {learner->unused_for, count, 1}},
    };
    const ac_state_part noise_floor = {"noise_floor", {&learner->noise_floor, 1, 1}};
    return ac_transfer_state(parts, AC_COUNT(parts), NULL, save_to, restore_from, error) &&
           (!ac_needs_noise_floor(&learner->task.coding) ||
            ac_transfer_state(&noise_floor, 1, NULL, save_to, restore_from, error)) &&
           ac_repair_schedule_transfer(&learner->repairs, learner->totals.rows, save_to,
                                       restore_from, error) &&
           ac_transfer_flag(&learner->totals.reached_tau, "tau_bound", NULL, save_to, restore_from,
                            error);
}

bool ac_learner_save(ac_learner *learner, ac_tensors *tensors, ac_error *error) {
    return transfer(learner, tensors, NULL, error) &&
           ac_code_products_save(&learner->surrogate.code_products, tensors, error) &&
           ac_constraint_save(&learner->constraint, "constraint", tensors, error);
}

bool ac_learner_restore(ac_learner *learner, const ac_tensors *tensors, size_t steps, size_t rows,
                        ac_error *error) {
    ac_surrogate *surrogate = &learner->surrogate;
    ac_product_overflow overflow = {surrogate->atoms, surrogate->sample_products};
    learner->totals.steps = steps;
    learner->totals.rows = rows;
    if (!transfer(learner, NULL, tensors, error))
        return false;
    ac_surrogate_compose(surrogate);
    return make_coder(learner, error) &&
           ac_code_products_restore(&surrogate->code_products, tensors, overflow, error) &&
           ac_constraint_restore(&learner->constraint, "constraint", tensors, error);
}
