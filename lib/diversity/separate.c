/* The problem is that of dual.c: the unit rows nearest to the given ones, weighted by their masses,
 * with every |cos| <= tau. Here it must hold exactly, so the work alternates between two steps:
 *   1. A scan compares all rows, and lists the pairs within a margin of tau. If none of them is
 *      above tau, checked in double, the rows are done.
 *   2. Sweeps of the dual solver turn the listed pairs. The first ones keep their multipliers, and
 *      so approach the nearest answer. Later ones are plain alternating projections that aim a
 *      little below tau, which end in finite time (Agmon 1954; Motzkin and Schoenberg 1954).
 * Near the limit of how many rows fit, sweeps stall, and the search in packing.c takes over. */
#include "diversity/separate.h"

#include "base/cancel.h"
#include "base/progress.h"
#include "diversity/coherence.h"
#include "diversity/dual.h"
#include "diversity/packing.h"
#include "linalg/vector.h"

#include <string.h>

enum { MAX_SCANS = 12, SWEEPS_PER_SCAN = 40, NEAREST_SCANS = 2, MAX_DRAWS = 100 };

#define ACCEPTED (0.9 * AC_TAU_TOLERANCE)
#define LIST_MARGIN 0.02
#define DRAW_SHARE 0.3
#define MAX_DRAW 0.05
/* Minimizing may work this many times as long as a search that only has to reach tau. */
#define MINIMIZING_EFFORT 5

typedef struct {
    ac_matrix original; /* the caller's rows */
    size_t *places;     /* where each of the nonzero rows lies among them */
    ac_matrix units;    /* the directions of those rows */
    float *masses, *scratch;
    float *paths;   /* how far each has turned since it was last compared with all others */
    ac_matrix pull; /* has no rows unless the nearest answer is wanted */
    ac_pair_set pairs;
    size_t sweeps;
    ac_progress *progress;
    ac_arena arena;
} separation;

static void free_separation(separation *work) {
    ac_progress_end(&work->progress);
    ac_pair_set_free(&work->pairs);
    ac_arena_free(&work->arena);
}

static bool start(separation *work, ac_matrix rows, const float *masses, ac_error *error) {
    ac_arena *arena = &work->arena;
    work->original = rows;
    work->places = AC_NEW(arena, size_t, rows.rows);
    work->units = ac_matrix_new(arena, rows.rows, rows.cols);
    work->masses = AC_NEW(arena, float, rows.rows);
    work->scratch = AC_NEW(arena, float, rows.cols);
    work->paths = AC_NEW(arena, float, rows.rows);
    if (!ac_arena_check(arena, error))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        work->places[count] = i;
        work->masses[count] = masses ? masses[i] : 1;
        count += ac_unit(ac_row(work->units, count), ac_row(rows, i), rows.cols) > 0;
    }
    work->units.rows = count;
    return true;
}

/* The largest |cos| among the listed pairs. */
static double listed_coherence(const separation *work, ac_matrix rows, const size_t *places) {
    double largest = 0;
    for (size_t i = 0; i < work->pairs.count; i++) {
        ac_pair pair = work->pairs.items[i];
        const float *a = ac_row(rows, places ? places[pair.first] : pair.first);
        const float *b = ac_row(rows, places ? places[pair.second] : pair.second);
        largest = fmax(largest, fabs(ac_cosine(a, b, rows.cols)));
    }
    return largest;
}

/* Lists every pair that may be above tau. An unlisted pair was at least the margin below tau, so
 * after the first scan only the rows that have turned by half the margin are scanned again. */
