#include "diversity/separate.h"

#include "diversity/coherence.h"
#include "diversity/dual.h"
#include "diversity/packing.h"
#include "linalg/vector.h"

#include <string.h>

enum { MAX_SCANS = 12, SWEEPS_PER_SCAN = 40, NEAREST_SCANS = 2 };

#define ACCEPTED (0.9 * AC_TAU_TOLERANCE)
#define LIST_MARGIN 0.02

typedef struct {
    ac_matrix original; /* the caller's rows */
    size_t *places;     /* where each of the nonzero rows lies among them */
    ac_matrix units;    /* the directions of those rows */
    float *masses, *scratch;
    ac_pair_set pairs;
    ac_arena arena;
} separation;

static void free_separation(separation *work) {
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

static bool listed_pairs_obey(const separation *work, ac_matrix rows, const size_t *places,
                              double limit) {
    for (size_t i = 0; i < work->pairs.count; i++) {
        ac_pair pair = work->pairs.items[i];
        const float *a = ac_row(rows, places ? places[pair.first] : pair.first),
                    *b = ac_row(rows, places ? places[pair.second] : pair.second);
        if (fabs(ac_cosine(a, b, rows.cols)) > limit)
            return false;
    }
    return work->pairs.count < AC_DUAL_MAX_PAIRS;
}

/* Sweeps that keep their multipliers converge on the nearest rows that obey tau, but only in the
 * limit. Sweeps that forget them, and aim a little below tau, get there in finite time. */
static void sweep(separation *work, double tau, int scan) {
    ac_pair_set *pairs = &work->pairs;
    double undershoot = 2e-6;
    for (int round = 0; round < SWEEPS_PER_SCAN; round++) {
        if (scan >= NEAREST_SCANS || (round >= SWEEPS_PER_SCAN / 2 && scan > 0))
            for (size_t i = 0; i < pairs->count; i++)
                pairs->items[i].multiplier = 0;
        if (scan > 0)
            undershoot = fmin(ldexp(1e-5, scan), AC_TIGHT_MARGIN / 2);
        double aim = fmax(tau - undershoot, 0);
        if (ac_dual_sweep((ac_dual_rows){work->units, .masses = work->masses}, pairs->items,
                          pairs->count, aim) < fmax((tau - aim) / 2, 2e-7))
            break;
    }
}

/* Rounding in the sweeps lets lengths drift. Rows that did not move are left exactly as they are.
 */
static void renormalize(separation *work) {
    for (size_t i = 0; i < work->units.rows; i++) {
        float *unit = ac_row(work->units, i);
        if (fabs(ac_norm(unit, work->units.cols) - 1) > 1e-7)
            ac_unit(unit, unit, work->units.cols);
    }
}

/* Gives the rows that moved their lengths back. */
static void write_back(separation *work) {
    size_t cols = work->units.cols;
    for (size_t i = 0; i < work->units.rows; i++) {
        float *row = ac_row(work->original, work->places[i]), *unit = ac_row(work->units, i);
        double length = ac_unit(work->scratch, row, cols);
        if (memcmp(work->scratch, unit, cols * sizeof *unit) == 0)
            continue;
        for (size_t k = 0; k < cols; k++)
            row[k] = (float)fmax(-__FLT_MAX__, fmin(unit[k] * length, __FLT_MAX__));
    }
}

bool ac_separate(ac_matrix rows, double tau, const float *masses, ac_error *error) {
    if (tau >= 1)
        return true;
    AC_SCOPED(free_separation) separation work = {0};
    if (!start(&work, rows, masses, error) ||
        !ac_check_welch_bound(work.units.rows, rows.cols, tau, error))
        return false;

    double threshold = tau - fmin(LIST_MARGIN, tau / 10) - ac_cosine_error(rows.cols);
    for (int scan = 0; scan < MAX_SCANS; scan++) {
        if (work.pairs.count == AC_DUAL_MAX_PAIRS)
            ac_pair_set_free(&work.pairs);
        if (!ac_pair_set_add_near(&work.pairs, work.units, threshold, AC_DUAL_MAX_PAIRS, error))
            return false;
        if (scan == 0 && listed_pairs_obey(&work, rows, work.places, tau + ACCEPTED))
            return true;
        if (scan > 0 && listed_pairs_obey(&work, work.units, NULL, tau + ACCEPTED / 2)) {
            write_back(&work);
            return true;
        }
        sweep(&work, tau, scan);
        renormalize(&work);
    }

    double coherence;
    if (!ac_pack(work.units, tau, &coherence, error))
        return false;
    if (coherence > tau + AC_TAU_TOLERANCE / 2)
        return ac_fail(error, AC_TAU_UNMET,
                       "tau %g cannot be met: the lowest coherence found for %zu rows in %zu "
                       "dimensions is %.6f; raise tau or use fewer rows",
                       tau, work.units.rows, rows.cols, coherence);
    write_back(&work);
    return true;
}
