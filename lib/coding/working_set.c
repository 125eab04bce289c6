/* Each sample is solved exactly on a small working set of atoms. One product then gives its
 * residual's correlation with all atoms. If any is above its limit, the code's atoms and the worst
 * violators form the next set, whose solution starts from that code. The objective falls in every
 * round, so no set comes twice. This is the scheme of Johnson and Guestrin's Blitz (2015), with a
 * simpler choice of atoms. */
#include "coding/working_set.h"

#include "coding/gram_pass.h"
#include "linalg/chosen_dots.h"

#include <math.h>
#include <string.h>

/* Atoms are grouped by their number modulo one of these, and the worst violator of each group joins
 * the set. */
enum { FIRST_GROUPS = 16, USUAL_GROUPS = 64, MOST_GROUPS = AC_PASS_BLOCK };

enum { MAX_ROUNDS = 500 };

/* The rounding in a residual's correlation, relative to the sample's length plus the code's L1
 * norm. */
#define ROUNDING 5e-7

typedef struct {
    uint32_t *atoms;
    size_t count;
} working_set;

struct ac_working_sets {
    ac_lasso_problem *problems; /* for each sample of a block, as is its last set */
    working_set *sets;
    ac_rounds rounds;

    /* The sample that is being solved, on its working set alone. */
    const ac_atoms *atoms;
    working_set set;
    size_t first_count; /* of the atoms in the code that it starts from */
    ac_lasso_problem part;
    ac_lazy_gram gram;
    float *limits, *scales;
    float *unit; /* scratch for one atom */
};

ac_working_sets *ac_working_sets_new(ac_arena *arena, const ac_atoms *atoms, size_t rows,
                                     bool nonnegative) {
    size_t capacity = ac_lasso_capacity(atoms);
    size_t set_size = ac_round_up(capacity + MOST_GROUPS, AC_PASS_BLOCK);
    float *limits = AC_NEW(arena, float, set_size);
    ac_working_sets solver = {.problems = AC_NEW(arena, ac_lasso_problem, rows),
                              .sets = AC_NEW(arena, working_set, rows),
                              .rounds = ac_rounds_new(arena, atoms, rows),
                              .part = {.nonnegative = nonnegative,
                                       .limits = limits,
                                       .open_limits = AC_NEW(arena, float, set_size),
                                       .correlations = AC_NEW(arena, float, set_size),
                                       .code = ac_active_set_new(arena, capacity, true)},
                              .gram = ac_lazy_gram_new(arena, set_size, set_size),
                              .limits = limits,
                              .scales = AC_NEW(arena, float, set_size),
                              .unit = AC_NEW(arena, float, atoms->units.cols)};
    for (size_t i = 0; !arena->failed && i < rows; i++) {
        /* It only has to hold the answer, so it has no inverse. */
        ac_active_set code = {.atoms = AC_NEW(arena, uint32_t, capacity),
                              .weights = AC_NEW(arena, double, capacity),
                              .factors = AC_NEW(arena, float, capacity)};
        solver.problems[i] = (ac_lasso_problem){nonnegative, atoms->gram, .code = code};
        solver.sets[i].atoms = AC_NEW(arena, uint32_t, set_size);
    }
    return arena->failed ? NULL : ac_arena_copy(arena, &solver, sizeof solver);
}

ac_lasso_problem *ac_working_set_problem(ac_working_sets *solver, size_t row) {
    return &solver->problems[row];
}

/* Large sets save rounds, which pays if products are dear. Most violators of the zero code are soon
 * explained by the first few. */
static size_t group_count(const ac_atoms *atoms, size_t code_length) {
    if (atoms->gram.rows == 0)
        return MOST_GROUPS;
    return code_length == 0 ? FIRST_GROUPS : USUAL_GROUPS;
}

typedef float float4 __attribute__((vector_size(16), may_alias));
typedef float float8 __attribute__((vector_size(32), may_alias));
typedef int32_t int32x8 __attribute__((vector_size(32), may_alias));

/* Writes each group's worst atom and its excess over its limit. */
AC_INLINE void find_worst_body(const ac_lasso_problem *problem, const float *residuals,
                               size_t groups, uint32_t *worst, float *excesses) {
    int32_t size_bits = problem->nonnegative ? -1 : INT32_MAX;
    for (size_t group = 0; group < groups; group += 8) {
        float8 largest = (float8){0} - AC_BLOCKED;
        int32x8 places = {0};
        int32x8 atoms = (int32x8){0, 1, 2, 3, 4, 5, 6, 7} + (int32_t)group;
        for (size_t j = group; j < problem->gram.cols; j += groups, atoms += (int32_t)groups) {
            float8 excess = (float8)(*(const int32x8 *)(residuals + j) & size_bits) -
                            *(const float8 *)(problem->limits + j);
            int32x8 is_worse = excess > largest;
            places = (atoms & is_worse) | (places & ~is_worse);
            largest = (float8)(((int32x8)excess & is_worse) | ((int32x8)largest & ~is_worse));
        }
        memcpy(worst + group, &places, sizeof places);
        memcpy(excesses + group, &largest, sizeof largest);
    }
}
AC_VECTORIZED(find_worst,
              (const ac_lasso_problem *problem, const float *residuals, size_t groups,
               uint32_t *worst, float *excesses),
              (problem, residuals, groups, worst, excesses))

