/* The largest residuals, each divided by its own deviation, are clustered around lines through the
 * origin. A residual z joins the line v with the largest |z . v| if that is more than noise would
 * often give, and v moves to the weighted sum of its members. A line starts on one residual, which
 * then has no say in it, since it would hold the line to itself. */
#include "discovery/white_grow.h"

#include "linalg/blas.h"
#include "linalg/median.h"
#include "linalg/ranked.h"
#include "linalg/vector.h"

#include <string.h>

enum { ITERATIONS = 5, LEAST_POOL = 1536, POOL_PER_LINE = 24, BLOCK = 256 };

/* In deviations. A member's weight is its excess over this. */
#define MEMBERSHIP 2.0F

/* Fitting improves a proposal much, so it need only pay for this share of an atom. */
#define LEAST_PAYMENT 0.7

typedef struct {
    double gain;
    size_t members;
} line_score;

typedef struct {
    ac_white_fit *fit;
    ac_matrix pool;  /* the residuals z */
    size_t *samples; /* that they belong to */
    ac_matrix lines, sums, products;
    size_t *seeds;      /* each line's first residual */
    size_t *owners;     /* each residual's line */
    float *projections; /* z . v on that line */
} clustering;

static size_t fill_pool(clustering *state) {
    ac_white_fit *fit = state->fit;
    size_t rows = fit->samples.rows;
    memcpy(fit->scratch, fit->errors, rows * sizeof *fit->scratch);
    double least = ac_select(fit->scratch, rows, rows - state->pool.rows);
    size_t count = 0;
    for (size_t i = 0; i < rows && count < state->pool.rows; i++) {
        if (fit->errors[i] < least || fit->errors[i] == 0)
            continue;
        float *residual = ac_row(state->pool, count);
        ac_white_residual(fit, i, ac_csr_row(&fit->codes, i), residual);
        ac_scale(residual, (float)(1 / sqrt(ac_white_own_variance(fit, i))), state->pool.cols);
        state->samples[count++] = i;
    }
    return count;
}

/* Draws seeds without replacement, each with a weight of its residual's excess over the smallest in
 * the pool: the least of the keys exponential / weight win (Efraimidis and Spirakis 2006). */
static void seed_lines(clustering *state, double *keys) {
    ac_white_fit *fit = state->fit;
    size_t count = state->pool.rows;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, fit->errors[state->samples[i]]);
    for (size_t i = 0; i < count; i++)
        fit->scratch[i] = keys[i] = -log1p(-ac_random_uniform(&fit->random)) /
                                    log(1.001 * fit->errors[state->samples[i]] / least);
    double last = ac_select(fit->scratch, count, state->lines.rows - 1);
    for (size_t i = 0, line = 0; line < state->lines.rows; i++) {
        if (keys[i] > last)
            continue;
        state->seeds[line] = i;
        ac_unit(ac_row(state->lines, line++), ac_row(state->pool, i), state->pool.cols);
    }
}

static void assign(clustering *state) {
    ac_matrix lines = state->lines;
    bool one_sided = state->fit->task->coding.nonnegative;
    for (size_t first = 0; first < state->pool.rows; first += BLOCK) {
        ac_matrix block = ac_row_range(state->pool, first, BLOCK);
        ac_matrix products = {state->products.data, block.rows, lines.rows};
        ac_multiply(ac_gemm_of(products, ac_plain(block), ac_transposed(lines), lines.cols));
        for (size_t i = 0; i < block.rows; i++) {
            const float *row = ac_row(products, i);
            size_t owner = 0;
            float best = 0;
            for (size_t line = 0; line < lines.rows; line++) {
                float size = one_sided ? row[line] : fabsf(row[line]);
                if (size > best && state->seeds[line] != first + i) {
                    best = size;
                    owner = line;
                }
            }
            state->owners[first + i] = owner;
            state->projections[first + i] = copysignf(best, row[owner]);
        }
    }
}

