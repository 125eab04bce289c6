/* The problem is to minimize |x - sum_j w_j u_j| over codes of at most k unit atoms. Each step adds
 * one atom and refits all weights by least squares.
 *
 * For every atom j it keeps c_j, the correlation with the residual, and d_j, the squared distance
 * from the span of the chosen atoms. `omp` (Pati, Rezaiifar and Krishnaprasad 1993) takes the
 * largest |c_j|. `ormp` (Cotter, Adler, Rao and Kreutz-Delgado 1999) takes the largest c_j^2 / d_j,
 * which is the fall in the squared residual. If v is what that span leaves of the new atom i, the
 * update is
 *     c_j -= (c_i / d_i) (u_j . v),    d_j -= (u_j . v)^2 / d_i.
 * With coding.error, it also stops once those falls have brought the residual low enough.
 *
 * A non-negative code takes only atoms with c_j > 0, and its refit is that of Lawson and Hanson's
 * NNLS (Nguyen, Idier, Soussen and Djermoune 2019). While a least squares weight is not positive,
 * the last positive weights move towards those, and the atom that reaches zero first leaves. Its
 * leaving is the update above in reverse. */
#include "coding/pursuit.h"

#include "coding/orthogonal_pursuit.h"
#include "coding/pursuit_pass.h"
#include "coding/rounds.h"
#include "linalg/vector.h"

#include <math.h>

/* Correlations below this share of the sample's length plus the code's L1 norm are rounding. */
#define ROUNDING 5e-7

enum { MOST_STEPWISE_ATOMS = 256 };

/* One sample's pursuit, scaled to length 1 so that squares neither overflow nor vanish. Arrays over
 * atoms are padded as gram_pass.h says. */
typedef struct {
    const ac_atoms *atoms;
    double sample_length;
    double enough;      /* the squared residual that needs no more atoms; 0 if there is none */
    double unexplained; /* the squared residual */
    double size;        /* 1 plus the code's L1 norm */
    ac_active_set code;
    double *positive; /* for a non-negative code: weights on the way to those of `code` */
    size_t entries_left;
    ac_stepwise_rule stepwise;

    /* The atom that came or went last. Its v is itself less the first `others` atoms of the code,
     * each times its entry in `factors`. */
    size_t changed, others;
    ac_pursuit_step update; /* what that does to c and d */
} pursuit;

/* Returns the pass for the first choice, which has nothing to apply. */
AC_INLINE ac_gram_pass start(pursuit *problem) {
    ac_pursuit_step *update = &problem->update;
    float *restrict correlations = update->correlations;
    float *restrict remainders = update->remainders;
    const float *limits = problem->atoms->limits;
    double scale = 1 / problem->sample_length;
    for (size_t j = 0; j < problem->atoms->padded; j++) {
        correlations[j] = (float)(correlations[j] * scale);
        remainders[j] = limits[j] < AC_BLOCKED ? 1 : 0;
    }
    update->step = 0;
    update->inverse_remainder = 0;
    update->noise = (float)ROUNDING;
    return (ac_gram_pass){.base = remainders, .size = problem->atoms->padded};
}

/* Projects an atom on the code's span, and returns its squared distance from that. */
AC_INLINE double project(pursuit *problem, size_t atom) {
    ac_active_set *code = &problem->code;
    ac_matrix units = problem->atoms->units;
    for (size_t i = 0; i < code->count; i++)
        code->overlaps[i] = code->gram_rows ? code->gram_rows[i][atom]
                                            : ac_dot(ac_row(units, code->atoms[i]),
                                                     ac_row(units, atom), units.cols);
    double remainder = 1 - ac_active_project(code);
    return remainder > AC_MIN_REMAINDER ? remainder : AC_MIN_REMAINDER;
}

/* Adds `step` times v to the fit. The remainder is negative for an atom that leaves. */
AC_INLINE void move(pursuit *problem, size_t atom, double step, double remainder) {
    ac_active_set *code = &problem->code;
    double size = 1 + fabs(step);
    for (size_t i = 0; i < code->count; i++) {
        code->weights[i] -= step * code->projection[i];
        code->factors[i] = (float)code->projection[i];
        size += fabs(code->weights[i]);
    }
    problem->size = size;
    problem->unexplained -= step * step * remainder;
    problem->changed = atom;
    problem->others = code->count;
    problem->update.remainders[atom] = 0;
    problem->update.step = (float)step;
    problem->update.inverse_remainder = (float)(1 / remainder);
    problem->update.noise = (float)(ROUNDING * size);
}

