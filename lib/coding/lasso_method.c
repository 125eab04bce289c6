/* Most samples are solved by a shortcut in 16 bits (int16_lasso.c). The others are solved in
 * float32: on the Gram matrix (lasso.c), or by working sets (working_set.c) if there is none or
 * values are missing. If that cannot prove its code optimal either, the sample is solved again in
 * double (precise_lasso.c). */
#include "coding/lasso_method.h"

#include "coding/gram_pass.h"
#include "coding/int16_lasso.h"
#include "coding/lasso_to_error.h"
#include "coding/precise_lasso.h"
#include "coding/working_set.h"
#include "linalg/vector.h"

#include <string.h>

/* The least lambda that the float solver is given, as a share of the sample's length. */
#define LEAST_RESOLVED_LAMBDA 1e-4

/* With a lower penalty, as a share of the sample's length, masked codes are too dense for working
 * sets. */
#define LEAST_WORKING_SET_PENALTY 2e-2

typedef struct {
    const ac_coding_settings *settings;
    ac_arena *arena;
    ac_lasso_problem problem; /* with a Gram matrix */
    float *scaled_limits;     /* scratch for coding to an error */
    ac_int16_lasso *shortcut; /* may be NULL */
    ac_matrix left_over;      /* the samples of a block that the shortcut did not solve */

    /* These are made when a sample first needs them. */
    ac_working_sets *working_sets;
    ac_lazy_gram masked_gram;
    ac_precise_lasso *precise;
} lasso_solver;

static void prepare(ac_arena *arena, const ac_coding_settings *settings, ac_atoms *atoms) {
    bool is_plain = settings->error == 0 && settings->ridge == 0 && settings->weights.rows <= 1;
    if (is_plain && atoms->gram.rows)
        atoms->int16 = ac_int16_atoms_new(arena, atoms->rows.rows, atoms->padded, atoms->rows.cols);
}

static void *new_solver(ac_arena *arena, const ac_coding_settings *settings,
                        const ac_atoms *atoms) {
    lasso_solver solver = {.settings = settings, .arena = arena};
    if (atoms->gram.rows) {
        solver.scaled_limits = AC_NEW(arena, float, atoms->padded);
        solver.problem =
            (ac_lasso_problem){.nonnegative = settings->nonnegative,
                               .gram = atoms->gram,
                               .open_limits = AC_NEW(arena, float, atoms->padded),
                               .code = ac_active_set_new(arena, ac_lasso_capacity(atoms), true)};
    }
    solver.shortcut = ac_int16_lasso_new(arena, atoms, settings->nonnegative);
    if (solver.shortcut)
        solver.left_over = ac_matrix_new(arena, AC_BLOCK_ROWS, atoms->rows.cols);
    return ac_arena_copy(arena, &solver, sizeof solver);
}

/* The penalty that sets the KKT tolerance. A ridge bounds the objective's error as an L1 limit of
 * ridge * |x| would. */
static double least_penalty(const ac_atoms *atoms, double sample_length) {
    return atoms->least_limit + atoms->least_ridge * sample_length;
}

/* Sets the problem up with the zero code, which is already the answer for a zero sample. */
static void pose(ac_lasso_problem *problem, const ac_code_block *block, size_t row) {
    double length = block->lengths[row];
    const ac_atoms *atoms = ac_block_atoms(block, row);
    problem->limits = atoms->limits;
    problem->accepted_error = ac_accepted_error(length, least_penalty(atoms, length));
    problem->sample_length = length;
    problem->correlations = ac_row(block->correlations, row);
    problem->code.count = 0;
    problem->converged = true;
}

/* If lambda is too small for float32, the code is only a start for the solver in double. The best
 * start is the code for the least lambda that float32 can resolve, which is found by shrinking the
 * sample. */
