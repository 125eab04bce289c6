/* The problem is to find unit rows u_i >= 0 near the given ones, with every u_i . u_j <= tau. The
 * method is that of alternating projections, as at the end of separate.c. For a pair at c > tau,
 * the gradient of c in the entries of u_i that can still fall is
 *     g_i = u_j - c u_i where u_i > 0, and 0 elsewhere.
 * Each row moves by -t g_i / mass_i, with the t that brings c to just below tau to first order.
 * Entries that would become negative stop at 0. */
#include "diversity/separate_nonnegative.h"

#include "base/progress.h"
#include "base/random.h"
#include "diversity/dual.h"
#include "diversity/pair_set.h"
#include "linalg/vector.h"

#include <string.h>

enum { MAX_SCANS = 200, SWEEPS_PER_SCAN = 10, PATIENCE = 20 };

#define LIST_MARGIN 0.02
#define UNDERSHOOT (AC_TIGHT_MARGIN / 4)
#define MAX_TURN 0.3

/* For nearly equal rows the gradient of the cosine vanishes. Below this, one of them is pushed
 * along a coordinate axis instead. */
#define LEAST_SQUARED_GRADIENT 1e-4
#define PUSH 0.2F

typedef struct {
    ac_matrix units, gradients;
    float *lengths;
    const float *masses;
    ac_pair_set pairs;
    ac_random random;
    ac_arena arena;
} separation;

static void free_separation(separation *work) {
    ac_pair_set_free(&work->pairs);
    ac_arena_free(&work->arena);
}

/* Returns the gradient's squared length. */
AC_INLINE double find_gradient(const float *own, const float *other, float cosine, size_t cols,
                               float *gradient) {
    for (size_t k = 0; k < cols; k++)
        gradient[k] = own[k] > 0 ? other[k] - cosine * own[k] : 0;
    return ac_dot(gradient, gradient, cols);
}

AC_INLINE void part(separation *work, ac_pair pair, double cosine, double aim) {
    size_t cols = work->units.cols;
    size_t members[] = {pair.first, pair.second};
    double squares[2];
    double ease[2];
    for (size_t i = 0; i < 2; i++) {
        squares[i] =
            find_gradient(ac_row(work->units, members[i]), ac_row(work->units, members[1 - i]),
                          (float)cosine, cols, ac_row(work->gradients, i));
        ease[i] = work->masses ? 1.0 / work->masses[members[i]] : 1;
    }
    bool is_stuck = squares[0] + squares[1] < LEAST_SQUARED_GRADIENT;
    double step = is_stuck ? 0 : (cosine - aim) / (ease[0] * squares[0] + ease[1] * squares[1]);
    if (is_stuck)
        ac_row(work->units, members[ease[1] >= ease[0]])[ac_random_below(&work->random, cols)] +=
            PUSH;
    for (size_t i = 0; i < 2; i++) {
        float *unit = ac_row(work->units, members[i]);
        double factor = fmin(step * ease[i], MAX_TURN / sqrt(squares[i]));
        ac_add_scaled(unit, (float)-factor, ac_row(work->gradients, i), cols);
        ac_drop_negatives(unit, cols);
        ac_unit(unit, unit, cols);
    }
}

AC_INLINE void sweep_body(separation *work, double tau) {
    double aim = fmax(tau - UNDERSHOOT, -UNDERSHOOT);
    for (size_t i = 0; i < work->pairs.count; i++) {
        ac_pair pair = work->pairs.items[i];
        double cosine = ac_dot_exact(ac_row(work->units, pair.first),
                                     ac_row(work->units, pair.second), work->units.cols);
        if (cosine > fmax(tau - UNDERSHOOT / 2, 0))
            part(work, pair, cosine, aim);
    }
}
AC_VECTORIZED(sweep, (separation * work, double tau), (work, tau))

static bool separate(separation *work, double tau, ac_error *error) {
    AC_PROGRESS *progress = ac_progress_start("scans of the pairs near tau", 0, 0);
    double lowest = INFINITY;
    for (size_t scan = 0, last_gain = 0; scan < MAX_SCANS && scan < last_gain + PATIENCE; scan++) {
        ac_angles angles;
        ac_pair_set_free(&work->pairs);
        if (!ac_measure_angles(work->units, tau, &angles, error))
            return false;
        if (angles.coherence <= tau + AC_TAU_TOLERANCE / 2)
            return true;
        if (angles.coherence - tau < 0.95 * (lowest - tau))
            last_gain = scan;
        lowest = fmin(lowest, angles.coherence);
        if (!ac_pair_set_add_near(&work->pairs, work->units, tau - LIST_MARGIN, AC_DUAL_MAX_PAIRS,
                                  error))
            return false;
        for (int round = 0; round < SWEEPS_PER_SCAN; round++)
            sweep(work, tau);
        ac_progress_update(progress, scan + 1);
    }
    return ac_fail(error, AC_TAU_UNMET,
                   "tau %g cannot be met without negative entries: the lowest coherence found for "
                   "%zu such rows in %zu dimensions is %.6f; raise tau or use fewer rows",
                   tau, work->units.rows, work->units.cols, lowest);
}

void ac_nearest_nonnegative_direction(float *vector, size_t cols) {
    size_t largest = ac_argmax(vector, cols);
    ac_drop_negatives(vector, cols);
    if (vector[largest] == 0)
        vector[largest] = __FLT_MIN__;
}

bool ac_separate_nonnegative(ac_matrix rows, double tau, const float *masses, ac_error *error) {
    AC_SCOPED(free_separation)
    separation work = {.masses = masses, .random = ac_random_for(0, "parting equal rows", 0)};
    work.units = ac_matrix_new(&work.arena, rows.rows, rows.cols);
    work.gradients = ac_matrix_new(&work.arena, 2, rows.cols);
    work.lengths = AC_NEW(&work.arena, float, rows.rows);
    if (!ac_arena_check(&work.arena, error))
        return false;
    ac_split_rows(rows, work.units, work.lengths);
    for (size_t i = 0; i < rows.rows; i++) {
        float *unit = ac_row(work.units, i);
        ac_nearest_nonnegative_direction(unit, rows.cols);
        ac_unit(unit, unit, rows.cols);
    }
    if (tau < 1 && !separate(&work, tau, error))
        return false;
    memcpy(rows.data, work.units.data, ac_matrix_bytes(rows));
    for (size_t i = 0; i < rows.rows; i++)
        ac_scale(ac_row(rows, i), work.lengths[i], rows.cols);
    return true;
}