AC_INLINE void take(pursuit *problem, size_t atom) {
    ac_active_set *code = &problem->code;
    if (problem->positive) {
        memcpy(problem->positive, code->weights, code->count * sizeof *code->weights);
        problem->positive[code->count] = 0;
    }
    if (code->gram_rows) {
        const ac_atoms *atoms = problem->atoms;
        code->gram_rows[code->count] = ac_gram_row(atoms->gram, atoms->mask, atom);
        ac_fetch_row(code->gram_rows[code->count], atoms->padded * sizeof(float));
    }
    double remainder = project(problem, atom);
    double step = problem->update.correlations[atom] / remainder;
    move(problem, atom, step, remainder);
    ac_active_add(code, atom, step, remainder);
    problem->entries_left--;
    if (problem->stepwise.prices &&
        !ac_stepwise_note_entry(&problem->stepwise, atom, problem->unexplained))
        problem->entries_left = 0;
}

AC_INLINE bool has_wrong_sign(const pursuit *problem) {
    bool found = false;
    for (size_t i = 0; problem->positive && i < problem->code.count; i++)
        found |= !(problem->code.weights[i] > 0);
    return found;
}

/* Of the atoms with a wrong sign, the one that reaches zero first leaves. */
AC_INLINE void drop(pursuit *problem) {
    ac_active_set *code = &problem->code;
    double *positive = problem->positive;
    double least_share = INFINITY;
    size_t leaving = 0;
    for (size_t i = 0; i < code->count; i++) {
        double share = positive[i] > 0 ? positive[i] / (positive[i] - code->weights[i]) : 0;
        if (!(code->weights[i] > 0) && !(share >= least_share)) {
            least_share = share;
            leaving = i;
        }
    }
    for (size_t i = 0; i < code->count; i++)
        positive[i] += least_share * (code->weights[i] - positive[i]);

    size_t atom = code->atoms[leaving];
    double weight = code->weights[leaving];
    ac_active_remove(code, leaving);
    positive[leaving] = positive[code->count];
    move(problem, atom, -weight, -project(problem, atom));
}

AC_INLINE bool is_done(const pursuit *problem) {
    if (has_wrong_sign(problem))
        return false;
    /* What is left is a difference of rounded numbers, so it is taken at its largest. */
    double left =
        (problem->unexplained > 0 ? problem->unexplained : 0) + 4 * ROUNDING * problem->size;
    return problem->code.count == problem->code.capacity || problem->entries_left == 0 ||
           left <= problem->enough;
}

/* Applies the last change, whose u_j . v the pass gives, and makes the next. Returns whether the
 * pursuit goes on. */
AC_INLINE bool advance(pursuit *problem, const ac_gram_pass *pass) {
    size_t atom = ac_pass_choose(pass, &problem->update);
    if (has_wrong_sign(problem))
        drop(problem);
    else if (atom != SIZE_MAX)
        take(problem, atom);
    else
        return false;
    return !is_done(problem);
}

AC_INLINE void pursue_on_gram_body(pursuit *problem) {
    const ac_atoms *atoms = problem->atoms;
    ac_gram_pass pass = start(problem);
    while (advance(problem, &pass))
        pass = (ac_gram_pass){ac_gram_row(atoms->gram, atoms->mask, problem->changed),
                              problem->code.gram_rows, problem->code.factors, problem->others,
                              atoms->padded};
}
AC_VECTORIZED(pursue_on_gram, (pursuit * problem), (problem))

typedef struct {
    const ac_coding_settings *settings;
    pursuit *samples; /* one with a Gram matrix, else one for each sample of a block */
    ac_rounds rounds;
    ac_orthogonal_pursuit *shortcut;  /* may be NULL */
    const ac_stepwise_rule *stepwise; /* NULL for omp and ormp */
} pursuit_solver;

