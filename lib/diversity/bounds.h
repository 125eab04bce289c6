/* The paper's Theorems 1 to 3, as formulas with their preconditions. */
#ifndef AC_DIVERSITY_BOUNDS_H
#define AC_DIVERSITY_BOUNDS_H

#include "config/field.h"

/* In the paper's letters. NaN stands for a constant that is not known. */
typedef struct {
    double n, delta, m, d, k, b, c, lipschitz, h0;
    double tau;
} ac_bound_constants;

/* The keys `bounds.*`, which fill all but tau. */
extern const ac_section ac_bounds_section;

/* Every constant unknown. */
ac_bound_constants ac_unknown_constants(void);

/* A new object for theorem 1, 2 or 3: "theorem", "bounds" (what), "value" (null if it does not
 * apply), "failed" (a list of the preconditions that do not hold), "trivial" (what holds without
 * the theorem) and "vacuous". It takes over `failed`, a list of those already known to fail. */
json_t *ac_evaluate_theorem(int theorem, const ac_bound_constants *constants, json_t *failed);

/* Appends such an object as a sentence. */
void ac_append_theorem(ac_buffer *out, const json_t *result);

#endif
