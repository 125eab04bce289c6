/* The problem is to minimize a network's loss over a matrix whose rows w_i obey |cos| <= tau.
 *
 * With the dual solver this is projected gradient descent. The optimizer takes its usual step, and
 * every few steps sweeps (diversity/dual.c) turn apart the pairs that passed tau, with masses
 * |w_i|^2.
 *
 * With ADMM (Xie et al. 2017, section 3.3) each row is a length times a direction, w = g u. For the
 * loss's gradient d by w, the optimizer steps g along d . u, and u along g (d - (d . u) u). Then
 * u = unit(u + pull), where the pull comes from the pair variables (diversity/admm.c). */
#include "train/unit_rows.h"

#include "base/threads.h"
#include "diversity/coherence.h"
#include "diversity/dual.h"
#include "diversity/separate.h"
#include "linalg/vector.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SWEEPS = 20 };

/* See choose_interval(). A turn of a small matrix costs too little to be worth delaying. */
enum { MAX_ROWS_ON_EVERY_STEP = 128, ROWS_PER_STEP = 24, MAX_INTERVAL = 64 };

/* A large step can bring a hundred thousand pairs over tau at once. ADMM admits only this many new
 * pairs for each row in a step, which is enough to turn the row away from the rest. The others
 * enter later if they are still over tau. */
enum { MAX_NEW_PAIRS_OF_A_ROW = 4 };

/* An optimizer's step acts like a quadratic with curvature 1 around the new direction. ADMM's rho
 * is relative to this share of that curvature. */
#define ADMM_CURVATURE 0.1

/* The smallest length of a row under ADMM. At length 0 the row would lose its direction. */
#define MIN_LENGTH 1e-6F

/* A turn may have to compare all m rows of d values, which is work in proportion to m^2 d, while a
 * training step takes m d. So an interval in proportion to m keeps the turns at a fixed share of
 * the time. Where many pairs pass tau, the cap shapes what is learned, so the interval shrinks: it
 * is halved once there are as many such pairs as rows. */
static size_t choose_interval(const ac_unit_rows *matrix, size_t pairs_over_tau) {
    size_t rows = matrix->rows.rows;
    if (matrix->every)
        return matrix->every;
    if (rows <= MAX_ROWS_ON_EVERY_STEP)
        return 1;
    size_t longest = ac_min(rows / ROWS_PER_STEP, MAX_INTERVAL);
    return longest * rows / (rows + ac_min(pairs_over_tau, rows));
}

bool ac_unit_rows_init(ac_unit_rows *matrix, const ac_diversity_settings *settings,
                       ac_error *error) {
    size_t rows = matrix->rows.rows;
    size_t cols = matrix->rows.cols;
    matrix->is_admm = settings->solver == AC_SOLVER_ADMM;
    matrix->every = matrix->is_admm ? 1 : settings->every;
    matrix->interval = choose_interval(matrix, 0);
    matrix->lengths = AC_NEW(&matrix->arena, float, rows);
    matrix->masses = AC_NEW(&matrix->arena, float, rows);
    if (matrix->is_admm) {
        matrix->units = ac_matrix_new(&matrix->arena, rows, cols);
        matrix->length_state = ac_matrix_new(&matrix->arena, rows, 2);
        matrix->new_pairs = AC_NEW(&matrix->arena, uint8_t, rows);
    }
    double threshold = matrix->tau + (matrix->is_admm ? 0 : AC_TRAINING_SLACK);
    bool ok = ac_arena_check(&matrix->arena, error) &&
              (!matrix->is_admm ||
               ac_constraint_init(&matrix->constraint, settings, rows, cols, error)) &&
              (!ac_has_row_penalty(settings) ||
               ac_row_penalty_init(&matrix->penalty, settings, rows, cols, error)) &&
              (matrix->tau >= 1 || ac_near_pairs_init(&matrix->near, rows, cols, threshold, error));
    return ok || ac_fail_in(error, "%s", matrix->name);
}

/* Turning a long row changes the network more, as the square of its length. */
static void set_masses(ac_unit_rows *matrix) {
    float longest = matrix->lengths[ac_argmax(matrix->lengths, matrix->rows.rows)];
    for (size_t i = 0; i < matrix->rows.rows; i++) {
        float share = longest > 0 ? matrix->lengths[i] / longest : 1;
        matrix->masses[i] = share * share + 1e-3F;
    }
}

bool ac_unit_rows_separate(ac_unit_rows *matrix, ac_error *error) {
    if (matrix->tau >= 1)
        return true;
    for (size_t i = 0; i < matrix->rows.rows; i++)
        matrix->lengths[i] = (float)ac_norm(ac_row(matrix->rows, i), matrix->rows.cols);
    set_masses(matrix);
    double coherence = 0;
    if (ac_separate_and_measure(matrix->rows, matrix->tau, matrix->masses, &coherence, error)) {
        matrix->reached_tau |= coherence > matrix->tau;
        return true;
    }
    ac_error cause = *error;
    return ac_fail(error, cause.status,
                   "%s: %s, or give this matrix a tau of its own with -s "
                   "'diversity.layer_tau={\"%s\": TAU}'",
                   matrix->name, cause.message, matrix->name);
}