static void *new_solver(ac_arena *arena, const ac_coding_settings *settings, const ac_atoms *atoms,
                        bool by_gain, const ac_stepwise_rule *stepwise) {
    bool has_gram = atoms->gram.rows > 0;
    size_t count = has_gram ? 1 : AC_BLOCK_ROWS;
    size_t capacity = ac_min(stepwise ? MOST_STEPWISE_ATOMS : settings->k,
                             ac_min(atoms->units.rows, atoms->units.cols));
    pursuit_solver solver = {settings, .samples = AC_NEW(arena, pursuit, count),
                             .stepwise = stepwise};
    if (!has_gram)
        solver.rounds = ac_rounds_new(arena, atoms);
    if (!settings->nonnegative && !stepwise)
        solver.shortcut = ac_orthogonal_pursuit_new(arena, atoms, capacity, by_gain);

    for (size_t i = 0; solver.samples && i < count; i++)
        solver.samples[i] =
            (pursuit){.code = ac_active_set_new(arena, capacity, has_gram),
                      .positive = settings->nonnegative ? AC_NEW(arena, double, capacity) : NULL,
                      .update = {.remainders = AC_NEW(arena, float, atoms->padded),

                                 .by_gain = by_gain,
                                 .one_sided = settings->nonnegative}};
    return ac_arena_copy(arena, &solver, sizeof solver);
}

/* One step without a Gram matrix, which leaves v in `rest`. */
static bool take_round(void *context, const ac_code_block *block, size_t row, size_t round,
                       float *products, float *rest) {
    pursuit *problem = &((pursuit_solver *)context)->samples[row];
    if (round == 0 && is_done(problem))
        return false;
    ac_gram_pass pass =
        round == 0 ? start(problem) : (ac_gram_pass){products, .size = block->atoms->padded};
    if (!advance(problem, &pass))
        return false;
    ac_subtract_atoms(block->atoms, &problem->code, problem->others,
                      ac_row(block->atoms->units, problem->changed), rest);
    return true;
}

/* Leaves the zero code. */
static void pose(const pursuit_solver *solver, pursuit *problem, const ac_code_block *block,
                 size_t row) {
    double length = block->lengths[row];
    problem->atoms = block->atoms;
    problem->sample_length = length;
    problem->enough = ac_allowed_residual(solver->settings, block->atoms) / (length * length);
    problem->unexplained = 1;
    problem->size = 1;
    problem->code.count = 0;
    /* Every entry lowers the residual, so only rounding could make atoms come and go for ever. */
    problem->entries_left = 100 + 10 * problem->code.capacity;
    problem->update.correlations = ac_row(block->correlations, row);
    if (solver->stepwise) {
        problem->stepwise = *solver->stepwise;
        problem->stepwise.variance /= length * length;
        if (!ac_stepwise_begin(&problem->stepwise))
            problem->entries_left = 0;
    }
}

static bool finish(pursuit *problem, ac_code_block *block, ac_error *error) {
    ac_active_set *code = &problem->code;
    if (problem->stepwise.prices)
        ac_stepwise_drop(&problem->stepwise, code, problem->unexplained, problem->positive != NULL);
    for (size_t i = 0; i < code->count; i++)
        code->weights[i] *= problem->sample_length;
    return ac_block_add_code(block, (ac_unit_code){code->count, code->atoms, code->weights, true},
                             error);
}

static bool solve_row_with_gram(pursuit_solver *solver, ac_code_block *block, size_t row,
                                ac_error *error) {
    pursuit *problem = solver->samples;
    pose(solver, problem, block, row);
    if (solver->shortcut) {
        ac_unit_code code = ac_pursue_orthogonally(solver->shortcut, block, row, problem->enough);
        if (code.converged)
            return ac_block_add_code(block, code, error);
    }
    if (problem->sample_length > 0 && !is_done(problem))
        pursue_on_gram(problem);
    return finish(problem, block, error);
}

static bool solve_with_gram(pursuit_solver *solver, ac_code_block *block, ac_error *error) {
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!solve_row_with_gram(solver, block, row, error))
            return false;
    return true;
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    pursuit_solver *solver = context;
    ac_block_correlate(block);
    if (block->atoms->gram.rows)
        return solve_with_gram(solver, block, error);
    for (size_t row = 0; row < block->samples.rows; row++)
        pose(solver, &solver->samples[row], block, row);
    ac_run_rounds(&solver->rounds, block, take_round, solver);
    for (size_t row = 0; row < block->samples.rows; row++)
        if (!finish(&solver->samples[row], block, error))
            return false;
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
