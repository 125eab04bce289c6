/* What makes a pursuit stepwise: when it stops adding atoms, and which it then drops. */
#ifndef AC_CODING_STEPWISE_RULE_H
#define AC_CODING_STEPWISE_RULE_H

#include "coding/active_set.h"

/* The rule for one sample, whose length is scaled to 1 as in pursuit.c. */
typedef struct {
    const float *prices; /* of each atom; NULL if the pursuit is not stepwise */
    double variance;     /* of the noise in one value */
    double robust_cols;  /* the sample's values, if ac_residual_cost() is robust; else 0 */
    bool is_exhaustive;  /* the code grows to the NNLS solution before any atom is dropped */
    size_t most_atoms;   /* that stay after dropping; 0 if there is no limit */
    double cost;         /* of the residual */
    int misses;          /* atoms in a row that did not pay */
} ac_stepwise_rule;

/* Twice the negative log-likelihood of a residual, less a constant. With `robust_cols`, the sample
 * may have a larger variance of its own, so the cost of a large residual grows only as its
 * logarithm. */
double ac_residual_cost(double squared_error, double variance, double robust_cols);

/* A few values say little about a sample's own variance, so they count as more. */
static inline double ac_robust_cols(size_t observed) {
    enum { FEWEST = 24 };
    return (double)ac_max(observed, FEWEST);
}

/* The price of an atom that this share of the samples uses. */
double ac_atom_price(double share);

/* Returns whether any atom could pay for itself. */
bool ac_stepwise_begin(ac_stepwise_rule *rule);

/* Notes that an atom entered and left this squared residual. Returns whether to try another. */
bool ac_stepwise_note_entry(ac_stepwise_rule *rule, size_t atom, double squared_error);

/* Drops the least useful atom, and refits, until every atom pays for itself. */
void ac_stepwise_drop(const ac_stepwise_rule *rule, ac_active_set *code, double squared_error,
                      bool nonnegative);

#endif