static void move_lines(clustering *state) {
    size_t cols = state->pool.cols;
    /* In few dimensions no projection of z is large. */
    float threshold = fminf(MEMBERSHIP, 0.5F * sqrtf((float)cols));
    memset(state->sums.data, 0, ac_matrix_bytes(state->sums));
    for (size_t i = 0; i < state->pool.rows; i++) {
        float excess = fabsf(state->projections[i]) - threshold;
        if (excess > 0)
            ac_add_scaled(ac_row(state->sums, state->owners[i]),
                          copysignf(excess * excess, state->projections[i]), ac_row(state->pool, i),
                          cols);
    }
    for (size_t line = 0; line < state->lines.rows; line++)
        if (ac_norm(ac_row(state->sums, line), cols) > 0)
            ac_unit(ac_row(state->lines, line), ac_row(state->sums, line), cols);
}

/* What the members would gain by using their line, beyond the price of an atom of such use. */
static void score_lines(const clustering *state, line_score *scores) {
    const ac_white_fit *fit = state->fit;
    double usual_price = ac_white_price(fit, (double)fit->samples.rows /
                                                 (double)(fit->atoms.rows + state->lines.rows));
    for (size_t line = 0; line < state->lines.rows; line++)
        scores[line] = (line_score){0};
    for (size_t i = 0; i < state->pool.rows; i++) {
        double before = fit->errors[state->samples[i]];
        double fall = state->projections[i] * state->projections[i] *
                      ac_white_own_variance(fit, state->samples[i]);
        double gain = ac_white_residual_cost(fit, before) -
                      ac_white_residual_cost(fit, fmax(before - fall, 0)) - usual_price;
        scores[state->owners[i]].gain += fmax(gain, 0);
        scores[state->owners[i]].members += gain > 0;
    }
    for (size_t line = 0; line < state->lines.rows; line++)
        scores[line].gain *= scores[line].members >= AC_LEAST_USES;
}

bool ac_white_propose(ac_white_fit *fit, size_t count, ac_arena *arena,
                      ac_white_proposals *proposals, ac_error *error) {
    AC_SCRATCH scratch = {0};
    size_t cols = fit->samples.cols;
    size_t pool = ac_min(fit->samples.rows, ac_max(LEAST_POOL, POOL_PER_LINE * count));
    clustering state = {fit,
                        ac_matrix_new(&scratch, pool, cols),
                        AC_NEW(&scratch, size_t, pool),
                        ac_matrix_new(&scratch, count, cols),
                        ac_matrix_new(&scratch, count, cols),
                        ac_matrix_new(&scratch, BLOCK, count),
                        AC_NEW(&scratch, size_t, count),
                        AC_NEW(&scratch, size_t, pool),
                        AC_NEW(&scratch, float, pool)};
    double *keys = AC_NEW(&scratch, double, pool);
    line_score *scores = AC_NEW(&scratch, line_score, count);
    ac_ranked *order = AC_NEW(&scratch, ac_ranked, count);
    *proposals = (ac_white_proposals){ac_matrix_new(arena, count, cols),
                                      .shares = AC_NEW(arena, double, count)};
    if (!ac_arena_check(&scratch, error) || !ac_arena_check(arena, error))
        return false;
    state.pool.rows = fill_pool(&state);
    proposals->directions.rows = state.lines.rows = count = ac_min(count, state.pool.rows);
    if (count == 0)
        return true;

    seed_lines(&state, keys);
    assign(&state);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        move_lines(&state);
        assign(&state);
    }
    score_lines(&state, scores);
    for (size_t line = 0; line < count; line++)
        order[line] = (ac_ranked){-scores[line].gain, line};
    ac_sort_ranked(order, count);
    for (size_t i = 0; i < count; i++) {
        line_score score = scores[order[i].index];
        memcpy(ac_row(proposals->directions, i), ac_row(state.lines, order[i].index),
               cols * sizeof(float));
        proposals->shares[i] = fmax((double)score.members / (double)state.pool.rows,
                                    1 / (double)(fit->atoms.rows + count));
        proposals->paying +=
            score.gain > LEAST_PAYMENT * ac_white_atom_cost(fit, (double)score.members);
    }
    return true;
}

void ac_white_adopt(ac_white_fit *fit, const ac_white_proposals *proposals, size_t count) {
    for (size_t i = 0; i < ac_min(count, proposals->directions.rows); i++)
        fit->moves.added +=
            ac_white_add_atom(fit, ac_row(proposals->directions, i), proposals->shares[i]);
}
