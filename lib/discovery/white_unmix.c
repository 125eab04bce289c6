/* Adding c w_k to atom j turns a sample's weight a_k into a_k - c a_j, and leaves its fit as it is.
 * If atom j has absorbed some of atom k, then a_k / a_j is the same in all samples that truly lack
 * k. So the ratios are tried as c, and the one with the least sum of ln(|a_k - c a_j| + s) over the
 * users of j wins, where s is a sample's deviation. Unlike a count of nonzeros, that sum also
 * rewards weights that only come nearer to zero. */
#include "discovery/white_unmix.h"

#include "linalg/vector.h"

#include <string.h>

enum { MOST_USERS = 160, MOST_RATIOS = 32 };

/* Atom k is a partner of j if it is in this share of j's samples. */
#define PARTNER_SHARE 0.25

/* A change must lower the sum by this, and by a little for each user. */
#define LEAST_FALL 2.0
#define LEAST_FALL_PER_USER 0.02

/* A partner that is in more samples than this has few zeros to find, and a wrong mixture may give
 * it more small weights than the true one. */
#define COMMON_SHARE 0.5F

/* Atoms are tied if k stays in this share of j's samples, whatever their mixture. */
#define TIED_SHARE 0.65

typedef struct {
    ac_white_fit *fit;
    ac_matrix atoms;     /* as they were when the codes were found */
    ac_matrix residuals; /* of the users of j */
    uint32_t *together;  /* how many of those use each atom */
    size_t atom, count;
    ac_sparse_row users;
    float deviations[MOST_USERS];
    float own_weights[MOST_USERS], partner_weights[MOST_USERS]; /* a_j and a_k, in deviations */
    float remainder; /* 1 - cos^2 between the two atoms */
    ac_arena arena;
} unmixing;

static void free_unmixing(unmixing *state) {
    ac_arena_free(&state->arena);
}

static bool make_unmixing(unmixing *state, ac_white_fit *fit, ac_error *error) {
    state->fit = fit;
    state->atoms = fit->atoms;
    state->atoms.data = ac_arena_copy(&state->arena, fit->atoms.data, ac_matrix_bytes(fit->atoms));
    state->residuals = ac_matrix_new(&state->arena, MOST_USERS, fit->atoms.cols);
    state->together = AC_NEW(&state->arena, uint32_t, fit->atoms.rows);
    return ac_arena_check(&state->arena, error);
}

/* Returns the most users that another atom shares with this one. */
static size_t choose_atom(unmixing *state, size_t atom) {
    const ac_white_fit *fit = state->fit;
    state->atom = atom;
    state->users = ac_csr_row(&fit->users, atom);
    state->count = ac_min(state->users.count, MOST_USERS);
    memset(state->together, 0, fit->atoms.rows * sizeof *state->together);
    size_t most = 0;
    for (size_t i = 0; i < state->count; i++) {
        ac_sparse_row code = ac_csr_row(&fit->codes, state->users.columns[i]);
        for (size_t k = 0; k < code.count; k++)
            if (code.columns[k] != atom)
                most = ac_max(most, ++state->together[code.columns[k]]);
    }
    return most;
}

static void find_residuals(unmixing *state) {
    ac_white_fit coded = *state->fit;
    coded.atoms = state->atoms;
    for (size_t i = 0; i < state->count; i++) {
        size_t sample = state->users.columns[i];
        ac_white_residual(&coded, sample, ac_csr_row(&coded.codes, sample),
                          ac_row(state->residuals, i));
        state->deviations[i] = (float)sqrt(ac_white_own_variance(&coded, sample));
    }
}

/* Where a code lacks the partner, the weights of both atoms are fitted again with it. An exact zero
 * would favour the present mixture over one whose zeros are noisy. */
static void choose_partner(unmixing *state, size_t partner) {
    const float *direction = ac_row(state->atoms, partner);
    size_t cols = state->atoms.cols;
    float cosine = ac_dot(ac_row(state->atoms, state->atom), direction, cols);
    state->remainder = fmaxf(1 - cosine * cosine, 1e-3F);
    for (size_t i = 0; i < state->count; i++) {
        float weight =
            ac_sparse_row_at(ac_csr_row(&state->fit->codes, state->users.columns[i]), partner);
        float missed = weight == 0
                           ? ac_dot(ac_row(state->residuals, i), direction, cols) / state->remainder
                           : 0;
        state->partner_weights[i] = (weight + missed) / state->deviations[i];
        state->own_weights[i] = (state->users.values[i] - cosine * missed) / state->deviations[i];
    }
}

static inline float weight_after(const unmixing *state, size_t user, float ratio) {
    return state->partner_weights[user] - ratio * state->own_weights[user];
}

/* A non-negative code cannot have a negative weight, so that costs what losing it would. */
static double log_sum(const unmixing *state, float ratio) {
    enum { FACTORS_IN_A_DOUBLE = 32 };
    bool nonnegative = state->fit->task->coding.nonnegative;
    double sum = 0;
    double product = 1;
    for (size_t i = 0; i < state->count; i++) {
        float weight = weight_after(state, i, ratio);
        product *= 1 + fabsf(weight);
        if (nonnegative && weight < -1)
            sum += log1p(0.25 * (weight + 1) * (weight + 1));
        if (i % FACTORS_IN_A_DOUBLE == FACTORS_IN_A_DOUBLE - 1) {
            sum += log(product);
            product = 1;
        }
    }
    return sum + log(product);
}

