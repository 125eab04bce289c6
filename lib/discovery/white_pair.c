#include "discovery/white_pair.h"

#include "linalg/vector.h"

#include <string.h>

bool ac_white_pair_init(ac_white_pair *pair, const ac_white_fit *fit, ac_error *error) {
    pair->fit = fit;
    pair->atoms = fit->atoms;
    pair->atoms.data = ac_arena_copy(&pair->arena, fit->atoms.data, ac_matrix_bytes(fit->atoms));
    pair->residuals = ac_matrix_new(&pair->arena, AC_PAIR_USERS, fit->atoms.cols);
    pair->together = AC_NEW(&pair->arena, uint32_t, fit->atoms.rows);
    return ac_arena_check(&pair->arena, error);
}

void ac_white_pair_free(ac_white_pair *pair) {
    ac_arena_free(&pair->arena);
}

void ac_white_pair_set_atom(ac_white_pair *pair, size_t atom) {
    const ac_white_fit *fit = pair->fit;
    pair->atom = atom;
    pair->users = ac_csr_row(&fit->users, atom);
    pair->count = ac_min(pair->users.count, AC_PAIR_USERS);
    pair->has_residuals = false;
    memset(pair->together, 0, pair->atoms.rows * sizeof *pair->together);
    for (size_t i = 0; i < pair->count; i++) {
        ac_sparse_row code = ac_csr_row(&fit->codes, pair->users.columns[i]);
        for (size_t k = 0; k < code.count; k++)
            pair->together[code.columns[k]] += code.columns[k] != atom;
    }
}

static void find_residuals(ac_white_pair *pair) {
    ac_white_fit coded = *pair->fit;
    coded.atoms = pair->atoms;
    for (size_t i = 0; i < pair->count; i++) {
        size_t sample = pair->users.columns[i];
        ac_white_residual(&coded, sample, ac_csr_row(&coded.codes, sample),
                          ac_row(pair->residuals, i));
        pair->deviations[i] = (float)sqrt(ac_white_own_variance(&coded, sample));
    }
    pair->has_residuals = true;
}

/* Where a code lacks the partner, the weights of both atoms are fitted again with it. An exact zero
 * would favour the present mixture over one whose zeros are noisy. */
void ac_white_pair_set_partner(ac_white_pair *pair, size_t partner) {
    if (!pair->has_residuals)
        find_residuals(pair);
    const float *direction = ac_row(pair->atoms, partner);
    size_t cols = pair->atoms.cols;
    float cosine = ac_dot(ac_row(pair->atoms, pair->atom), direction, cols);
    pair->remainder = fmaxf(1 - cosine * cosine, 1e-3F);
    for (size_t i = 0; i < pair->count; i++) {
        float weight =
            ac_sparse_row_at(ac_csr_row(&pair->fit->codes, pair->users.columns[i]), partner);
        float missed =
            weight == 0 ? ac_dot(ac_row(pair->residuals, i), direction, cols) / pair->remainder : 0;
        pair->partner[i] = (weight + missed) / pair->deviations[i];
        pair->own[i] = (pair->users.values[i] - cosine * missed) / pair->deviations[i];
    }
}

float ac_white_pair_slope(const ac_white_pair *pair) {
    double own_sum = 0;
    double partner_sum = 0;
    double squares = 0;
    double products = 0;
    for (size_t i = 0; i < pair->count; i++) {
        double own = pair->own[i] * pair->deviations[i];
        double partner = pair->partner[i] * pair->deviations[i];
        own_sum += own;
        partner_sum += partner;
        squares += own * own;
        products += own * partner;
    }
    double variance = squares - own_sum * own_sum / (double)pair->count;
    double covariance = products - own_sum * partner_sum / (double)pair->count;
    return variance > 1e-2 * squares ? (float)(covariance / variance) : 0;
}
