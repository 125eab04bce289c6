/* An atom's worth is what its users would lose if they were coded again without it, less its own
 * cost. That test misses two near-copies that share one true atom's users, since each is off to one
 * side. So each atom and its nearest neighbour are also tried as one atom, at their mean. */
#include "discovery/white_prune.h"

#include "coding/stepwise_rule.h"
#include "diversity/neighbours.h"
#include "linalg/vector.h"

#include <string.h>

/* Most atoms are plainly worth keeping after a few users. The others are judged on more. */
enum { FIRST_USERS = 8, MOST_USERS = 96 };
#define CLEAR_MARGIN 3.0

#define LEAST_MERGED_COSINE 0.7

typedef struct {
    ac_white_fit *fit;
    float *is_kept;
    float *inherited; /* by each atom, in the last trial: the share of users that took it up */
    ac_matrix users;
    ac_csr codes;
    float *residual, *mean;
    ac_arena arena;
} trial;

static void free_trial(trial *state) {
    ac_csr_free(&state->codes);
    ac_arena_free(&state->arena);
}

static bool make_trial(trial *state, ac_white_fit *fit, float *is_kept, ac_error *error) {
    size_t cols = fit->atoms.cols;
    state->fit = fit;
    state->is_kept = is_kept ? is_kept : AC_NEW(&state->arena, float, fit->atoms.rows);
    state->inherited = AC_NEW(&state->arena, float, fit->atoms.rows);
    state->users = ac_matrix_new(&state->arena, MOST_USERS, cols);
    state->residual = AC_NEW(&state->arena, float, cols);
    state->mean = AC_NEW(&state->arena, float, cols);
    for (size_t j = 0; state->is_kept && j < fit->atoms.rows; j++)
        state->is_kept[j] = 1;
    return ac_arena_check(&state->arena, error);
}

static double code_cost(const ac_white_fit *fit, ac_sparse_row code, double squared_error) {
    double cost = ac_white_residual_cost(fit, squared_error);
    for (size_t i = 0; i < code.count; i++)
        cost += ac_atom_price(fit->shares[code.columns[i]]);
    return cost;
}

/* Estimates the users' loss from up to `limit` of them. The one that loses most is left out, so
 * that an outlier does not earn an atom of its own. */
static bool measure_loss(trial *state, size_t atom, size_t limit, double *loss, ac_error *error) {
    ac_white_fit *fit = state->fit;
    ac_sparse_row users = ac_csr_row(&fit->users, atom);
    size_t count = ac_min(limit, users.count);
    memset(state->inherited, 0, fit->atoms.rows * sizeof *state->inherited);
    *loss = 0;
    if (users.count < AC_LEAST_USES)
        return true;
    for (size_t i = 0; i < count; i++)
        memcpy(ac_row(state->users, i), ac_row(fit->samples, users.columns[i]),
               fit->samples.cols * sizeof(float));
    state->is_kept[atom] = 0;
    ac_csr_clear(&state->codes);
    bool ok = ac_coder_set_candidates(fit->coder, (ac_matrix){state->is_kept, 1, fit->atoms.rows},
                                      error) &&
              ac_coder_encode(fit->coder, 0, ac_row_range(state->users, 0, count), 0, &state->codes,
                              error);
    state->is_kept[atom] = 1;
    double largest = -INFINITY;
    for (size_t i = 0; ok && i < count; i++) {
        size_t sample = users.columns[i];
        ac_sparse_row before = ac_csr_row(&fit->codes, sample);
        ac_sparse_row after = ac_csr_row(&state->codes, i);
        double own = code_cost(fit, after, ac_white_residual(fit, sample, after, state->residual)) -
                     code_cost(fit, before, fit->errors[sample]);
        *loss += own;
        largest = fmax(largest, own);
        for (size_t k = 0; k < after.count; k++)
            if (ac_sparse_row_at(before, after.columns[k]) == 0)
                state->inherited[after.columns[k]] += 1 / (float)count;
    }
    *loss = (*loss - largest) * (double)(users.count - 1) / (double)(count - 1);
    return ok;
}

static bool measure_worth(trial *state, size_t atom, double *worth, ac_error *error) {
    size_t uses = ac_csr_row(&state->fit->users, atom).count;
    double cost = ac_white_atom_cost(state->fit, (double)uses);
    double loss;
    if (!measure_loss(state, atom, FIRST_USERS, &loss, error) ||
        (loss < CLEAR_MARGIN * cost && uses > FIRST_USERS &&
         !measure_loss(state, atom, MOST_USERS, &loss, error)))
        return false;
    *worth = loss - cost;
    return true;
}

/* The rise in the cost of one atom's users if the pair became `mean`. A sample that uses both is
 * counted with the first. */
