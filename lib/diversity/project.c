#include "diversity/project.h"

#include "diversity/coherence.h"
#include "diversity/report.h"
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
static json_t *separate_and_round(const char *name, ac_matrix rows, ac_matrix original,
                                  ac_projection task, double *before, ac_error *error) {

    double margin = 0, lowest = 1;
    for (int attempt = 0; attempt < MAX_ATTEMPTS && margin <= task.tau; attempt++) {
        memcpy(rows.data, original.data, ac_matrix_bytes(rows));
        if (!ac_separate_nearest(rows, task.tau - margin, before, error)) {
            if (attempt == 0 || error->status != AC_TAU_UNMET)
                return NULL;
            break;
        }
        json_t *description = round_moved_rows(rows, original, task.type, error)
                                  ? ac_describe_angles(name, rows, task.tau, error)
                                  : NULL;
        double coherence = ac_json_get_number(description, "coherence");
        if (!description || coherence <= task.tau + 0.95 * AC_TAU_TOLERANCE)
            return description;
        json_decref(description);
        lowest = fmin(lowest, coherence);
        margin = 1.3 * (margin + coherence - task.tau);
    }
    ac_error_set(error, AC_TAU_UNMET,
                 "tau %g cannot be met in %zu-bit numbers: after rounding, the lowest coherence is "
                 "%.6f; raise tau or use a wider type",
                 task.tau, 8 * task.type.size, lowest);
    return NULL;
}

static json_t *minimize(const char *name, ac_matrix rows, ac_matrix original, ac_projection task,
                        double *before, ac_error *error) {
    ac_angles start, end;
    if (!ac_measure_angles(rows, 1, &start, error) ||
        !ac_minimize_coherence(rows, task.effort, error) ||
        !round_moved_rows(rows, original, task.type, error) ||
        !ac_measure_angles(rows, 1, &end, error))
        return NULL;
    if (end.coherence >= (*before = start.coherence))
        memcpy(rows.data, original.data, ac_matrix_bytes(rows));
    json_auto_t *description = ac_describe_angles(name, rows, task.tau < 1 ? task.tau : -1, error);
    return description && ac_require_tau(description, error) ? json_incref(description) : NULL;
}

static void describe_movement(json_t *description, ac_matrix rows, ac_matrix original) {
    size_t moved = 0;
    double degrees = 0, most = 0, change = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        const float *now = ac_row(rows, i), *before = ac_row(original, i);
        if (!has_moved(rows, original, i))
            continue;
        double turn = acos(ac_cosine(now, before, rows.cols)) * 180 / M_PI;
        moved++;
        degrees += turn;
        most = fmax(most, turn);
        for (size_t k = 0; k < rows.cols; k++)
            change += ((double)now[k] - before[k]) * ((double)now[k] - before[k]);
    }
    ac_json_set_count(description, "rows_moved", moved);
    ac_json_set_number(description, "mean_degrees", degrees / (double)ac_max(moved, 1));
    ac_json_set_number(description, "max_degrees", most);
    ac_json_set_number(description, "relative_change",
                       moved ? sqrt(change) / ac_norm(original.data, ac_matrix_size(original)) : 0);
}

json_t *ac_project_rows(const char *name, ac_matrix rows, ac_projection task, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix original = {ac_arena_copy(&arena, rows.data, ac_matrix_bytes(rows)), rows.rows,
                          rows.cols};
    double before = 0;
    json_t *description = ac_arena_check(&arena, error)
                              ? (task.minimize ? minimize : separate_and_round)(
                                    name, rows, original, task, &before, error)
                              : NULL;
    if (!description)
        return NULL;
    ac_json_set_number(description, "coherence_before",
                       fmax(before, ac_json_get_number(description, "coherence")));
    describe_movement(description, rows, original);
    return description;
}