static void solve_on_gram(ac_lasso_problem *problem, const ac_atoms *atoms) {
    double length = problem->sample_length;
    double shrink = atoms->least_limit / (LEAST_RESOLVED_LAMBDA * length);
    if (shrink >= 1 || shrink == 0 || atoms->ridge > 0) {
        ac_solve_lasso(problem);
        return;
    }
    ac_scale(problem->correlations, (float)shrink, atoms->padded);
    problem->sample_length = shrink * length;
    ac_solve_lasso(problem);
    problem->sample_length = length;
    for (size_t i = 0; i < problem->code.count; i++)
        problem->code.weights[i] /= shrink;
    problem->converged = false;
}

static void note_largest_lambda(const lasso_solver *solver, ac_code_block *block, size_t row) {
    const ac_atoms *atoms = ac_block_atoms(block, row);
    for (size_t j = 0; j < atoms->units.rows; j++) {
        float correlation = ac_row(block->correlations, row)[j];
        float size = solver->settings->nonnegative ? correlation : fabsf(correlation);
        /* With fmax() here, GCC 12 crashes on arm64. */
        double lambda = (double)size * atoms->lengths[j];
        if (atoms->weights)
            lambda /= atoms->weights[j];
        if (lambda > block->totals->largest_lambda)
            block->totals->largest_lambda = lambda;
    }
}

/* If the problem has not converged, the solver in double starts from its code and from `lambda`. */
static bool finish(lasso_solver *solver, ac_lasso_problem *problem, double lambda,
                   ac_code_block *block, size_t row, ac_error *error) {
    if (!problem->converged) {
        if (!solver->precise)
            solver->precise = ac_precise_lasso_new(solver->arena, block->atoms, solver->settings);
        if (!solver->precise)
            return ac_fail_memory(error);
        ac_solve_lasso_precisely(solver->precise, ac_block_atoms(block, row), lambda,
                                 ac_row(block->samples, row), problem);
    }
    const ac_active_set *code = &problem->code;
    if (code->count == 0 && block->totals->nonzeros == 0)
        note_largest_lambda(solver, block, row);
    return ac_block_add_code(
        block, (ac_unit_code){code->count, code->atoms, code->weights, problem->converged}, error);
}

/* Poses the solver's own problem. A masked sample gets its Gram rows as it needs them. */
static bool pose_on_gram(lasso_solver *solver, const ac_code_block *block, size_t row,
                         ac_error *error) {
    ac_lasso_problem *problem = &solver->problem;
    const ac_atoms *atoms = ac_block_atoms(block, row);
    pose(problem, block, row);
    if (row == 0 || block->views)
        memcpy(problem->open_limits, atoms->limits, atoms->padded * sizeof(float));
    problem->lazy_gram = atoms->mask ? &solver->masked_gram : NULL;
    if (!atoms->mask)
        return true;
    if (!solver->masked_gram.places)
        solver->masked_gram = ac_lazy_gram_new(solver->arena, atoms->rows.rows, atoms->padded);
    if (!ac_arena_check(solver->arena, error))
        return false;
    ac_lazy_gram_reset(&solver->masked_gram, atoms->rows.rows, ac_masked_gram_row, atoms->mask);
    return true;
}

static bool solve_row_with_gram(lasso_solver *solver, ac_code_block *block, size_t row,
                                ac_error *error) {
    ac_lasso_problem *problem = &solver->problem;
    if (!pose_on_gram(solver, block, row, error))
        return false;
    if (problem->sample_length > 0)
        solve_on_gram(problem, ac_block_atoms(block, row));
    return finish(solver, problem, block->atoms->lambda, block, row, error);
}

static bool solve_by_shortcut(lasso_solver *solver, ac_code_block *block, ac_error *error) {
    const ac_unit_code *codes = ac_int16_lasso_solve(solver->shortcut, block);
    double lengths[AC_BLOCK_ROWS] = {0};
    ac_code_block rest = *block;
    rest.samples = ac_row_range(solver->left_over, 0, 0);
    rest.lengths = lengths;
    for (size_t row = 0; row < block->samples.rows; row++) {
        if (codes[row].converged)
            continue;
        lengths[rest.samples.rows] = block->lengths[row];
        memcpy(ac_row(solver->left_over, rest.samples.rows++), ac_row(block->samples, row),
               rest.samples.cols * sizeof(float));
    }
    if (rest.samples.rows)
        ac_block_correlate(&rest);
    for (size_t row = 0, next = 0; row < block->samples.rows; row++) {
        bool ok = codes[row].converged ? ac_block_add_code(block, codes[row], error)
                                       : solve_row_with_gram(solver, &rest, next++, error);
        if (!ok)
            return false;
    }
    block->totals->by_shortcut += block->samples.rows - rest.samples.rows;
    /* The totals depend on the thread, so they must not decide how any code is found. */
    if (block->totals->nonzeros == 0) {
        ac_block_correlate(block);
        for (size_t row = 0; row < block->samples.rows; row++)
            note_largest_lambda(solver, block, row);
    }
    return true;
}

