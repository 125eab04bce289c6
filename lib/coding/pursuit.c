/* The driver of the greedy methods. A sample passes through up to three solvers, and each goes on
 * from the atoms that the one before it chose:
 *   1. orthogonal_pursuit.c, the fastest, while the code is signed and well conditioned;
 *   2. pursuit_core.c, in any mode, while float32 can be trusted;
 *   3. precise_pursuit.c, in double.
 * No hand-over depends on k, so the code for k + 1 atoms continues the code for k. */
#include "coding/pursuit.h"

#include "coding/precise_pursuit.h"
#include "coding/pursuit_core.h"
#include "coding/rounds.h"

enum { MOST_STEPWISE_ATOMS = 256 };

/* Long codes have large inverses, so fewer of them share the rounds. */
enum { MOST_INVERSE_BYTES = 128 << 20 };

typedef struct {
    const ac_coding_settings *settings;
    const ac_stepwise_rule *stepwise; /* NULL for omp and ormp */
    ac_arena *arena;
    size_t capacity;
    bool by_gain;
    ac_orthogonal_pursuit *kernel; /* may be NULL */
    ac_pursuit on_gram;
    ac_pursuit *in_rounds; /* for `slots` samples at once; made when first needed */
    size_t slots;
    ac_rounds rounds;
    ac_precise_pursuit *precise; /* made when a sample first needs it */
} pursuit_solver;

static void *new_solver(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms,
                        bool by_gain, const ac_stepwise_rule *stepwise) {
    size_t capacity = ac_min(stepwise ? MOST_STEPWISE_ATOMS : settings->k,
                             ac_min(atoms->units.rows, atoms->units.cols));
    pursuit_solver solver = {settings, stepwise, arena, capacity, .by_gain = by_gain};
    if (atoms->gram.rows) {
        solver.on_gram =
            ac_pursuit_new(arena, atoms, capacity, true, by_gain, settings->nonnegative);
        if (!settings->nonnegative && !stepwise)
            solver.kernel = ac_orthogonal_pursuit_new(arena, atoms, capacity, by_gain);
    }
    return ac_arena_copy(arena, &solver, sizeof solver);
}

static bool prepare_rounds(pursuit_solver *solver, const ac_atoms *atoms, ac_error *error) {
    ac_arena *arena = solver->arena;
    if (solver->in_rounds)
        return ac_arena_check(arena, error);
    size_t affordable = MOST_INVERSE_BYTES / (solver->capacity * solver->capacity * sizeof(double));
    solver->slots = ac_min(atoms->gram.rows ? AC_VIEW_ROWS : AC_BLOCK_ROWS, ac_max(affordable, 1));
    solver->rounds = ac_rounds_new(arena, atoms, solver->slots);
    solver->in_rounds = AC_NEW(arena, ac_pursuit, solver->slots);
    for (size_t i = 0; solver->in_rounds && i < solver->slots; i++)
        solver->in_rounds[i] = ac_pursuit_new(arena, atoms, solver->capacity, false,
                                              solver->by_gain, solver->settings->nonnegative);
    return ac_arena_check(arena, error);
}

static void pose(const pursuit_solver *solver, ac_pursuit *problem, const ac_code_block *block,
                 size_t row) {
    const ac_atoms *atoms = ac_block_atoms(block, row);
    ac_pursuit_pose(problem, atoms, block->lengths[row], ac_row(block->correlations, row),
                    ac_allowed_residual(solver->settings, atoms), solver->stepwise);
}

/* `weights` are for the sample at length 1, and are rescaled in place. */
static bool add_code(ac_code_block *block, size_t row, size_t count, const uint32_t *atoms,
                     double *weights, ac_error *error) {
    for (size_t i = 0; i < count; i++)
        weights[i] *= block->lengths[row];
    return ac_block_add_code(block, (ac_unit_code){count, atoms, weights, true}, error);
}

