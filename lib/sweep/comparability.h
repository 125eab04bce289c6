/* Keys that change what a sweep's score means. A smaller lambda always has a lower objective, for
 * example, so the lowest objective in a grid of lambdas says nothing about which one is best. */
#ifndef AC_SWEEP_COMPARABILITY_H
#define AC_SWEEP_COMPARABILITY_H

#include "sweep/plan.h"

/* Whether the grid gives the key several values, whose scores cannot be compared. */
bool ac_is_incomparable_key(const ac_plan *plan, const char *key);

/* A sentence that names those keys, owned by the arena. NULL if there are none. */
const char *ac_comparability_warning(const ac_plan *plan, ac_arena *arena);

#endif