void ac_unit_rows_restart(ac_unit_rows *matrix) {
    ac_near_pairs_forget(&matrix->near);
    if (!matrix->is_admm)
        return;
    ac_split_rows(matrix->rows, matrix->units, matrix->lengths);
    memset(matrix->length_state.data, 0, ac_matrix_bytes(matrix->length_state));
    memset(matrix->constraint.pull.data, 0, ac_matrix_bytes(matrix->constraint.pull));
    ac_pair_set_free(&matrix->constraint.pairs);
    ac_admm_free(&matrix->constraint.admm);
}

/* The paper's projected gradient step on a row's length and direction. The pair terms are
 * quadratic, so they enter by their exact proximal step, which is stable at any rho. */
AC_INLINE void split_step_body(ac_unit_rows *matrix, const ac_update_rule *rule, size_t row,
                               float *moved) {
    size_t cols = matrix->rows.cols;
    float *unit = ac_row(matrix->units, row);
    float *weights = ac_row(matrix->rows, row);
    float *gradient = matrix->gradients + row * cols;
    float *length = &matrix->lengths[row];
    float *state = ac_row(matrix->length_state, row);
    float radial = ac_dot(gradient, unit, cols);
    float old_length = *length;
    for (size_t k = 0; k < cols; k++)
        gradient[k] = old_length * (gradient[k] - radial * unit[k]);
    ac_update(rule, (ac_update_span){length, &radial, state, state + 1, 1});
    if (*length < MIN_LENGTH)
        *length = MIN_LENGTH;

    ac_update_rule undecayed = *rule;
    undecayed.weight_decay = 0;
    ac_update_span span = ac_subspan(matrix->span, row * cols, cols);
    memcpy(weights, unit, cols * sizeof *unit);
    span.values = weights;
    ac_update(&undecayed, span);
    ac_add_scaled(weights, 1, ac_row(matrix->constraint.pull, row), cols);
    float square = ac_dot(weights, weights, cols);
    float scale = square > 0 ? 1 / sqrtf(square) : 0;
    float change = 0;
    float new_length = *length;
#pragma omp simd reduction(+ : change)
    for (size_t k = 0; k < cols; k++) {
        float value = scale * weights[k];
        change += (value - unit[k]) * (value - unit[k]);
        unit[k] = value;
        weights[k] = new_length * value;
    }
    *moved = isfinite(square) ? sqrtf(change) : NAN;
}
AC_VECTORIZED(split_step,
              (ac_unit_rows * matrix, const ac_update_rule *rule, size_t row, float *moved),
              (matrix, rule, row, moved))

bool ac_unit_rows_update(ac_unit_rows *matrix, const ac_update_rule *rule) {
    size_t cols = matrix->rows.cols;
    bool finite = true;
    matrix->waited++;
#pragma omp parallel for reduction(&& : finite) num_threads(matrix->span.size > 1 << 15 ? ac_threads() : 1)
    for (size_t row = 0; row < matrix->rows.rows; row++) {
        float moved;
        if (matrix->is_admm) {
            split_step(matrix, rule, row, &moved);
        } else {
            ac_update_result result = ac_update(rule, ac_subspan(matrix->span, row * cols, cols));
            matrix->lengths[row] = result.length;
            /* Dunkl and Williams: directions differ by at most 2 |a - b| / (|a| + |b|). */
            if (result.change < result.length)
                moved = result.change / (result.length - result.change / 2);
            else
                moved = result.change > 0 ? 2 : 0;
        }
        finite = finite && isfinite(matrix->lengths[row] + moved);
        if (matrix->near.paths)
            matrix->near.paths[row] += moved;
    }
    return finite;
}

static bool find_violators(ac_unit_rows *matrix, ac_error *error) {
    if (!ac_near_pairs_find(&matrix->near, matrix->rows, matrix->lengths, error))
        return false;
    if (matrix->near.found_count)
        matrix->reached_tau = true;
    return true;
}

static bool admit_violators(ac_unit_rows *matrix, ac_error *error) {
    ac_pair_set *pairs = &matrix->constraint.pairs;
    uint8_t *new_pairs = matrix->new_pairs;
    memset(new_pairs, 0, matrix->rows.rows);
    for (size_t i = 0; i < matrix->near.found_count; i++) {
        ac_pair pair = matrix->near.found[i];
        if (ac_max(new_pairs[pair.first], new_pairs[pair.second]) == MAX_NEW_PAIRS_OF_A_ROW)
            continue;
        size_t before = pairs->count;
        if (!ac_pair_set_add(pairs, pair.first, pair.second, error))
            return false;
        new_pairs[pair.first] += pairs->count > before;
        new_pairs[pair.second] += pairs->count > before;
    }
    return true;
}

