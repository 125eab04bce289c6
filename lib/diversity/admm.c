/* The paper's solver (Xie et al. 2017, section 3.3) minimizes a loss L over unit directions u,
 * subject to |u_p . u_q| <= tau. It gives each pair its own copies v1 = u_p and v2 = u_q, puts the
 * constraint on the copies, and alternates on the augmented Lagrangian
 *     L + sum over pairs of  y1 . (u_p - v1) + 0.5 rho |u_p - v1|^2  + the same for y2, u_q, v2.
 * All of u and v have length 1, so the squares are linear: 0.5 |u - v|^2 = 1 - u . v. One round is:
 *   1. v1 and v2 maximize (y1 + rho u_p) . v1 + (y2 + rho u_q) . v2 under the constraint, which
 *      ac_pair_step() does in closed form.
 *   2. y1 += rho (u_p - v1), and y2 likewise.
 *   3. The trainer lowers L - sum_p pull_p . u_p, where pull_p sums rho v - y over p's pairs.
 * This file does the first two steps. With a = y1 + rho u_p and b = y2 + rho u_q, both copies lie
 * in the plane of a and b. So the new y1 = a - rho v1 is a mixture of the two that their three dot
 * products decide, the pull gains rho v1 - y1 = a - 2 y1, and the copies need never be formed. */
#include "diversity/admm.h"

#include "base/memory_limit.h"
#include "diversity/pair_step.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Evicting a pair as soon as it is slack can cycle for ever. */
enum { PATIENCE = 10 };

/* Above this cosine, dot products in float32 are too coarse to give a pair's plane. */
#define NEARLY_PARALLEL 0.95

static size_t pair_bytes(size_t cols) {
    return sizeof(ac_pair) + 2 * cols * sizeof(float);
}

size_t ac_admm_max_pairs(size_t cols) {
    return ac_memory_limit() / 2 / pair_bytes(cols);
}

bool ac_admm_check_memory(size_t pairs, size_t cols, ac_error *error) {
    return pairs < ac_admm_max_pairs(cols) ||
           ac_fail(error, AC_BAD_USAGE,
                   "ADMM would need %.1f GB for %zu pairs, over half of the memory available; use "
                   "diversity.solver=dual",
                   1e-9 * (double)pairs * (double)pair_bytes(cols), pairs);
}

static bool reserve(ac_admm *admm, size_t pairs, size_t cols, ac_error *error) {
    return ac_admm_check_memory(pairs, cols, error) &&
           AC_GROW(admm->multipliers, admm->capacity, 2 * pairs * cols, error);
}

/* v = unit(y + rho u), or u itself if that is zero. Returns the length before scaling. */
AC_INLINE double aim(float *restrict v, const float *y, const float *u, float rho, size_t size) {
    for (size_t i = 0; i < size; i++)
        v[i] = y[i] + rho * u[i];
    double length = ac_unit(v, v, size);
    if (length == 0)
        memcpy(v, u, size * sizeof *v);
    return length;
}

AC_INLINE void update_multiplier(float *restrict y, float *restrict pull, const float *u,
                                 const float *v, float rho, size_t size) {
    for (size_t i = 0; i < size; i++) {
        y[i] += rho * (u[i] - v[i]);
        pull[i] += rho * v[i] - y[i];
    }
}

typedef struct {
    ac_admm *admm;
    ac_pair_set *pairs;
    ac_matrix units, pull;
    float *v1, *v2;
    float tau, rho;
    bool evict;
} update;

typedef struct {
    const float *u1, *u2;
    float *y1, *y2, *pull1, *pull2;
} pair_rows;

/* Updates a pair through explicit copies v1 and v2. It is slower, but works for any pair. */
static void update_with_copies(const update *work, ac_pair pair, pair_rows rows) {
    size_t size = work->units.cols;
    double length1 = aim(work->v1, rows.y1, rows.u1, work->rho, size);
    double length2 = aim(work->v2, rows.y2, rows.u2, work->rho, size);
    ac_pair_step(work->v1, work->v2, size, length1, length2, work->tau,
                 (uint64_t)pair.first << 32 | pair.second);
    update_multiplier(rows.y1, rows.pull1, rows.u1, work->v1, work->rho, size);
    update_multiplier(rows.y2, rows.pull2, rows.u2, work->v2, work->rho, size);
}

/* The lengths of a and b, and their cosine, which is NaN where float32 is too coarse. */
typedef struct {
    double a, b, cosine;
} plane;

AC_INLINE plane measure_plane(pair_rows rows, float rho, size_t size) {
    float aa = 0;
    float bb = 0;
    float ab = 0;
#pragma omp simd reduction(+ : aa, bb, ab)
    for (size_t i = 0; i < size; i++) {
        float a = rows.y1[i] + rho * rows.u1[i];
        float b = rows.y2[i] + rho * rows.u2[i];
        aa += a * a;
        bb += b * b;
        ab += a * b;
    }
    bool is_in_range = aa > 1e-25F && bb > 1e-25F && aa + bb < INFINITY;
    return (plane){sqrt((double)aa), sqrt((double)bb),
                   is_in_range ? ab / sqrt((double)aa * bb) : NAN};
}

/* The new y1 = own1 a + other1 b, and y2 = own2 b + other2 a. */
typedef struct {
    float own1, other1, own2, other2;
} mixture;