static bool finish_in_double(pursuit_solver *solver, ac_pursuit *problem, const uint32_t *proposals,
                             size_t proposal_count, ac_code_block *block, size_t row,
                             ac_error *error) {
    if (!solver->precise)
        solver->precise = ac_precise_pursuit_new(solver->arena, block->atoms, solver->capacity);
    if (!solver->precise)
        return ac_fail_memory(error);
    ac_unit_code code = ac_pursue_precisely(solver->precise, problem, ac_row(block->samples, row),
                                            proposals, proposal_count);
    return ac_block_add_code(block, code, error);
}

static bool finish(pursuit_solver *solver, ac_pursuit *problem, ac_code_block *block, size_t row,
                   ac_error *error) {
    ac_active_set *code = &problem->code;
    if (problem->is_cut_short) {
        uint32_t refused = (uint32_t)problem->refused;
        return finish_in_double(solver, problem, &refused, problem->refused != SIZE_MAX, block, row,
                                error);
    }
    if (solver->stepwise)
        ac_stepwise_drop(&problem->stepwise, code, problem->unexplained, problem->positive != NULL);
    return add_code(block, row, code->count, code->atoms, code->weights, error);
}

static bool solve_on_gram(pursuit_solver *solver, ac_code_block *block, size_t row,
                          ac_error *error) {
    ac_pursuit *problem = &solver->on_gram;
    pose(solver, problem, block, row);
    ac_first_steps first = {.is_trusted = true};
    if (solver->kernel)
        first = ac_pursue_orthogonally(solver->kernel, problem->atoms, problem->update.correlations,
                                       problem->sample_length, problem->enough);
    if (!first.is_trusted)
        return finish_in_double(solver, problem, first.atoms, first.count, block, row, error);
    if (first.is_done)
        return add_code(block, row, first.count, first.atoms, first.weights, error);
    ac_pursue_on_gram(problem, &first);
    return finish(solver, problem, block, row, error);
}

static bool take_round(void *context, const ac_code_block *block, size_t row, size_t round,
                       float *products, float *vector) {
    (void)block;
    return ac_pursuit_take_round(&((pursuit_solver *)context)->in_rounds[row], round, products,
                                 vector);
}

/* Samples without a Gram matrix run their rounds first. Then all are finished in their order. */
static bool solve_part(pursuit_solver *solver, ac_code_block *block, ac_error *error) {
    size_t rows[AC_BLOCK_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < block->samples.rows; row++) {
        if (ac_has_gram(ac_block_atoms(block, row)))
            continue;
        pose(solver, &solver->in_rounds[row], block, row);
        rows[count++] = row;
    }
    ac_run_rounds(&solver->rounds, block, rows, count, take_round, solver);
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!(ac_has_gram(ac_block_atoms(block, row))
                  ? solve_on_gram(solver, block, row, error)
                  : finish(solver, &solver->in_rounds[row], block, row, error)))
            return false;
    return true;
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    pursuit_solver *solver = context;
    ac_block_correlate(block);
    bool needs_rounds = false;
    for (size_t row = 0; row < block->samples.rows; row++)
        needs_rounds |= !ac_has_gram(ac_block_atoms(block, row));
    if (needs_rounds && !prepare_rounds(solver, block->atoms, error))
        return false;
    size_t count = needs_rounds ? solver->slots : block->samples.rows;
    for (size_t row = 0; row < block->samples.rows; row += count) {
        ac_code_block part = ac_block_part(block, row, count);
        if (!solve_part(solver, &part, error))
            return false;
    }
    return true;
}

static void *new_omp(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms) {
    return new_solver(arena, settings, atoms, false, NULL);
}

static void *new_ormp(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms) {
    return new_solver(arena, settings, atoms, true, NULL);
}

void *ac_stepwise_pursuit_new(ac_arena *arena, const ac_coding_settings *settings,
                              const ac_atoms *atoms, const ac_stepwise_rule *rule) {
    return new_solver(arena, settings, atoms, true, rule);
}

const ac_coding_method ac_omp_method = {
    .name = "omp", .uses_k = true, .new_solver = new_omp, .solve = solve};
const ac_coding_method ac_ormp_method = {
    .name = "ormp", .uses_k = true, .new_solver = new_ormp, .solve = solve};
