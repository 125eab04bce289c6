#include "diversity/near_pairs.h"

#include "linalg/vector.h"

#include <stdlib.h>

enum { BAND = 64, RUN = 16, PAIRS_AT_ONCE = 2048 };

/* Covers rounding in the cosines and the paths. */
#define SAFETY 1e-4F

#define MIN_RADIUS 1e-3F
#define MAX_RADIUS 0.4F
#define MIN_FIRST_RADIUS 5e-3F

#define JOINING_SHARE 0.9F

/* Path lengths are reset at this size, before one step is lost in their rounding. */
#define MAX_PATH 16

/* The cost model of adapt_radius(), in multiply-adds of a scan: DOT_COST for each column of an
 * exact check, and LIST_COST for each visit to a listed pair. Only checks that find their pair more
 * than a radius below the threshold count, since a smaller radius would not avoid the others.
 * DOT_COST is several times the true cost, because such checks multiply as the radius grows. */
#define DOT_COST 60.0
#define LIST_COST 120.0

bool ac_near_pairs_init(ac_near_pairs *near, size_t rows, size_t cols, double threshold,
                        ac_error *error) {
    *near = (ac_near_pairs){
        .threshold = (float)threshold,
        .radius = fmaxf(MIN_FIRST_RADIUS, (float)(threshold - 3 / sqrt((double)cols)) / 2)};
    ac_arena *arena = &near->arena;
    near->references = ac_int16_rows_new(arena, rows, cols);
    near->cosines = ac_matrix_new(arena, rows, ac_min(BAND, rows));
    near->paths = AC_NEW(arena, float, rows);
    near->radii = AC_NEW(arena, float, rows);
    near->safe_until = AC_NEW(arena, float, rows);
    near->strays = AC_NEW(arena, uint32_t, rows);
    near->is_stray = AC_NEW(arena, bool, rows);
    return ac_arena_check(arena, error);
}

/* A bound on a row's distance from its reference. */
static float drift_bound(const ac_near_pairs *near, size_t row) {
    return near->radii[row] - (near->safe_until[row] - near->paths[row]);
}

static float inverse(float length) {
    return length > 0 ? 1 / length : 0;
}

/* Whether a row has used up this share of its radius. */
static bool has_drifted(ac_near_pairs *near, ac_matrix rows, const float *lengths, size_t row,
                        float share) {
    if (drift_bound(near, row) < share * near->radii[row])
        return false;
    float drift =
        ac_int16_row_distance(&near->references, row, ac_row(rows, row), inverse(lengths[row]));
    near->safe_until[row] = near->paths[row] + near->radii[row] - drift;
    return !(drift < share * near->radii[row]);
}

/* Marks and counts the strays: the rows that have left their radius, and so need a new reference.
 * If there is one, rows near the edge of theirs are marked too, since a scan reads all references
 * even for a single stray. */
static size_t mark_strays(ac_near_pairs *near, ac_matrix rows, const float *lengths) {
    bool any = false;
    size_t count = 0;
    for (size_t row = 0; row < rows.rows && !any; row++)
        any = has_drifted(near, rows, lengths, row, 1);
    for (size_t row = 0; row < rows.rows && any; row++) {
        near->is_stray[row] = has_drifted(near, rows, lengths, row, JOINING_SHARE);
        count += near->is_stray[row];
    }
    return count;
}

/* Lists the strays, gives them new references, and counts them. */
static size_t find_strays(ac_near_pairs *near, ac_matrix rows, const float *lengths) {
    bool all = !near->primed;
    for (size_t row = 0; row < rows.rows; row++)
        all |= !(near->paths[row] < MAX_PATH);
    size_t count = all ? rows.rows : mark_strays(near, rows, lengths);
    if (count == 0)
        return 0;
    /* Once the strays add up to 40% of the rows, rescan all rows. That needs only half of the Gram
     * matrix, and makes all references equally fresh. */
    all = 5 * (near->strays_since_full + count) > 2 * rows.rows;
    near->strays_since_full = all ? 0 : near->strays_since_full + count;
    count = 0;
    for (size_t row = 0; row < rows.rows; row++) {
        near->is_stray[row] |= all;
        if (!near->is_stray[row])
            continue;
        near->strays[count++] = (uint32_t)row;
        ac_int16_row_set(&near->references, row, ac_row(rows, row), inverse(lengths[row]));
        if (all)
            near->paths[row] = 0;
        near->radii[row] = near->radius + ac_int16_row_error(&near->references, row);
        near->safe_until[row] = near->paths[row] + near->radius;
    }
    return count;
}

/* A band of strays, and the largest rounding error of their 16-bit references. */
typedef struct {
    const uint32_t *rows;
    size_t count;
    float error;
} stray_band;

