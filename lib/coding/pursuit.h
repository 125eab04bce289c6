/* The coding methods `omp` and `ormp`, which choose up to k atoms greedily. */
#ifndef AC_CODING_PURSUIT_H
#define AC_CODING_PURSUIT_H

#include "coding/coding_method.h"
#include "coding/stepwise_rule.h"

extern const ac_coding_method ac_omp_method, ac_ormp_method;

/* A solver for ormp's `solve` that follows a stepwise rule in place of k. It borrows the rule,
 * whose variance is in the samples' own units and may change between blocks. */
void *ac_stepwise_pursuit_new(ac_arena *arena, const ac_coding_settings *settings,
                              const ac_atoms *atoms, const ac_stepwise_rule *rule);

#endif