static bool list_pairs(separation *work, double tau, bool is_first, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t rows = work->units.rows;
    size_t count = 0;
    size_t *turned = AC_NEW(&arena, size_t, rows);
    if (!turned)
        return ac_fail_memory(error);
    double margin = fmin(LIST_MARGIN, tau / 10);
    double threshold = tau - margin - ac_cosine_error(work->units.cols);
    for (size_t i = 0; i < rows; i++)
        if (work->paths[i] > margin / 2)
            turned[count++] = i;
    bool was_full = work->pairs.count == AC_DUAL_MAX_PAIRS;
    bool all = is_first || was_full || 2 * count >= rows;
    if (was_full)
        ac_pair_set_free(&work->pairs);
    for (size_t i = 0; i < (all ? rows : count); i++)
        work->paths[all ? i : turned[i]] = 0;
    return ac_pair_set_add_near_rows(&work->pairs, work->units,
                                     (ac_row_choice){all ? NULL : turned, count}, threshold,
                                     AC_DUAL_MAX_PAIRS, error);
}

/* The turns of the sweeps add up along a curved path, so the rows drift away from the nearest
 * solution. This takes a gradient step on the Lagrangian for each row that has moved: its mass
 * pulls it towards its original direction, and the multipliers push it away from its neighbours.
 * Returns the longest gradient. */
static double draw_back(separation *work) {
    size_t cols = work->units.cols;
    double longest = 0;
    ac_dual_pull(work->units, &work->pairs, work->pull);
    for (size_t i = 0; i < work->units.rows; i++) {
        float *unit = ac_row(work->units, i);
        float *step = ac_row(work->pull, i);
        float *home = work->scratch;
        if (work->paths[i] == 0)
            continue;
        ac_unit(home, ac_row(work->original, work->places[i]), cols);
        ac_scale(step, 1 / work->masses[i], cols);
        ac_add_scaled(step, 1, home, cols);
        ac_add_scaled(step, -ac_dot(step, unit, cols), unit, cols);
        double length = ac_norm(step, cols);
        double share = fmin(DRAW_SHARE, MAX_DRAW / length);
        ac_add_scaled(unit, (float)share, step, cols);
        ac_unit(unit, unit, cols);
        work->paths[i] += (float)(share * length);
        longest = fmax(longest, length);
    }
    return longest;
}

/* One sweep. Returns the largest |cos| - aim among the listed pairs as it visited them. */
static double sweep_once(separation *work, double aim) {
    work->sweeps++;
    ac_progress_update(work->progress, work->sweeps);
    return ac_dual_sweep((ac_dual_rows){work->units, work->masses, NULL, work->paths},
                         work->pairs.items, work->pairs.count, aim);
}

static bool approach(separation *work, double tau, ac_error *error) {
    for (int round = 0; round < MAX_DRAWS; round++) {
        if (!ac_check_not_cancelled(error))
            return false;
        sweep_once(work, tau);
        sweep_once(work, tau);
        if (draw_back(work) < 1e-3)
            break;
    }
    return true;
}

/* Later scans reset the multipliers sooner and aim further below tau. That gives up closeness to
 * the original rows for the certainty of ending. */
static bool sweep(separation *work, double tau, int scan, ac_error *error) {
    ac_pair_set *pairs = &work->pairs;
    double undershoot = 2e-6;
    for (int round = 0; round < SWEEPS_PER_SCAN; round++) {
        if (!ac_check_not_cancelled(error))
            return false;
        if (scan >= NEAREST_SCANS || (round >= SWEEPS_PER_SCAN / 2 && scan > 0))
            for (size_t i = 0; i < pairs->count; i++)
                pairs->items[i].multiplier = 0;
        if (scan > 0)
            undershoot = fmin(ldexp(1e-5, scan), AC_TIGHT_MARGIN / 2);
        double aim = fmax(tau - undershoot, 0);
        if (sweep_once(work, aim) < fmax((tau - aim) / 2, 2e-7))
            break;
    }
    return true;
}

/* Rounding in the sweeps lets lengths drift. A row that did not move keeps its bits. */
static void renormalize(separation *work) {
    for (size_t i = 0; i < work->units.rows; i++) {
        float *unit = ac_row(work->units, i);
        if (fabs(ac_norm(unit, work->units.cols) - 1) > 1e-7)
            ac_unit(unit, unit, work->units.cols);
    }
}