/* NULL if memory is short. */
static ac_lasso_problem *pose_for_working_sets(lasso_solver *solver, const ac_code_block *block,
                                               size_t row) {
    if (!solver->working_sets)
        solver->working_sets = ac_working_sets_new(
            solver->arena, block->atoms, block->atoms->gram.rows ? AC_VIEW_ROWS : AC_BLOCK_ROWS,
            solver->settings->nonnegative);
    if (!solver->working_sets)
        return NULL;
    ac_lasso_problem *problem = ac_working_set_problem(solver->working_sets, row);
    pose(problem, block, row);
    return problem;
}

/* With a mask, they beat computing whole Gram rows unless there are few atoms or the code is dense.
 */
static bool suits_working_sets(const ac_code_block *block, size_t row) {
    const ac_atoms *atoms = ac_block_atoms(block, row);
    double length = block->lengths[row];
    return atoms->gram.rows == 0 ||
           (atoms->mask && atoms->padded > AC_PASS_BLOCK &&
            least_penalty(atoms, length) >= LEAST_WORKING_SET_PENALTY * length);
}

/* The working sets run their rounds first. Then all samples are finished in their order. */
static bool solve_in_float(lasso_solver *solver, ac_code_block *block, ac_error *error) {
    size_t rows[AC_BLOCK_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < block->samples.rows; row++) {
        if (!suits_working_sets(block, row))
            continue;
        if (!pose_for_working_sets(solver, block, row))
            return ac_fail_memory(error);
        rows[count++] = row;
    }
    if (count > 0)
        ac_working_sets_solve(solver->working_sets, block, rows, count);
    for (size_t row = 0; row < block->samples.rows; row++) {
        bool ok = suits_working_sets(block, row)
                      ? finish(solver, ac_working_set_problem(solver->working_sets, row),
                               block->atoms->lambda, block, row, error)
                      : solve_row_with_gram(solver, block, row, error);
        if (!ok)
            return false;
    }
    return true;
}

/* With too many atoms for a Gram matrix, or if no atom is penalized, the solver in double does all
 * of the work. */
static bool solve_row_to_error(lasso_solver *solver, ac_code_block *block, size_t row,
                               ac_error *error) {
    const ac_atoms *atoms = ac_block_atoms(block, row);
    ac_lasso_problem *problem =
        atoms->gram.rows ? &solver->problem : pose_for_working_sets(solver, block, row);
    if (!problem)
        return ac_fail_memory(error);
    if (atoms->gram.rows && !pose_on_gram(solver, block, row, error))
        return false;
    double goal = ac_allowed_residual(solver->settings, atoms);
    problem->converged = problem->sample_length * problem->sample_length <= goal;
    double lambda = 0;
    if (!problem->converged && atoms->gram.rows && atoms->least_limit > 0)
        lambda = ac_solve_lasso_to_error(problem, atoms, goal, solver->scaled_limits);
    return finish(solver, problem, lambda, block, row, error);
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    lasso_solver *solver = context;
    if (solver->shortcut && !block->views)
        return solve_by_shortcut(solver, block, error);
    ac_block_correlate(block);
    if (solver->settings->error == 0)
        return solve_in_float(solver, block, error);
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!solve_row_to_error(solver, block, row, error))
            return false;
    return true;
}

const ac_coding_method ac_lasso_method = {
    .name = "lasso",
    .uses_lambda = true,
    .prepare = prepare,
    .new_solver = new_solver,
    .solve = solve,
};
