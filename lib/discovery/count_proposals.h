/* Atoms for a search in counts to try. */
#ifndef AC_DISCOVERY_COUNT_PROPOSALS_H
#define AC_DISCOVERY_COUNT_PROPOSALS_H

#include "base/random.h"
#include "discovery/count_model.h"

/* Adds atoms, each made of what a badly fitted sample and others like it have in excess of their
 * means. It follows a recoding of all samples. */
bool ac_count_grow(ac_count_model *model, size_t count, ac_random *random, ac_error *error);

/* Replaces atom `atom` by itself plus `factor` times `other`. */
typedef struct {
    size_t atom, other;
    double factor;
    double priority;
} ac_count_shear;

/* Two atoms that are used together can trade a part, w_j + c w_k for a_k - c a_j, and leave the fit
 * as it is. So fitting hardly moves that way, and these moves try the two ends: the most of w_k
 * that w_j can give up, and the most that its users' amounts let it take. Writes at most `most`
 * shears, a random choice that favours large changes, and their number. */
bool ac_count_propose_shears(const ac_count_model *model, ac_random *random, ac_count_shear *shears,
                             size_t most, size_t *count, ac_error *error);

void ac_count_apply_shear(ac_count_model *model, ac_count_shear shear);

#endif
