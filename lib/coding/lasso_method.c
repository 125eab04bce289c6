/* Most samples are solved by a shortcut in 16 bits (int16_lasso.c). The others are solved in
 * float32, on the Gram matrix (lasso.c) or without one (working_set.c). If that cannot prove
 * its code optimal either, the sample is solved again in double (precise_lasso.c). */
#include "coding/lasso_method.h"

#include "coding/int16_lasso.h"
#include "coding/lasso_to_error.h"
#include "coding/precise_lasso.h"
#include "coding/working_set.h"
#include "linalg/vector.h"

#include <string.h>

/* The least lambda that the float solver is given, as a share of the sample's length. */
#define LEAST_RESOLVED_LAMBDA 1e-4

typedef struct {
    const ac_coding_settings *settings;
    ac_arena *arena;
    ac_lasso_problem problem;     /* with a Gram matrix */
    float *scaled_limits;         /* scratch for coding to an error */
    ac_working_sets working_sets; /* without a Gram matrix */
    ac_int16_lasso *shortcut;     /* may be NULL */
    ac_matrix left_over;          /* the samples of a block that the shortcut did not solve */
    ac_precise_lasso *precise;    /* made when a sample first needs it */
} lasso_solver;

static void prepare(ac_arena *arena, const ac_coding_settings *settings, ac_atoms *atoms) {
    bool is_plain = settings->error == 0 && settings->ridge == 0 && settings->weights.rows <= 1;
    if (is_plain && atoms->gram.rows)
        atoms->int16 = ac_int16_atoms_new(arena, atoms->rows.rows, atoms->padded, atoms->rows.cols);
}

static void *new_solver(ac_arena *arena, const ac_coding_settings *settings,
                        const ac_atoms *atoms) {
    lasso_solver solver = {.settings = settings, .arena = arena};
    if (atoms->gram.rows == 0) {
        solver.working_sets = ac_working_sets_new(arena, atoms, settings->nonnegative);
    } else {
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
    problem->limits = block->atoms->limits;
    problem->mask = block->atoms->mask;
    problem->accepted_error = ac_accepted_error(length, least_penalty(block->atoms, length));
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
    for (size_t j = 0; j < block->atoms->units.rows; j++) {
        float correlation = ac_row(block->correlations, row)[j];
        float size = solver->settings->nonnegative ? correlation : fabsf(correlation);
        /* With fmax() here, GCC 12 crashes on arm64. */
        double lambda = (double)size * block->atoms->lengths[j];
        if (block->atoms->weights)
            lambda /= block->atoms->weights[j];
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
        ac_solve_lasso_precisely(solver->precise, block->atoms, lambda, ac_row(block->samples, row),
                                 problem);
    }
    const ac_active_set *code = &problem->code;
    if (code->count == 0 && block->totals->nonzeros == 0)
        note_largest_lambda(solver, block, row);
    return ac_block_add_code(
        block, (ac_unit_code){code->count, code->atoms, code->weights, problem->converged}, error);
}

static bool solve_row_with_gram(lasso_solver *solver, ac_code_block *block, size_t row,
                                ac_error *error) {
    ac_lasso_problem *problem = &solver->problem;
    if (row == 0)
        memcpy(problem->open_limits, block->atoms->limits, problem->gram.cols * sizeof(float));
    pose(problem, block, row);
    if (problem->sample_length > 0)
        solve_on_gram(problem, block->atoms);
    return finish(solver, problem, block->atoms->lambda, block, row, error);
}

static bool solve_with_gram(lasso_solver *solver, ac_code_block *block, ac_error *error) {
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!solve_row_with_gram(solver, block, row, error))
            return false;
    return true;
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

static bool solve_without_gram(lasso_solver *solver, ac_code_block *block, ac_error *error) {
    ac_lasso_problem *problems = solver->working_sets.problems;
    for (size_t row = 0; row < block->samples.rows; row++)
        pose(&problems[row], block, row);
    ac_working_sets_solve(&solver->working_sets, block);
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!finish(solver, &problems[row], block->atoms->lambda, block, row, error))
            return false;
    return true;
}

/* Without a Gram matrix, or if no atom is penalized, the solver in double does all of the work. */
static bool solve_to_error(lasso_solver *solver, ac_code_block *block, ac_error *error) {
    const ac_atoms *atoms = block->atoms;
    ac_lasso_problem *problem = atoms->gram.rows ? &solver->problem : solver->working_sets.problems;
    double goal = ac_allowed_residual(solver->settings, atoms);
    for (size_t row = 0; row < block->samples.rows; row++) {
        pose(problem, block, row);
        problem->converged = problem->sample_length * problem->sample_length <= goal;
        double lambda = 0;
        if (!problem->converged && atoms->gram.rows && atoms->least_limit > 0)
            lambda = ac_solve_lasso_to_error(problem, atoms, goal, solver->scaled_limits);
        if (!finish(solver, problem, lambda, block, row, error))
            return false;
    }
    return true;
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    lasso_solver *solver = context;
    if (solver->shortcut && !block->is_correlated)
        return solve_by_shortcut(solver, block, error);
    ac_block_correlate(block);
    if (solver->settings->error > 0)
        return solve_to_error(solver, block, error);
    if (block->atoms->gram.rows)
        return solve_with_gram(solver, block, error);
    return solve_without_gram(solver, block, error);
}

const ac_coding_method ac_lasso_method = {
    .name = "lasso",
    .uses_lambda = true,
    .prepare = prepare,
    .new_solver = new_solver,
    .solve = solve,
};
