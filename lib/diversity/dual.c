#include "diversity/dual.h"

#include "diversity/pair_step.h"
#include "linalg/vector.h"

#include <string.h>

/* The linear step is trusted for turns of up to this many radians. */
#define LINEAR_RANGE 0.2F

/* u = unit(u - step_u (v - c u)), and v alike from the old u. The new length is known, so one pass
 * does it all. */
AC_INLINE void turn(float *restrict u, float *restrict v, size_t size, float cosine, float step_u,
                    float step_v) {
    float sine_squared = 1 - cosine * cosine;
    float shrink_u = 1 / sqrtf(1 + step_u * step_u * sine_squared),
          shrink_v = 1 / sqrtf(1 + step_v * step_v * sine_squared);
    float u_own = (1 + step_u * cosine) * shrink_u, u_other = step_u * shrink_u;
    float v_own = (1 + step_v * cosine) * shrink_v, v_other = step_v * shrink_v;
    for (size_t i = 0; i < size; i++) {
        float old_u = u[i];
        u[i] = u_own * old_u - u_other * v[i];
        v[i] = v_own * v[i] - v_other * old_u;
    }
}

AC_INLINE void sweep_body(ac_matrix units, const float *masses, ac_pair *pairs, size_t count,
                          float tau, float *worst) {
    for (ac_pair *pair = pairs; pair < pairs + count; pair++) {
        float *u = ac_row(units, pair->first), *v = ac_row(units, pair->second);
        float mass_u = masses[pair->first], mass_v = masses[pair->second];
        float cosine = ac_dot(u, v, units.cols), violation = fabsf(cosine) - tau;
        *worst = violation > *worst ? violation : *worst;
        if (violation <= 0 && pair->multiplier == 0)
            continue;

        float sine_squared = 1 - cosine * cosine;
        if (violation > 0 && violation * violation > LINEAR_RANGE * LINEAR_RANGE * sine_squared) {
            ac_unit(u, u, units.cols);
            ac_unit(v, v, units.cols);
            ac_pair_step(u, v, units.cols, mass_u, mass_v, tau,
                         (uint64_t)pair->first << 32 | pair->second);
            continue;
        }
        float sign = copysignf(1, pair->multiplier != 0 ? pair->multiplier : cosine);
        float stiffness = (sine_squared > 1e-4F ? sine_squared : 1e-4F) * (1 / mass_u + 1 / mass_v);
        float size = sign * pair->multiplier + (sign * cosine - tau) / stiffness;
        float multiplier = size > 0 ? sign * size : 0, change = multiplier - pair->multiplier;
        pair->multiplier = multiplier;
        turn(u, v, units.cols, cosine, change / mass_u, change / mass_v);
    }
}
AC_VECTORIZED(sweep,
              (ac_matrix units, const float *masses, ac_pair *pairs, size_t count, float tau,
               float *worst),
              (units, masses, pairs, count, tau, worst))

double ac_dual_sweep(ac_matrix units, const float *masses, ac_pair *pairs, size_t count,
                     double tau) {
    float worst = -1;
    sweep(units, masses, pairs, count, (float)tau, &worst);
    return worst;
}

AC_INLINE void sum_forces_body(ac_matrix units, const ac_pair_set *pairs, ac_matrix pull) {
    memset(pull.data, 0, ac_matrix_bytes(pull));
    for (size_t i = 0; i < pairs->count; i++) {
        ac_pair pair = pairs->items[i];
        ac_add_scaled(ac_row(pull, pair.first), -pair.multiplier, ac_row(units, pair.second),
                      units.cols);
        ac_add_scaled(ac_row(pull, pair.second), -pair.multiplier, ac_row(units, pair.first),
                      units.cols);
    }
    for (size_t row = 0; row < units.rows; row++)
        ac_add_scaled(ac_row(pull, row), -ac_dot(ac_row(pull, row), ac_row(units, row), units.cols),
                      ac_row(units, row), units.cols);
}
AC_VECTORIZED(sum_forces, (ac_matrix units, const ac_pair_set *pairs, ac_matrix pull),
              (units, pairs, pull))

void ac_dual_pull(ac_matrix units, const ac_pair_set *pairs, ac_matrix pull) {
    sum_forces(units, pairs, pull);
}

void ac_dual_prune(ac_pair_set *pairs) {
    for (size_t i = pairs->count; i-- > 0;)
        if (pairs->items[i].multiplier == 0)
            ac_pair_set_remove(pairs, i);
}
