/* The moves of a search in counts that are tried one at a time: each is made, the samples that it
 * touches are refitted, and it is taken back unless the cost fell. */
#ifndef AC_DISCOVERY_COUNT_MOVES_H
#define AC_DISCOVERY_COUNT_MOVES_H

#include "base/random.h"
#include "discovery/count_model.h"
#include "discovery/search.h"

typedef struct {
    ac_count_model model;
    ac_count_state before; /* the move that is being tried */
    ac_search_moves moves;
} ac_count_trials;

/* Removes the atoms that do not pay for themselves, but leaves `least`, and then the cheapest to
 * lose until there are at most `most`. Writes how many that pay it removed, and how many that do
 * not it left. */
typedef struct {
    size_t least, most;
    size_t paying_removed, unpaying_left;
} ac_count_pruning;

bool ac_count_prune(ac_count_trials *trials, ac_count_pruning *pruning, ac_error *error);

/* Tries up to `most` shears (discovery/count_proposals.h). */
bool ac_count_unmix(ac_count_trials *trials, size_t most, ac_random *random, ac_error *error);

#endif