/* The ratio of the least sum, or 0 if that is not clearly below the present one. */
static float best_ratio(const unmixing *state) {
    double least = log_sum(state, 0) - LEAST_FALL - LEAST_FALL_PER_USER * (double)state->count;
    float best = 0;
    for (size_t i = 0, tried = 0; i < state->count && tried < MOST_RATIOS; i++) {
        if (fabsf(weight_after(state, i, 0)) < 2 || state->own_weights[i] == 0)
            continue;
        float ratio = state->partner_weights[i] / state->own_weights[i];
        double sum = log_sum(state, ratio);
        tried++;
        if (sum < least) {
            least = sum;
            best = ratio;
        }
    }
    return best;
}

/* Whether some users truly lack the partner after a change by this ratio. Their weights then crowd
 * within `width` deviations of zero, whereas weights that are small by chance are no denser there
 * than a little further out. */
static bool has_true_zeros(const unmixing *state, float ratio, float width) {
    double inner = 0;
    double near = 0;
    double far = 0;
    for (size_t i = 0; i < state->count; i++) {
        float size = fabsf(weight_after(state, i, ratio));
        inner += size < width;
        near += size >= width && size < 2 * width;
        far += size >= 2 * width && size < 4 * width;
    }
    /* The wider band tells the chance level better, unless the noise puts true weights in it. */
    double level = (near + far) / 3;
    return inner - near > 3 * sqrt(inner + near + 1) || inner - level > 5 * sqrt(level + 1);
}

static bool is_partner(const unmixing *state, size_t together, double share) {
    return together >= AC_LEAST_USES && (double)together >= share * (double)state->count;
}

static void normalize(ac_white_fit *fit, size_t atom) {
    ac_unit(ac_row(fit->atoms, atom), ac_row(fit->atoms, atom), fit->atoms.cols);
}

bool ac_white_unmix(ac_white_fit *fit, const float *is_kept, ac_error *error) {
    AC_SCOPED(free_unmixing) unmixing state = {0};
    bool *has_moved = AC_NEW(&state.arena, bool, fit->atoms.rows);
    if (!make_unmixing(&state, fit, error))
        return false;
    for (size_t j = fit->atoms.rows; j-- > 0;) {
        if (is_kept[j] == 0 || !is_partner(&state, choose_atom(&state, j), PARTNER_SHARE))
            continue;
        find_residuals(&state);
        for (size_t k = 0; k < fit->atoms.rows; k++) {
            /* The codes are out of date for a partner that has moved. */
            if (is_kept[k] == 0 || has_moved[k] ||
                !is_partner(&state, state.together[k], PARTNER_SHARE))
                continue;
            choose_partner(&state, k);
            float ratio = best_ratio(&state);
            if (ratio == 0 || (fit->shares[k] > COMMON_SHARE && !has_true_zeros(&state, ratio, 2)))
                continue;
            ac_add_scaled(ac_row(fit->atoms, j), ratio, ac_row(state.atoms, k), fit->atoms.cols);
            has_moved[j] = true;
            fit->moves.unmixed++;
        }
        if (has_moved[j])
            normalize(fit, j);
    }
    return true;
}

/* Whether the partner is in far more of the atom's samples than chance would put it, and no users
 * truly lack it. The wide test covers every weight that the codes dropped. */
static bool is_tied_to(const unmixing *state, size_t partner) {
    double share = state->fit->shares[partner];
    double expected = share * (double)state->count;
    return state->together[partner] > expected + 4 * sqrt(expected * (1 - share)) &&
           !has_true_zeros(state, 0, 4 / sqrtf(state->remainder));
}

/* The slope of the partner's weights over the atom's own, in the samples' units. */
static float regression_slope(const unmixing *state) {
    double own_sum = 0;
    double partner_sum = 0;
    double squares = 0;
    double products = 0;
    for (size_t i = 0; i < state->count; i++) {
        double own = state->own_weights[i] * state->deviations[i];
        double partner = state->partner_weights[i] * state->deviations[i];
        own_sum += own;
        partner_sum += partner;
        squares += own * own;
        products += own * partner;
    }
    double spread = squares - own_sum * own_sum / (double)state->count;
    return spread > 1e-2 * squares
               ? (float)((products - own_sum * partner_sum / (double)state->count) / spread)
               : 0;
}

bool ac_white_settle_ties(ac_white_fit *fit, size_t *tied, ac_error *error) {
    AC_SCOPED(free_unmixing) unmixing state = {0};
    if (!make_unmixing(&state, fit, error))
        return false;
    *tied = 0;
    for (size_t j = 0; j < fit->atoms.rows; j++) {
        if (!is_partner(&state, choose_atom(&state, j), TIED_SHARE))
            continue;
        find_residuals(&state);
        bool is_tied = false;
        for (size_t k = 0; k < fit->atoms.rows; k++) {
            if (!is_partner(&state, state.together[k], TIED_SHARE) ||
                fit->shares[k] <= fit->shares[j])
                continue;
            choose_partner(&state, k);
            if (!is_tied_to(&state, k))
                continue;
            is_tied = true;
            ac_add_scaled(ac_row(fit->atoms, j), regression_slope(&state), ac_row(state.atoms, k),
                          fit->atoms.cols);
        }
        if (is_tied)
            normalize(fit, j);
        *tied += is_tied;
    }
    return true;
}
