#include "diversity/project.h"

#include "diversity/coherence.h"
#include "diversity/separate.h"
#include "linalg/vector.h"

#include <string.h>

enum { MAX_ATTEMPTS = 10 };

static bool has_moved(ac_matrix rows, ac_matrix original, size_t row) {
    return memcmp(ac_row(rows, row), ac_row(original, row), rows.cols * sizeof(float)) != 0;
}

static bool round_moved_rows(ac_matrix rows, ac_matrix original, ac_element type, ac_error *error) {
    for (size_t i = 0; i < rows.rows && type.size < sizeof(float); i++) {
        float *row = ac_row(rows, i);
        if (!has_moved(rows, original, i))
            continue;
        for (size_t k = 0; k < rows.cols; k++)
            row[k] = ac_element_round(type, row[k]);
        if (ac_find_nonfinite(row, rows.cols) < rows.cols)
            return ac_fail(error, AC_TAU_UNMET,
                           "turning row %zu overflows its 16-bit type; save it as float32", i + 1);
    }
    return true;
}

/* Rounding to 16 bits pushes about half of the tight pairs back over tau, so each attempt aims
 * further below it. */
static bool separate_and_round(const char *name, ac_matrix rows, ac_matrix original,
                               ac_projection task, ac_projection_result *result, ac_error *error) {

    double margin = 0;
    double lowest = 1;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && margin <= task.tau; attempt++) {
        memcpy(rows.data, original.data, ac_matrix_bytes(rows));
        if (!ac_separate_nearest(rows, task.tau - margin, &result->coherence_before, error)) {
            if (attempt == 0 || error->status != AC_TAU_UNMET)
                return false;
            break;
        }
        if (!round_moved_rows(rows, original, task.type, error) ||
            !ac_measure_matrix(name, rows, task.tau, &result->after, error))
            return false;
        double coherence = result->after.angles.coherence;
        if (coherence <= task.tau + 0.95 * AC_TAU_TOLERANCE)
            return true;
        lowest = fmin(lowest, coherence);
        margin = 1.3 * (margin + coherence - task.tau);
    }
    ac_error_set(error, AC_TAU_UNMET,
                 "tau %g cannot be met in %zu-bit numbers: after rounding, the lowest coherence is "
                 "%.6f; raise tau or use a wider type",
                 task.tau, 8 * task.type.size, lowest);
    return false;
}

static bool minimize(const char *name, ac_matrix rows, ac_matrix original, ac_projection task,
                     ac_projection_result *result, ac_error *error) {
    ac_angles start;
    ac_angles end;
    if (!ac_measure_angles(rows, 1, &start, error) ||
        !ac_minimize_coherence(rows, task.effort, error) ||
        !round_moved_rows(rows, original, task.type, error) ||
        !ac_measure_angles(rows, 1, &end, error))
        return false;
    result->coherence_before = start.coherence;
    if (end.coherence >= start.coherence)
        memcpy(rows.data, original.data, ac_matrix_bytes(rows));
    return ac_measure_matrix(name, rows, task.tau < 1 ? task.tau : AC_NO_TAU, &result->after,
                             error) &&
           ac_require_tau(&result->after, error);
}

static void measure_movement(ac_projection_result *result, ac_matrix rows, ac_matrix original) {
    size_t moved = 0;
    double degrees = 0;
    double most = 0;
    double change = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        const float *now = ac_row(rows, i);
        const float *before = ac_row(original, i);
        if (!has_moved(rows, original, i))
            continue;
        double turn = acos(ac_cosine(now, before, rows.cols)) * 180 / M_PI;
        moved++;
        degrees += turn;
        most = fmax(most, turn);
        for (size_t k = 0; k < rows.cols; k++)
            change += ((double)now[k] - before[k]) * ((double)now[k] - before[k]);
    }
    result->rows_moved = moved;
    result->mean_degrees = degrees / (double)ac_max(moved, 1);
    result->max_degrees = most;
    if (moved)
        result->relative_change = sqrt(change) / ac_norm(original.data, ac_matrix_size(original));
}

bool ac_project_rows(const char *name, ac_matrix rows, ac_projection task,
                     ac_projection_result *result, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix original = {ac_arena_copy(&arena, rows.data, ac_matrix_bytes(rows)), rows.rows,
                          rows.cols};
    if (!ac_arena_check(&arena, error))
        return false;
    *result = (ac_projection_result){0};
    bool ok = task.minimize ? minimize(name, rows, original, task, result, error)
                            : separate_and_round(name, rows, original, task, result, error);
    if (!ok)
        return false;
    /* ac_separate_nearest() reports the earlier coherence only if some pair was near tau. */
    result->coherence_before = fmax(result->coherence_before, result->after.angles.coherence);
    measure_movement(result, rows, original);
    return true;
}

json_t *ac_projection_to_json(const ac_projection_result *result) {
    json_t *entry = ac_matrix_angles_to_json(&result->after);
    ac_json_set_number(entry, "coherence_before", result->coherence_before);
    ac_json_set_count(entry, "rows_moved", result->rows_moved);
    ac_json_set_number(entry, "mean_degrees", result->mean_degrees);
    ac_json_set_number(entry, "max_degrees", result->max_degrees);
    ac_json_set_number(entry, "relative_change", result->relative_change);
    return entry;
}