static bool admm_step(ac_unit_rows *matrix, ac_error *error) {
    ac_constraint *constraint = &matrix->constraint;
    bool tight = constraint->settings.pairs == AC_PAIRS_TIGHT;
    if (!find_violators(matrix, error) ||
        (!tight && constraint->pairs.count == 0 &&
         !ac_pair_set_add_near(&constraint->pairs, matrix->units, 0, SIZE_MAX, error)))
        return false;
    return admit_violators(matrix, error) &&
           ac_admm_update(&constraint->admm, &constraint->pairs, matrix->units, matrix->tau,
                          ADMM_CURVATURE * constraint->settings.rho, tight, constraint->pull,
                          error);
}

static bool dual_step(ac_unit_rows *matrix, ac_error *error) {
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        if (!find_violators(matrix, error))
            return false;
        if (sweep == 0)
            matrix->interval = choose_interval(matrix, matrix->near.found_count);
        if (matrix->near.found_count == 0)
            break;
        if (sweep == 0)
            set_masses(matrix);
        ac_dual_sweep(
            (ac_dual_rows){matrix->rows, matrix->masses, matrix->lengths, matrix->near.paths},
            matrix->near.found, matrix->near.found_count, matrix->tau);
    }
    return true;
}

bool ac_unit_rows_constrain(ac_unit_rows *matrix, ac_error *error) {
    matrix->waited = 0;
    if (matrix->tau >= 1)
        return true;
    bool ok = matrix->is_admm ? admm_step(matrix, error) : dual_step(matrix, error);
    return ok || ac_fail_in(error, "%s", matrix->name);
}

bool ac_unit_rows_catch_up(ac_unit_rows *matrix, ac_error *error) {
    if (matrix->waited && !ac_unit_rows_constrain(matrix, error))
        return false;
    /* After a long interval the sweeps can run out with pairs still over tau. */
    if (matrix->interval == 1 || matrix->near.found_count == 0)
        return true;
    ac_near_pairs_forget(&matrix->near);
    return ac_unit_rows_separate(matrix, error);
}

/* With a turn on every step there is no schedule to store, as in earlier releases' checkpoints. */
static bool transfer_schedule(ac_unit_rows *matrix, ac_tensors *save_to,
                              const ac_tensors *restore_from, ac_error *error) {
    if (matrix->every == 1)
        return true;
    float counts[] = {(float)matrix->interval, (float)matrix->waited};
    float *place = save_to ? ac_arena_copy(&save_to->arena, counts, sizeof counts) : counts;
    ac_state_part part = {"schedule", {place, 1, AC_COUNT(counts)}};
    if (!ac_transfer_state(&part, 1, matrix->name, save_to, restore_from, error))
        return false;
    matrix->interval = (size_t)fminf(fmaxf(counts[0], 1), 0x1p24F);
    matrix->waited = (size_t)fminf(fmaxf(counts[1], 0), 0x1p24F);
    return true;
}

static bool transfer(ac_unit_rows *matrix, ac_tensors *save_to, const ac_tensors *restore_from,
                     ac_error *error) {
    const ac_state_part parts[] = {{"lengths", {matrix->lengths, matrix->rows.rows, 1}},
                                   {"directions", matrix->units},
                                   {"length_state", matrix->length_state}};
    return ac_transfer_flag(&matrix->reached_tau, "tau_bound", matrix->name, save_to, restore_from,
                            error) &&
           transfer_schedule(matrix, save_to, restore_from, error) &&
           ac_transfer_state(parts, matrix->is_admm ? AC_COUNT(parts) : 0, matrix->name, save_to,
                             restore_from, error);
}

bool ac_unit_rows_save(ac_unit_rows *matrix, ac_tensors *tensors, ac_error *error) {
    return transfer(matrix, tensors, NULL, error) &&
           (!matrix->is_admm ||
            ac_constraint_save(&matrix->constraint, matrix->name, tensors, error));
}

bool ac_unit_rows_restore(ac_unit_rows *matrix, const ac_tensors *tensors, ac_error *error) {
    return transfer(matrix, NULL, tensors, error) &&
           (!matrix->is_admm ||
            ac_constraint_restore(&matrix->constraint, matrix->name, tensors, error));
}

void ac_unit_rows_free(ac_unit_rows *matrix) {
    ac_near_pairs_free(&matrix->near);
    ac_row_penalty_free(&matrix->penalty);
    ac_constraint_free(&matrix->constraint);
    ac_arena_free(&matrix->arena);
}
