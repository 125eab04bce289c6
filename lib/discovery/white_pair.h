/* An atom j and a partner k as the users of j see them: their two weights in each of those samples.
 * Adding c w_k to atom j turns a_k into a_k - c a_j, and leaves the fit as it is. */
#ifndef AC_DISCOVERY_WHITE_PAIR_H
#define AC_DISCOVERY_WHITE_PAIR_H

#include "discovery/white_fit.h"

enum { AC_PAIR_USERS = 160 };

/* Zero-initialize to get an empty one. */
typedef struct {
    const ac_white_fit *fit;
    ac_matrix atoms; /* as they were when the codes were found */

    size_t atom, count; /* j, and how many of its users are looked at */
    ac_sparse_row users;
    uint32_t *together; /* how many of those use each other atom */
    ac_matrix residuals;
    bool has_residuals;
    float deviations[AC_PAIR_USERS];

    float own[AC_PAIR_USERS], partner[AC_PAIR_USERS]; /* a_j and a_k, in deviations */
    float remainder;                                  /* 1 - cos^2 between the two atoms */
    ac_arena arena;
} ac_white_pair;

#define AC_WHITE_PAIR AC_SCOPED(ac_white_pair_free) ac_white_pair

/* It needs current codes. The fit's atoms may change afterwards. */
bool ac_white_pair_init(ac_white_pair *pair, const ac_white_fit *fit, ac_error *error);
void ac_white_pair_free(ac_white_pair *pair);

void ac_white_pair_set_atom(ac_white_pair *pair, size_t atom);

/* Whether another atom is in at least this share of the atom's samples. */
static inline bool ac_white_is_partner(const ac_white_pair *pair, size_t other, double share) {
    return pair->together[other] >= AC_LEAST_USES &&
           pair->together[other] >= share * (double)pair->count;
}

void ac_white_pair_set_partner(ac_white_pair *pair, size_t partner);

/* The c that makes the two weights uncorrelated. */
float ac_white_pair_slope(const ac_white_pair *pair);

#endif