static mixture find_mixture(plane sides, double rho, double tau) {
    double cosine = fabs(sides.cosine);
    if (cosine <= tau)
        return (mixture){(float)(1 - rho / sides.a), 0, (float)(1 - rho / sides.b), 0};
    /* Across a is the direction (sign b / |b| - cosine a / |a|) / sine. */
    double sign = copysign(1, sides.cosine);
    double sine = sqrt(1 - cosine * cosine);
    ac_pair_turn turn = ac_turn_pair(cosine, sine, sides.a, sides.b, tau);
    double v1_from_a = (turn.u_along - turn.u_across * cosine / sine) / sides.a;
    double v1_from_b = sign * turn.u_across / (sine * sides.b);
    double v2_from_a = sign * (turn.v_along - turn.v_across * cosine / sine) / sides.a;
    double v2_from_b = turn.v_across / (sine * sides.b);
    return (mixture){(float)(1 - rho * v1_from_a), (float)(-rho * v1_from_b),
                     (float)(1 - rho * v2_from_b), (float)(-rho * v2_from_a)};
}

AC_INLINE void mix_run(pair_rows rows, mixture mix, float rho, size_t first, size_t count) {
#pragma omp simd
    for (size_t i = first; i < first + count; i++) {
        float a = rows.y1[i] + rho * rows.u1[i];
        float b = rows.y2[i] + rho * rows.u2[i];
        float y1 = mix.own1 * a + mix.other1 * b;
        float y2 = mix.own2 * b + mix.other2 * a;
        rows.y1[i] = y1;
        rows.y2[i] = y2;
        rows.pull1[i] += a - 2 * y1;
        rows.pull2[i] += b - 2 * y2;
    }
}

/* The multipliers do not fit in the cache, so this also prefetches those of the next pair. */
AC_INLINE void mix_rows(pair_rows rows, pair_rows next, mixture mix, float rho, size_t size) {
    enum { LINE = 16 };
    size_t first = 0;
    for (; first + LINE <= size; first += LINE) {
        __builtin_prefetch(next.y1 + first, 1, 2);
        __builtin_prefetch(next.y2 + first, 1, 2);
        mix_run(rows, mix, rho, first, LINE);
    }
    mix_run(rows, mix, rho, first, size - first);
}

AC_INLINE pair_rows rows_of(const update *work, size_t index) {
    ac_pair pair = work->pairs->items[index];
    float *y1 = work->admm->multipliers + 2 * index * work->units.cols;
    return (pair_rows){ac_row(work->units, pair.first),
                       ac_row(work->units, pair.second),
                       y1,
                       y1 + work->units.cols,
                       ac_row(work->pull, pair.first),
                       ac_row(work->pull, pair.second)};
}

AC_INLINE void update_pairs_body(const update *work) {
    size_t size = work->units.cols;
    for (size_t index = work->pairs->count; index-- > 0;) {
        ac_pair *pair = &work->pairs->items[index];
        pair_rows rows = rows_of(work, index);
        if (index >= work->admm->count)
            memset(rows.y1, 0, 2 * size * sizeof(float));
        plane sides = measure_plane(rows, work->rho, size);
        double cosine = fabs(sides.cosine);
        pair->slack_steps = cosine < work->tau - AC_ADMM_MARGIN ? pair->slack_steps + 1 : 0;
        if (work->evict && pair->slack_steps > PATIENCE) {
            /* Move the last pair's multipliers into the gap, as ac_pair_set_remove() moves the
             * pair. */
            memmove(rows.y1, rows_of(work, work->pairs->count - 1).y1, 2 * size * sizeof(float));
            ac_pair_set_remove(work->pairs, index);
        } else if (cosine < NEARLY_PARALLEL) {
            mix_rows(rows, rows_of(work, index - (index > 0)),
                     find_mixture(sides, work->rho, work->tau), work->rho, size);
        } else {
            update_with_copies(work, *pair, rows);
        }
    }
    work->admm->count = work->pairs->count;
}
AC_VECTORIZED(update_pairs, (const update *work), (work))

bool ac_admm_update(ac_admm *admm, ac_pair_set *pairs, ac_matrix units, double tau, double rho,
                    bool evict, ac_matrix pull, ac_error *error) {
    AC_SCRATCH arena = {0};
    update work = {admm,
                   pairs,
                   units,
                   pull,
                   AC_NEW(&arena, float, units.cols),
                   AC_NEW(&arena, float, units.cols),
                   (float)tau,
                   (float)rho,
                   evict};
    if (!ac_arena_check(&arena, error) || !reserve(admm, pairs->count, units.cols, error))
        return false;
    memset(pull.data, 0, ac_matrix_bytes(pull));
    update_pairs(&work);
    return true;
}

bool ac_admm_save(const ac_admm *admm, size_t cols, const char *name, ac_tensors *tensors,
                  ac_error *error) {
    return ac_tensors_add_matrix(tensors, name,
                                 (ac_matrix){admm->multipliers, admm->count, 2 * cols}, error);
}

bool ac_admm_restore(ac_admm *admm, size_t pairs, size_t cols, const char *name,
                     const ac_tensors *tensors, ac_error *error) {
    admm->count = pairs;
    return reserve(admm, pairs, cols, error) &&
           (pairs == 0 ||
            ac_tensors_fill(tensors, name, (ac_matrix){admm->multipliers, pairs, 2 * cols}, error));
}

void ac_admm_free(ac_admm *admm) {
    free(admm->multipliers);
    *admm = (ac_admm){0};
}
