/* Each sample is solved exactly on a small working set of atoms. One product then gives its
 * residual's correlation with all atoms. If any is above its limit, the code's atoms and the worst
 * offenders form the next set. The objective falls in every round, so no set comes twice. This is
 * the scheme of Johnson and Guestrin's Blitz (2015), with a simpler choice of atoms. */
#include "coding/working_set.h"

#include "coding/gram_pass.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

/* A working set is a code's atoms, and the worst atom of each remainder modulo GROUPS. */
enum { GROUPS = AC_PASS_BLOCK, MAX_ROUNDS = 500 };
/* The rounding in a residual's correlation, relative to the sample's length plus the code's L1
 * norm. */
#define ROUNDING 5e-7

ac_working_sets ac_working_sets_new(ac_arena *arena, const ac_atoms *atoms, bool nonnegative) {
    size_t capacity = ac_lasso_capacity(atoms);
    size_t set_size = ac_round_up(capacity + GROUPS, AC_PASS_BLOCK);
    float *limits = AC_NEW(arena, float, set_size);
    ac_working_sets solver = {.problems = AC_NEW(arena, ac_lasso_problem, AC_BLOCK_ROWS),
                              .rounds = ac_rounds_new(arena, atoms),
                              .part = {.nonnegative = nonnegative,
                                       .gram = ac_matrix_new(arena, set_size, set_size),
                                       .limits = limits,
                                       .open_limits = AC_NEW(arena, float, set_size),
                                       .correlations = AC_NEW(arena, float, set_size),
                                       .code = ac_active_set_new(arena, capacity, true)},
                              .members = ac_matrix_new(arena, set_size, atoms->units.cols),
                              .limits = limits,
                              .sets = AC_NEW(arena, uint32_t, AC_BLOCK_ROWS * set_size),
                              .set_sizes = AC_NEW(arena, size_t, AC_BLOCK_ROWS)};
    for (size_t i = 0; solver.problems && i < AC_BLOCK_ROWS; i++) {
        /* It only has to hold the answer. */
        ac_active_set code = {.atoms = AC_NEW(arena, uint32_t, capacity),
                              .weights = AC_NEW(arena, double, capacity),
                              .factors = AC_NEW(arena, float, capacity)};
        solver.problems[i] = (ac_lasso_problem){nonnegative, atoms->gram, .code = code};
    }
    return solver;
}

/* Writes each group's worst atom, and the largest excess of all. */
AC_INLINE void find_worst_body(const ac_lasso_problem *problem, const float *residuals,
                               uint32_t *worst, float *largest) {
    float excesses[GROUPS];
    float negative_factor = problem->nonnegative ? 0 : -1;
    for (uint32_t group = 0; group < GROUPS; group++) {
        excesses[group] = -INFINITY;
        worst[group] = group;
    }
    for (uint32_t first = 0; first < problem->gram.cols; first += GROUPS) {
        const float *values = residuals + first;
        const float *limits = problem->limits + first;
#pragma omp simd
        for (uint32_t group = 0; group < GROUPS; group++) {
            float excess =
                values[group] * (values[group] < 0 ? negative_factor : 1) - limits[group];
            worst[group] = excess > excesses[group] ? first + group : worst[group];
            excesses[group] = excess > excesses[group] ? excess : excesses[group];
        }
    }
    *largest = excesses[ac_argmax(excesses, GROUPS)];
}
AC_VECTORIZED(find_worst,
              (const ac_lasso_problem *problem, const float *residuals, uint32_t *worst,
               float *largest),
              (problem, residuals, worst, largest))

static void solve_on_set(ac_working_sets *solver, const ac_atoms *atoms, ac_lasso_problem *problem,
                         const uint32_t *set, size_t size) {
    ac_lasso_problem *part = &solver->part;
    ac_matrix members = ac_row_range(solver->members, 0, size);
    part->gram = (ac_matrix){part->gram.data, size, ac_round_up(size, AC_PASS_BLOCK)};
    for (size_t i = 0; i < part->gram.cols; i++) {
        part->open_limits[i] = i < size ? problem->limits[set[i]] : AC_BLOCKED;
        solver->limits[i] = part->open_limits[i];
        part->correlations[i] = i < size ? problem->correlations[set[i]] : 0;
    }
    for (size_t i = 0; i < size; i++)
        memcpy(ac_row(members, i), ac_row(atoms->units, set[i]), members.cols * sizeof(float));
    ac_gemm product =
        ac_gemm_of(part->gram, ac_plain(members), ac_transposed(members), members.cols);
    product.cols = size;
    ac_multiply(product);
    for (size_t i = 0; atoms->ridge > 0 && i < size; i++)
        ac_row(part->gram, i)[i] = 1;
    part->code.count = 0;
    part->sample_length = problem->sample_length;
    part->accepted_error = problem->accepted_error;
    ac_solve_lasso(part);
    problem->converged = part->converged;
    problem->code.count = part->code.count;
    for (size_t i = 0; i < part->code.count; i++) {
        problem->code.atoms[i] = set[part->code.atoms[i]];
        problem->code.weights[i] = part->code.weights[i];
        problem->code.factors[i] = (float)part->code.weights[i];
    }
}

/* Given the correlations of a sample's residual, returns whether its code had to change. The last
 * working set's atoms are within their limits already. */
static bool improve(ac_working_sets *solver, const ac_atoms *atoms, size_t row, float *residuals) {
    ac_lasso_problem *problem = &solver->problems[row];
    const ac_active_set *code = &problem->code;
    uint32_t *set = solver->sets + row * solver->members.rows;
    for (size_t i = 0; i < solver->set_sizes[row]; i++)
        residuals[set[i]] = NAN; /* never the worst */
    uint32_t worst[GROUPS];
    float excess;
    find_worst(problem, residuals, worst, &excess);

    double scale = problem->sample_length;
    for (size_t i = 0; i < code->count; i++)
        scale += fabs(code->weights[i]);
    /* The solver in double takes over a sample whose limits are lost in the rounding. */
    problem->converged &= ROUNDING * scale <= problem->accepted_error;
    if (!problem->converged || !(excess > ROUNDING * scale))
        return false;

    size_t size = code->count;
    memcpy(set, code->atoms, size * sizeof *set);
    for (size_t group = 0; group < GROUPS; group++)
        if (problem->limits[worst[group]] < AC_BLOCKED && !isnan(residuals[worst[group]]))
            set[size++] = worst[group];
    solver->set_sizes[row] = size;
    solve_on_set(solver, atoms, problem, set, size);
    return true;
}

static bool take_round(void *context, const ac_code_block *block, size_t row, size_t round,
                       float *products, float *residual) {
    ac_working_sets *solver = context;
    ac_lasso_problem *problem = &solver->problems[row];
    if (round == 0)
        solver->set_sizes[row] = 0;
    if (!improve(solver, block->atoms, row, round == 0 ? problem->correlations : products))
        return false;
    if (round == MAX_ROUNDS) {
        problem->converged = false;
        return false;
    }
    ac_subtract_atoms(block->atoms, &problem->code, problem->code.count,
                      ac_row(block->samples, row), residual);
    return true;
}

void ac_working_sets_solve(ac_working_sets *solver, const ac_code_block *block) {
    ac_run_rounds(&solver->rounds, block, take_round, solver);
}
