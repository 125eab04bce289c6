/* A stepwise code minimizes |x - aW|^2 / s^2 plus a price for each atom that it uses. Atoms enter
 * as in ormp while they pay for themselves, and one more is tried, since an atom may pay only
 * together with the next. Then the least useful atom is dropped while it does not pay (Efroymson
 * 1960). With H the inverse of the code's Gram matrix, dropping atom j is
 *     |x - aW|^2 += a_j^2 / H_jj,    a -= (a_j / H_jj) H_j.
 *
 * The price is 2 ln((1 - p) / p), for naming an atom that a share p of the samples uses, plus a
 * constant for its weight. */
#include "coding/stepwise_rule.h"

#include <math.h>

/* The logarithm of a weight's variance over the noise's, for a typical ratio of 55. */
#define WEIGHT_PRICE 4.0

/* The squared residual is a difference of rounded numbers, which is no more exact than this. */
#define LEAST_ERROR 1e-7

double ac_residual_cost(double squared_error, double variance, double robust_cols) {
    double cost = squared_error / variance;
    return robust_cols > 0 && cost > robust_cols ? robust_cols * (1 + log(cost / robust_cols))
                                                 : cost;
}

double ac_atom_price(double share) {
    return WEIGHT_PRICE + (share < 0.5 ? 2 * log((1 - share) / share) : 0);
}

static double cost_of(const ac_stepwise_rule *rule, double squared_error) {
    return ac_residual_cost(squared_error > LEAST_ERROR ? squared_error : LEAST_ERROR,
                            rule->variance, rule->robust_cols);
}

bool ac_stepwise_begin(ac_stepwise_rule *rule) {
    rule->cost = cost_of(rule, 1);
    rule->misses = 0;
    return rule->cost > WEIGHT_PRICE;
}

bool ac_stepwise_note_entry(ac_stepwise_rule *rule, size_t atom, double squared_error) {
    double cost = cost_of(rule, squared_error);
    bool pays = rule->cost - cost > rule->prices[atom];
    rule->cost = cost;
    rule->misses = pays ? 0 : rule->misses + 1;
    /* Among few values, atoms overlap so much that the first choices are often wrong. */
    bool is_unexplained = rule->robust_cols == ac_robust_cols(0) && cost > rule->robust_cols;
    return rule->is_exhaustive || is_unexplained || rule->misses < 2;
}

/* Of the atoms whose dropping lowers the cost, the place of the one that lowers it most, or
 * SIZE_MAX. A negative weight in a non-negative code goes first. */
AC_INLINE size_t least_useful(const ac_stepwise_rule *rule, const ac_active_set *code,
                              double squared_error, bool nonnegative) {
    double cost = cost_of(rule, squared_error);
    bool is_too_long = rule->most_atoms && code->count > rule->most_atoms;
    double best_saving = is_too_long ? -INFINITY : 0;
    size_t worst = SIZE_MAX;
    for (size_t i = 0; i < code->count; i++) {
        double weight = code->weights[i];
        if (nonnegative && !(weight > 0))
            return i;
        double rise = weight * weight / code->inverse[i * code->stride + i];
        double price = rule->prices[code->atoms[i]];
        /* The cost is concave, so its slope at the far end keeps most atoms without a logarithm. */
        if (!is_too_long && rule->robust_cols > 0 && rise > price * rule->variance &&
            rule->robust_cols * rise > price * (squared_error + rise))
            continue;
        double saving = price - (cost_of(rule, squared_error + rise) - cost);
        if (saving > best_saving) {
            best_saving = saving;
            worst = i;
        }
    }
    return worst;
}

AC_INLINE void drop_body(const ac_stepwise_rule *rule, ac_active_set *code, double squared_error,
                         bool nonnegative) {
    for (size_t place;
         (place = least_useful(rule, code, squared_error, nonnegative)) != SIZE_MAX;) {
        const double *column = code->inverse + place * code->stride;
        double step = code->weights[place] / column[place];
        squared_error += step * code->weights[place];
        for (size_t i = 0; i < code->count; i++)
            code->weights[i] -= step * column[i];
        ac_active_remove(code, place);
    }
}
AC_VECTORIZED(drop,
              (const ac_stepwise_rule *rule, ac_active_set *code, double squared_error,
               bool nonnegative),
              (rule, code, squared_error, nonnegative))

void ac_stepwise_drop(const ac_stepwise_rule *rule, ac_active_set *code, double squared_error,
                      bool nonnegative) {
    drop(rule, code, squared_error, nonnegative);
}
