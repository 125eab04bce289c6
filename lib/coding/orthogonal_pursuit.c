/* Let v_1, v_2... be the chosen atoms, made orthonormal in their order, and q_t the products of v_t
 * with all atoms. With c and d as in pursuit_core.c, taking atom i in step t is
 *     q_t = (G_i - sum_{s<t} q_s[i] q_s) / sqrt(d_i),    b_t = c_i / sqrt(d_i),
 *     c -= b_t q_t,    d -= q_t^2.
 * The factors of a pass are thus read off, where pursuit_core.c must solve for them while the next
 * pass waits. The entries q_s[i] are the Cholesky factor L of the code's Gram matrix, and one solve
 * of L' w = b gives the weights at the end. */
#include "coding/orthogonal_pursuit.h"

#include "coding/gram_pass.h"
#include "coding/orthogonal_pass.h"
#include "linalg/cpu.h"

#include <math.h>

/* Rows of q get an extra cache line, since a power-of-two stride would cause conflict misses. */
enum { MOST_ATOMS = 32, LINE = 16 };

/* Below either of these, float32 is too coarse for the factor or for the choice. */
#define LEAST_REMAINDER 1e-2F
#define LEAST_CORRELATION 1e-3F

/* Many steps within those limits can still be ill conditioned together. The weights then grow, so
 * their squared length has a limit too. */
#define MOST_SQUARED_WEIGHTS 25

/* More than the rounding in the squared residual, given the limits above. */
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
    ac_orthogonal_state state = {
        .size = atoms->padded,
        .by_gain = by_gain,
        .products = ac_matrix_new(arena, ac_min(capacity, MOST_ATOMS), atoms->padded + LINE),
        .correlations = AC_NEW(arena, float, atoms->padded),
        .remainders = AC_NEW(arena, float, atoms->padded)};
    ac_orthogonal_pursuit solver = {capacity, .state = state};
    return ac_arena_copy(arena, &solver, sizeof solver);
}

/* Returns the weights' squared length. */
static double solve_for_weights(ac_orthogonal_pursuit *solver, size_t count) {
    double *weights = solver->weights;
    double square = 0;
    for (size_t i = 0; i < count; i++)
        weights[i] = solver->falls[i];
    for (size_t i = count; i-- > 0;) {
        double weight = weights[i] *= solver->factor[i][i];
        square += weight * weight;
        for (size_t s = 0; s < i; s++)
            weights[s] -= weight * solver->factor[i][s];
    }
    return square;
}

/* Returns the number of steps taken. */
static size_t pursue(ac_orthogonal_pursuit *solver, const ac_atoms *atoms, size_t atom,
                     double enough, bool *is_done) {
    const ac_orthogonal_state *state = &solver->state;
    double unexplained = 1;
    size_t step = 0;
    for (; step < MOST_ATOMS; step++) {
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
        unexplained -= (double)fall * fall;
        if (fabs(unexplained - enough) <= RESIDUAL_ROUNDING)
            break;
        *is_done = step + 1 == solver->capacity || unexplained < enough;
        if (*is_done)
            return step + 1;
        /* The pass leaves only rounding in this atom's c, so its d must not be left near 0 too. */
        state->remainders[atom] = 2;
        const float *gram_row = ac_row(atoms->gram, atom);
        ac_fetch_row(gram_row, state->size * sizeof *gram_row);
        atom = ac_orthogonal_pass(state,
                                  &(ac_orthogonal_step){step, gram_row, factors, inverse, fall});
    }
    return step;
}

ac_first_steps ac_pursue_orthogonally(ac_orthogonal_pursuit *solver, const ac_atoms *atoms,
                                      const float *correlations, double sample_length,
                                      double enough) {
    const ac_orthogonal_state *state = &solver->state;
    ac_first_steps steps = {0,
                            solver->atoms,
                            solver->weights,
                            solver->falls,
                            state->correlations,
                            .remainders = state->remainders};
    /* 1 / length must fit a float. */
    if (sample_length > 1e-30 && enough < 1 - RESIDUAL_ROUNDING) {
        size_t atom =
            ac_orthogonal_start(state, correlations, (float)(1 / sample_length), atoms->limits);
        steps.count = pursue(solver, atoms, atom, enough, &steps.is_done);
    }
    steps.is_trusted = solve_for_weights(solver, steps.count) <= MOST_SQUARED_WEIGHTS;
    return steps;
}
