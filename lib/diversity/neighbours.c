#include "diversity/neighbours.h"

#include "diversity/coherence.h"

#include <math.h>

typedef struct {
    size_t *nearest;
    float *cosines;
} neighbours;

static void offer(const neighbours *found, size_t row, size_t other, float cosine) {
    if (cosine > found->cosines[row] || found->nearest[row] == row) {
        found->cosines[row] = fminf(cosine, 1);
        found->nearest[row] = other;
    }
}

static bool visit(void *context, size_t row, const float *cosines, size_t count, ac_error *error) {
    (void)error;
    for (size_t other = 0; other < count; other++) {
        offer(context, row, other, fabsf(cosines[other]));
        offer(context, other, row, fabsf(cosines[other]));
    }
    return true;
}

bool ac_nearest_unit_neighbours(ac_matrix units, size_t *nearest, float *cosines, ac_error *error) {
    for (size_t row = 0; row < units.rows; row++) {
        nearest[row] = row;
        cosines[row] = 0;
    }
    return units.rows < 2 || ac_scan_cosines(units, (ac_row_choice){0}, visit,
                                             &(neighbours){nearest, cosines}, error);
}

bool ac_nearest_neighbours(ac_matrix rows, size_t *nearest, float *cosines, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix units = ac_matrix_new(&arena, rows.rows, rows.cols);
    if (!ac_arena_check(&arena, error))
        return false;
    ac_split_rows(rows, units, NULL);
    return ac_nearest_unit_neighbours(units, nearest, cosines, error);
}