static double merging_loss(trial *state, size_t atom, size_t other, bool is_first, double price) {
    const ac_white_fit *fit = state->fit;
    size_t cols = fit->atoms.cols;
    ac_sparse_row users = ac_csr_row(&fit->users, atom);
    size_t count = ac_min(users.count, MOST_USERS);
    double loss = 0;
    for (size_t i = 0; i < count; i++) {
        size_t sample = users.columns[i];
        ac_sparse_row code = ac_csr_row(&fit->codes, sample);
        float other_weight = ac_sparse_row_at(code, other);
        if (other_weight != 0 && !is_first)
            continue;
        float *rest = state->residual;
        ac_white_residual(fit, sample, code, rest);
        ac_add_scaled(rest, users.values[i], ac_row(fit->atoms, atom), cols);
        ac_add_scaled(rest, other_weight, ac_row(fit->atoms, other), cols);
        ac_add_scaled(rest, -ac_dot(rest, state->mean, cols), state->mean, cols);
        loss += ac_white_residual_cost(fit, ac_dot(rest, rest, cols)) -
                ac_white_residual_cost(fit, fit->errors[sample]) + price -
                ac_atom_price(fit->shares[atom]) -
                (other_weight != 0 ? ac_atom_price(fit->shares[other]) : 0);
    }
    return count ? loss * (double)users.count / (double)count : 0;
}

/* Leaves the merged atom in `mean`. */
static bool merging_pays(trial *state, size_t first, size_t second) {
    const ac_white_fit *fit = state->fit;
    size_t cols = fit->atoms.cols;
    ac_sparse_row users[] = {ac_csr_row(&fit->users, first), ac_csr_row(&fit->users, second)};
    const float *atoms[] = {ac_row(fit->atoms, first), ac_row(fit->atoms, second)};
    float sign = ac_dot(atoms[0], atoms[1], cols) < 0 ? -1 : 1;
    if (sign < 0 && fit->task->coding.nonnegative)
        return false;
    memset(state->mean, 0, cols * sizeof *state->mean);
    for (size_t i = 0; i < 2; i++)
        ac_add_scaled(state->mean,
                      (i ? sign : 1) * ac_dot(users[i].values, users[i].values, users[i].count),
                      atoms[i], cols);
    double uses = (double)(users[0].count + users[1].count);
    double price = ac_white_price(fit, uses);
    return ac_unit(state->mean, state->mean, cols) > 0 &&
           merging_loss(state, first, second, true, price) +
                   merging_loss(state, second, first, false, price) <
               ac_white_atom_cost(fit, (double)users[0].count) +
                   ac_white_atom_cost(fit, (double)users[1].count) - ac_white_atom_cost(fit, uses);
}

/* An atom that takes over another's users is worth more than its present codes show, so it is safe
 * until the next round. */
static bool drop_useless(trial *state, bool *is_safe, ac_error *error) {
    ac_white_fit *fit = state->fit;
    for (size_t j = fit->atoms.rows; j-- > 0;) {
        double worth;
        if (is_safe[j])
            continue;
        if (!measure_worth(state, j, &worth, error))
            return false;
        if (worth > 0)
            continue;
        state->is_kept[j] = 0;
        fit->moves.pruned++;
        for (size_t k = 0; k < fit->atoms.rows; k++)
            is_safe[k] |= state->inherited[k] > 0.3F;
    }
    return true;
}

bool ac_white_prune(ac_white_fit *fit, float *is_kept, ac_error *error) {
    AC_SCOPED(free_trial) trial state = {0};
    size_t count = fit->atoms.rows;
    bool *is_safe = AC_NEW(&state.arena, bool, count);
    size_t *nearest = AC_NEW(&state.arena, size_t, count);
    float *cosines = AC_NEW(&state.arena, float, count);
    if (!make_trial(&state, fit, is_kept, error) || !drop_useless(&state, is_safe, error) ||
        !ac_nearest_neighbours(fit->atoms, nearest, cosines, error))
        return false;
    for (size_t j = 0; j < count; j++) {
        size_t k = nearest[j];
        if (cosines[j] < LEAST_MERGED_COSINE || is_safe[j] || is_safe[k] || is_kept[j] == 0 ||
            is_kept[k] == 0 || !merging_pays(&state, j, k))
            continue;
        memcpy(ac_row(fit->atoms, j), state.mean, fit->atoms.cols * sizeof *state.mean);
        fit->shares[j] += fit->shares[k];
        is_safe[j] = true;
        is_kept[k] = 0;
        fit->moves.merged++;
    }
    return true;
}

bool ac_white_measure_worth(ac_white_fit *fit, double *worth, ac_error *error) {
    AC_SCOPED(free_trial) trial state = {0};
    bool ok = make_trial(&state, fit, NULL, error);
    for (size_t j = 0; ok && j < fit->atoms.rows; j++)
        ok = measure_worth(&state, j, &worth[j], error);
    return ok;
}