/* Copies the directions that changed to the caller's rows, at their original lengths. */
static void write_back(separation *work) {
    size_t cols = work->units.cols;
    for (size_t i = 0; i < work->units.rows; i++) {
        float *row = ac_row(work->original, work->places[i]);
        float *unit = ac_row(work->units, i);
        double length = ac_unit(work->scratch, row, cols);
        if (memcmp(work->scratch, unit, cols * sizeof *unit) == 0)
            continue;
        for (size_t k = 0; k < cols; k++)
            row[k] = (float)fmax(-__FLT_MAX__, fmin(unit[k] * length, __FLT_MAX__));
    }
}

bool ac_minimize_coherence(ac_matrix rows, double effort, ac_error *error) {
    AC_SCOPED(free_separation) separation work = {0};
    double coherence;
    if (!start(&work, rows, NULL, error) ||
        (work.units.rows > 1 &&
         !ac_pack(work.units, 0, MINIMIZING_EFFORT * effort, &coherence, error)))
        return false;
    write_back(&work);
    return true;
}

static bool separate(ac_matrix rows, double tau, const float *masses, bool nearest, double *before,
                     ac_error *error) {
    if (tau >= 1)
        return true;
    AC_SCOPED(free_separation) separation work = {0};
    if (!start(&work, rows, masses, error) ||
        !ac_check_welch_bound(work.units.rows, rows.cols, tau, error))
        return false;

    work.progress = ac_progress_start("sweeps over the pairs near tau", 0, 0);
    for (int scan = 0; scan < MAX_SCANS; scan++) {
        if (!list_pairs(&work, tau, scan == 0, error))
            return false;
        bool complete = work.pairs.count < AC_DUAL_MAX_PAIRS;
        if (scan == 0)
            *before = listed_coherence(&work, rows, work.places);
        if (scan == 0 && complete && *before <= tau + ACCEPTED)
            return true;
        if (scan > 0 && complete &&
            listed_coherence(&work, work.units, NULL) <= tau + ACCEPTED / 2) {
            write_back(&work);
            return true;
        }
        if (ac_is_surely_jammed(work.units.rows, rows.cols, tau))
            break;
        if (nearest && scan == 0)
            work.pull = ac_matrix_new(&work.arena, work.units.rows, rows.cols);
        if (!ac_arena_check(&work.arena, error))
            return false;
        bool approaches = nearest && scan < NEAREST_SCANS + 1;
        if ((approaches && !approach(&work, tau, error)) || !sweep(&work, tau, scan, error))
            return false;
        renormalize(&work);
    }

    ac_progress_end(&work.progress);
    double coherence;
    if (!ac_pack(work.units, tau, 1, &coherence, error))
        return false;
    if (coherence > tau + AC_TAU_TOLERANCE / 2)
        return ac_fail(error, AC_TAU_UNMET,
                       "tau %g cannot be met: the lowest coherence found for %zu rows in %zu "
                       "dimensions is %.6f, so tau %g is within reach; raise tau or use fewer rows",
                       tau, work.units.rows, rows.cols, coherence, ceil(1000 * coherence) / 1000);
    write_back(&work);
    return true;
}

bool ac_separate(ac_matrix rows, double tau, const float *masses, ac_error *error) {
    double coherence_before;
    return separate(rows, tau, masses, false, &coherence_before, error);
}

bool ac_separate_and_measure(ac_matrix rows, double tau, const float *masses, double *before,
                             ac_error *error) {
    return separate(rows, tau, masses, false, before, error);
}

bool ac_separate_nearest(ac_matrix rows, double tau, double *before, ac_error *error) {
    AC_SCRATCH arena = {0};
    float *masses = AC_NEW(&arena, float, rows.rows);
    double *lengths = AC_NEW(&arena, double, rows.rows);
    if (!ac_arena_check(&arena, error))
        return false;
    /* A turn by the same angle moves a long row further. */
    double longest = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        lengths[i] = ac_norm(ac_row(rows, i), rows.cols);
        longest = fmax(longest, lengths[i]);
    }
    for (size_t i = 0; i < rows.rows; i++)
        masses[i] = (float)fmax(pow(lengths[i] / longest, 2), 1e-6);
    return separate(rows, tau, masses, true, before, error);
}