/* The rows of the starting code come first and in order, and by symmetry they give the start of
 * each later row. */
AC_INLINE void gram_row_on_set_body(const void *context, size_t place, float *restrict row) {
    const ac_working_sets *solver = context;
    working_set set = solver->set;
    ac_masked_unit(solver->atoms, set.atoms[place], solver->unit);
    size_t mirrored = ac_min(place, solver->first_count) / 4 * 4;
    ac_chosen_dots(solver->atoms->units, set.atoms + mirrored, set.count - mirrored, solver->unit,
                   row + mirrored);
    for (size_t i = mirrored; i < set.count; i += 4)
        *(float4 *)(row + i) *= *(const float4 *)(solver->scales + i);
    for (size_t i = 0; i < mirrored; i += 4)
        for (size_t other = i; other < i + 4; other++)
            row[other] = ac_row(solver->gram.rows, other)[place];
    row[place] = 1;
}
AC_VECTORIZED(gram_row_on_set, (const void *context, size_t place, float *row),
              (context, place, row))

/* The set begins with the atoms of the problem's code. */
static void solve_on_set(ac_working_sets *solver, const ac_atoms *atoms, working_set set,
                         ac_lasso_problem *problem) {
    ac_lasso_problem *part = &solver->part;
    solver->atoms = atoms;
    solver->set = set;
    solver->first_count = problem->code.count;
    ac_lazy_gram_reset(&solver->gram, set.count, gram_row_on_set, solver);
    part->lazy_gram = &solver->gram;
    part->gram.cols = ac_round_up(set.count, ac_pass_multiple());
    for (size_t i = 0; i < set.count; i++) {
        solver->limits[i] = problem->limits[set.atoms[i]];
        solver->scales[i] = ac_mask_scale(atoms, set.atoms[i]);
        part->correlations[i] = problem->correlations[set.atoms[i]];
    }
    for (size_t i = set.count; i < part->gram.cols; i++)
        solver->limits[i] = AC_BLOCKED;
    memcpy(part->open_limits, solver->limits, part->gram.cols * sizeof(float));
    part->sample_length = problem->sample_length;
    part->accepted_error = problem->accepted_error;
    ac_start_lasso_from(part, problem->code.weights, problem->code.count);
    ac_solve_lasso(part);
    problem->converged = part->converged;
    problem->code.count = part->code.count;
    for (size_t i = 0; i < part->code.count; i++) {
        problem->code.atoms[i] = set.atoms[part->code.atoms[i]];
        problem->code.weights[i] = part->code.weights[i];
        problem->code.factors[i] = (float)part->code.weights[i];
    }
}

/* Given the correlations of a sample's residual, returns whether its code had to change. The last
 * working set's atoms are within their limits already. */
static bool improve(ac_working_sets *solver, const ac_atoms *atoms, size_t row, float *residuals) {
    ac_lasso_problem *problem = &solver->problems[row];
    const ac_active_set *code = &problem->code;
    working_set *set = &solver->sets[row];
    for (size_t i = 0; i < set->count; i++)
        residuals[set->atoms[i]] = NAN; /* never the worst */
    size_t groups = group_count(atoms, code->count);
    uint32_t worst[MOST_GROUPS];
    float excesses[MOST_GROUPS];
    find_worst(problem, residuals, groups, worst, excesses);

    double scale = problem->sample_length;
    for (size_t i = 0; i < code->count; i++)
        scale += fabs(code->weights[i]);
    /* The solver in double takes over a sample whose limits are lost in the rounding. */
    problem->converged &= ROUNDING * scale <= problem->accepted_error;
    int violators = 0;
    for (size_t group = 0; group < groups; group++)
        violators += excesses[group] > (float)(ROUNDING * scale);
    if (!problem->converged || violators == 0)
        return false;

    set->count = code->count;
    memcpy(set->atoms, code->atoms, code->count * sizeof *code->atoms);
    for (size_t group = 0; group < groups; group++) {
        set->atoms[set->count] = worst[group];
        set->count += excesses[group] > 0;
    }
    solve_on_set(solver, atoms, *set, problem);
    return true;
}

static bool take_round(void *context, const ac_code_block *block, size_t row, size_t round,
                       float *products, float *residual) {
    ac_working_sets *solver = context;
    ac_lasso_problem *problem = &solver->problems[row];
    const ac_atoms *atoms = ac_block_atoms(block, row);
    if (round == 0)
        solver->sets[row].count = 0;
    if (!improve(solver, atoms, row, round == 0 ? problem->correlations : products))
        return false;
    ac_subtract_atoms(atoms, &problem->code, problem->code.count, ac_row(block->samples, row),
                      residual);
    problem->converged &= round < MAX_ROUNDS;
    return problem->converged;
}

void ac_working_sets_solve(ac_working_sets *solver, const ac_code_block *block, const size_t *rows,
                           size_t count) {
    ac_run_rounds(&solver->rounds, block, rows, count, take_round, solver);
}
