/* New atoms for what the present ones leave unexplained. */
#ifndef AC_DISCOVERY_WHITE_GROW_H
#define AC_DISCOVERY_WHITE_GROW_H

#include "discovery/white_fit.h"

/* Directions that many residuals share, the most promising first. */
typedef struct {
    ac_matrix directions;
    double *shares; /* of the samples that would use each */
    size_t paying;  /* the first this many are worth trying */
} ac_white_proposals;

/* Makes up to `count` proposals from current codes. The arena owns them. */
bool ac_white_propose(ac_white_fit *fit, size_t count, ac_arena *arena,
                      ac_white_proposals *proposals, ac_error *error);

/* Adds the first `count` proposals as atoms, as far as there is room. */
void ac_white_adopt(ac_white_fit *fit, const ac_white_proposals *proposals, size_t count);

#endif
