/* Each centre v starts as the largest residual, and takes a few steps of the power method,
 *     v = unit(sum of (r . v) r),
 * over the residuals r that are closer to it than chance. Those then lose their part along v, so
 * that the next centre finds something else. */
#include "learning/residual_clusters.h"

#include "linalg/vector.h"

#include <string.h>

enum { POWER_STEPS = 2 };

/* A cosine by chance has the deviation 1 / sqrt(cols). A member's is this many of those. */
#define MEMBER_DEVIATIONS 3.0
#define MAX_MEMBER_COSINE 0.7

typedef struct {
    ac_matrix residuals;
    bool is_signed;
    float *energies; /* the residuals' squared lengths */
    float *parts;    /* their products with the centre; 0 for those that are no members */
} clustering;

AC_INLINE void find_members(clustering *work, const float *centre) {
    size_t cols = work->residuals.cols;
    float least = (float)fmin(MEMBER_DEVIATIONS / sqrt((double)cols), MAX_MEMBER_COSINE);
    for (size_t i = 0; i < work->residuals.rows; i++) {
        float part = ac_dot(ac_row(work->residuals, i), centre, cols);
        bool is_member =
            (work->is_signed || part > 0) && part * part > least * least * work->energies[i];
        work->parts[i] = is_member ? part : 0;
    }
}

AC_INLINE void find_centre_body(clustering *work, float *centre) {
    ac_matrix residuals = work->residuals;
    size_t cols = residuals.cols;
    ac_unit(centre, ac_row(residuals, ac_argmax(work->energies, residuals.rows)), cols);
    for (size_t step = 0; step < POWER_STEPS; step++) {
        find_members(work, centre);
        memset(centre, 0, cols * sizeof *centre);
        for (size_t i = 0; i < residuals.rows; i++)
            if (work->parts[i] != 0)
                ac_add_scaled(centre, work->parts[i], ac_row(residuals, i), cols);
        ac_unit(centre, centre, cols);
    }
    for (size_t i = 0; i < residuals.rows; i++) {
        float *residual = ac_row(residuals, i);
        if (work->parts[i] == 0)
            continue;
        ac_add_scaled(residual, -ac_dot(residual, centre, cols), centre, cols);
        work->energies[i] = ac_dot(residual, residual, cols);
    }
}
AC_VECTORIZED(find_centre, (clustering * work, float *centre), (work, centre))

bool ac_cluster_residuals(ac_matrix residuals, bool is_signed, ac_matrix centres, ac_error *error) {
    AC_SCRATCH arena = {0};
    clustering work = {residuals, is_signed, AC_NEW(&arena, float, residuals.rows),
                       AC_NEW(&arena, float, residuals.rows)};
    if (!ac_arena_check(&arena, error))
        return false;
    /* At a total length of 1, no square overflows or vanishes. */
    ac_unit(residuals.data, residuals.data, ac_matrix_size(residuals));
    for (size_t i = 0; i < residuals.rows; i++)
        work.energies[i] = ac_dot(ac_row(residuals, i), ac_row(residuals, i), residuals.cols);
    for (size_t m = 0; m < centres.rows; m++)
        find_centre(&work, ac_row(centres, m));
    return true;
}