/* Adds to the watched list the near pairs between one row and a band of strays. */
static bool watch_row(ac_near_pairs *near, uint32_t other, stray_band band, const float *cosines,
                      ac_error *error) {
    /* A rounded reference may be longer than 1, and then magnifies the other row's drift. */
    float limit = near->threshold - SAFETY - band.error * (1 + near->radii[other]);
    float reach = limit - near->radius - near->radii[other];
    if (!AC_GROW(near->watched, near->watched_capacity, near->watched_count + band.count, error))
        return false;
    for (size_t first = 0; first < band.count; first += RUN) {
        size_t end = ac_min(first + RUN, band.count);
        int any = 0; /* few runs hold a near pair, and this test vectorizes */
        for (size_t i = first; i < end; i++)
            any |= fabsf(cosines[i]) >= reach;
        for (size_t i = first; any && i < end; i++) {
            uint32_t row = band.rows[i];
            float size = fabsf(cosines[i]);
            if (size < reach || (near->is_stray[other] && other >= row))
                continue;
            float due =
                near->paths[row] + near->paths[other] + limit - size - drift_bound(near, other);
            near->watched[near->watched_count++] =
                (ac_watched_pair){other < row ? other : row, other < row ? row : other, due};
        }
    }
    return true;
}

static bool rescan(ac_near_pairs *near, size_t count, ac_error *error) {
    const ac_int16_rows *references = &near->references;
    size_t kept = 0;
    for (size_t i = 0; i < near->watched_count; i++) {
        ac_watched_pair pair = near->watched[i];
        near->watched[kept] = pair;
        kept += !(near->is_stray[pair.first] | near->is_stray[pair.second]);
    }
    near->watched_count = kept;
    for (size_t first = 0; first < count; first += BAND) {
        stray_band band = {near->strays + first, ac_min(BAND, count - first), 0};
        for (size_t i = 0; i < band.count; i++)
            band.error = fmaxf(band.error, ac_int16_row_error(references, band.rows[i]));
        size_t others = count == references->rows ? first + band.count : references->rows;
        ac_matrix cosines = {near->cosines.data, others, band.count};
        ac_int16_dot_table(references, band.rows, cosines);
        near->scan_cost +=
            (double)((band.count + 8) * others) * ((double)references->cols + LIST_COST);
        for (uint32_t other = 0; other < others; other++)
            if (!watch_row(near, other, band, ac_row(cosines, other), error))
                return false;
    }
    near->primed = true;
    return true;
}

/* A larger radius makes scans rarer and checks more frequent. It moves to where they cost alike. */
static void adapt_radius(ac_near_pairs *near) {
    double rows = (double)near->references.rows;
    if (near->scan_cost + near->check_cost < rows * rows * (double)near->references.cols)
        return;
    double change = pow(near->scan_cost / (near->check_cost + 1), 0.2);
    near->radius =
        fminf(MAX_RADIUS, fmaxf(MIN_RADIUS, near->radius * (float)fmin(1.3, fmax(0.7, change))));
    near->scan_cost = 0;
    near->check_cost = 0;
}

static float travelled(const ac_near_pairs *near, ac_watched_pair pair) {
    return near->paths[pair.first] + near->paths[pair.second];
}

/* Computes the exact cosine of each of these pairs that is due for a check, and appends those over
 * the threshold to `found`, which has room for all. */
AC_INLINE void check_due_body(ac_near_pairs *near, ac_matrix rows, const float *lengths,
                              ac_watched_pair *pairs, size_t count) {
    uint16_t due[PAIRS_AT_ONCE] = {0};
    size_t due_count = 0;
    for (size_t i = 0; i < count; i++) {
        due[due_count] = (uint16_t)i;
        due_count += !(travelled(near, pairs[i]) < pairs[i].due);
    }
    size_t far_count = 0;
    for (size_t i = 0; i < due_count; i++) {
        ac_watched_pair *pair = &pairs[due[i]];
        float dot = ac_dot(ac_row(rows, pair->first), ac_row(rows, pair->second), rows.cols);
        float product = lengths[pair->first] * lengths[pair->second];
        float size = product > 0 ? fabsf(dot) / product : 0;
        pair->due = travelled(near, *pair) + near->threshold - SAFETY - size;
        far_count += near->threshold - size > near->radius;
        if (size > near->threshold)
            near->found[near->found_count++] =
                (ac_pair){.first = pair->first, .second = pair->second};
    }
    near->check_cost += DOT_COST * (double)(far_count * rows.cols) + LIST_COST * (double)count;
}
AC_VECTORIZED(check_due,
              (ac_near_pairs * near, ac_matrix rows, const float *lengths, ac_watched_pair *pairs,
               size_t count),
              (near, rows, lengths, pairs, count))

static int by_rows(const void *left, const void *right) {
    const ac_pair *a = left;
    const ac_pair *b = right;
    return a->second != b->second ? (a->second > b->second) - (a->second < b->second)
                                  : (a->first > b->first) - (a->first < b->first);
}

bool ac_near_pairs_find(ac_near_pairs *near, ac_matrix rows, const float *lengths,
                        ac_error *error) {
    size_t strays = find_strays(near, rows, lengths);
    near->found_count = 0;
    if (strays && !rescan(near, strays, error))
        return false;
    for (size_t first = 0; first < near->watched_count; first += PAIRS_AT_ONCE) {
        size_t count = ac_min(PAIRS_AT_ONCE, near->watched_count - first);
        if (!AC_GROW(near->found, near->found_capacity, near->found_count + count, error))
            return false;
        check_due(near, rows, lengths, near->watched + first, count);
    }
    adapt_radius(near);
    if (near->found_count)
        qsort(near->found, near->found_count, sizeof *near->found, by_rows);
    return true;
}

void ac_near_pairs_free(ac_near_pairs *near) {
    free(near->watched);
    free(near->found);
    ac_arena_free(&near->arena);
}
