/* The closed form of the paper's equations 6 to 12. */
#ifndef AC_DIVERSITY_PAIR_STEP_H
#define AC_DIVERSITY_PAIR_STEP_H

#include <stddef.h>
#include <stdint.h>

/* Turns the unit vectors u and v apart in their plane until |u.v| <= tau, so as to maximise
 * weight_u (u . new u) + weight_v (v . new v). Parallel vectors part in a direction that `salt`
 * decides. A pair that obeys tau is left alone. Needs size >= 2. */
void ac_pair_step(float *u, float *v, size_t size, double weight_u, double weight_v, double tau,
                  uint64_t salt);

#endif
