/* Let v_1, v_2... be the chosen atoms, made orthonormal in their order, and q_t the products of v_t
 * with all atoms. With c and d as in pursuit.c, taking atom i in step t is
 *     q_t = (G_i - sum_{s<t} q_s[i] q_s) / sqrt(d_i),    b_t = c_i / sqrt(d_i),
 *     c -= b_t q_t,    d -= q_t^2.
 * The factors of a pass are thus read off, where pursuit.c must solve for them while the next pass
 * waits. The entries q_s[i] are the Cholesky factor L of the code's Gram matrix, and one solve of
 * L' w = b gives the weights at the end. */
#include "coding/orthogonal_pursuit.h"

#include "coding/gram_pass.h"
#include "coding/orthogonal_pass.h"
#include "linalg/cpu.h"

#include <math.h>

/* Rows of q are a cache line apart from a power of two, so that they do not evict each other. */
enum { MOST_ATOMS = 32, LINE = 16 };

/* Below either of these, float32 is too coarse for the factor or for the choice. */
#define LEAST_REMAINDER 1e-2F
#define LEAST_CORRELATION 1e-3F

/* More than the rounding in the squared residual, given the two limits above. */
#define RESIDUAL_ROUNDING 1e-4

struct ac_orthogonal_pursuit {
    size_t capacity;
    ac_orthogonal_state state;
    float factor[MOST_ATOMS][MOST_ATOMS]; /* L below its diagonal, and the inverses on it */
    float falls[MOST_ATOMS];              /* b */
    uint32_t atoms[MOST_ATOMS];
    double weights[MOST_ATOMS];
};

ac_orthogonal_pursuit *ac_orthogonal_pursuit_new(ac_arena *arena, const ac_atoms *atoms,
                                                 size_t capacity, bool by_gain) {
    /* A pursuit to an error has no small capacity, but its codes are usually short. */
    bool is_too_long =
        capacity > MOST_ATOMS && capacity < ac_min(atoms->units.rows, atoms->units.cols);
    if (atoms->gram.rows == 0 || is_too_long)
        return NULL;
    ac_orthogonal_state state = {
        .size = atoms->padded,
        .by_gain = by_gain,
        .products = ac_matrix_new(arena, ac_min(capacity, MOST_ATOMS), atoms->padded + LINE),
        .correlations = AC_NEW(arena, float, atoms->padded),
        .remainders = AC_NEW(arena, float, atoms->padded)};
    ac_orthogonal_pursuit solver = {capacity, .state = state};
    return ac_arena_copy(arena, &solver, sizeof solver);
}

static void solve_for_weights(ac_orthogonal_pursuit *solver, size_t count, double length) {
    double *weights = solver->weights;
    for (size_t i = 0; i < count; i++)
        weights[i] = length * solver->falls[i];
    for (size_t i = count; i-- > 0;) {
        double weight = weights[i] *= solver->factor[i][i];
        for (size_t s = 0; s < i; s++)
            weights[s] -= weight * solver->factor[i][s];
    }
}

/* Returns the code's length, or 0 if float32 cannot be trusted with it. */
static size_t pursue(ac_orthogonal_pursuit *solver, const ac_code_block *block, size_t row,
                     double enough) {
    const ac_atoms *atoms = block->atoms;
    const ac_orthogonal_state *state = &solver->state;
    size_t atom = ac_orthogonal_start(state, ac_row(block->correlations, row),
                                      (float)(1 / block->lengths[row]), atoms->limits);
    double unexplained = 1;
    for (size_t step = 0; step < MOST_ATOMS; step++) {
        if (atom == SIZE_MAX || !(state->remainders[atom] > LEAST_REMAINDER) ||
            !(fabsf(state->correlations[atom]) > LEAST_CORRELATION))
            break;
        float *factors = solver->factor[step];
        float inverse = 1 / sqrtf(state->remainders[atom]);
        float fall = state->correlations[atom] * inverse;
        for (size_t i = 0; i < step; i++)
            factors[i] = ac_row(state->products, i)[atom];
        factors[step] = inverse;
        solver->falls[step] = fall;
        solver->atoms[step] = (uint32_t)atom;
        /* The pass leaves rounding in this atom's c, which must not be divided by rounding. */
        state->remainders[atom] = 2;
        unexplained -= (double)fall * fall;
        if (step + 1 == solver->capacity || unexplained < enough - RESIDUAL_ROUNDING)
            return step + 1;
        if (unexplained < enough + RESIDUAL_ROUNDING)
            break;
        const float *gram_row = ac_gram_row(atoms->gram, atoms->mask, atom);
        ac_fetch_row(gram_row, state->size * sizeof *gram_row);
        atom = ac_orthogonal_pass(state,
                                  &(ac_orthogonal_step){step, gram_row, factors, inverse, fall});
    }
    return 0;
}

ac_unit_code ac_pursue_orthogonally(ac_orthogonal_pursuit *solver, const ac_code_block *block,
                                    size_t row, double enough) {
    double length = block->lengths[row];
    size_t count = 0;
    /* The scale of a very short sample would not fit a float. */
    if (length > 1e-30 && enough < 1 - RESIDUAL_ROUNDING)
        count = pursue(solver, block, row, enough);
    solve_for_weights(solver, count, length);
    return (ac_unit_code){count, solver->atoms, solver->weights, count > 0};
}
