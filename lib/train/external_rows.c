/* The search for near pairs (diversity/near_pairs.h) must know how far each row has moved, which an
 * external optimizer does not say. So one pass compares each row a with its copy b from the last
 * step, and refreshes the copy. The directions differ by at most |a - b| / sqrt(|a| |b|), since
 * |a - b|^2 = (|a| - |b|)^2 + |a| |b| |unit(a) - unit(b)|^2. The solver then works on the copy,
 * whose rows are contiguous however the weights are laid out. */
#include "train/external_rows.h"

#include "base/threads.h"
#include "diversity/coherence.h"
#include "linalg/cpu.h"
#include "linalg/vector.h"

#include <omp.h>
#include <string.h>

/* Rows are gathered in bands. Where the units are columns, this many share a cache line. */
enum { BAND = 16 };

bool ac_external_rows_init(ac_external_rows *external, size_t rows, size_t cols, double tau,
                           ac_error *error) {
    *external = (ac_external_rows){0};
    if (!ac_check_welch_bound(rows, cols, tau, error))
        return false;
    external->matrix = (ac_unit_rows){
        .name = "weights", .rows = ac_matrix_new(&external->arena, rows, cols), .tau = tau};
    external->paths_before = AC_NEW(&external->arena, float, rows);
    return ac_arena_check(&external->arena, error) &&
           ac_unit_rows_init(&external->matrix, &(ac_diversity_settings){.solver = AC_SOLVER_DUAL},
                             error);
}

static float *run_of(ac_strided_rows weights, size_t row, size_t run) {
    return weights.data + (ptrdiff_t)row * weights.row_stride + (ptrdiff_t)run * weights.run_stride;
}

static void gather(ac_strided_rows weights, size_t first, ac_matrix band) {
    for (size_t run = 0; run < band.cols / weights.run; run++) {
        for (size_t i = 0; i < band.rows; i++) {
            const float *source = run_of(weights, first + i, run);
            float *target = ac_row(band, i) + run * weights.run;
            if (weights.run == 1)
                *target = *source;
            else
                memcpy(target, source, weights.run * sizeof *target);
        }
    }
}

/* Returns whether the weights changed. */
static bool scatter(ac_strided_rows weights, ac_matrix rows, size_t row) {
    bool changed = false;
    for (size_t run = 0; run < rows.cols / weights.run; run++) {
        float *target = run_of(weights, row, run);
        const float *source = ac_row(rows, row) + run * weights.run;
        for (size_t k = 0; k < weights.run; k++) {
            changed |= target[k] != source[k];
            target[k] = source[k];
        }
    }
    return changed;
}

AC_INLINE void follow_row_body(ac_unit_rows *matrix, size_t row, const float *values) {
    float *copy = ac_row(matrix->rows, row);
    size_t cols = matrix->rows.cols;
    float square = 0;
    float change = 0;
#pragma omp simd reduction(+ : square, change)
    for (size_t k = 0; k < cols; k++) {
        square += values[k] * values[k];
        change += (values[k] - copy[k]) * (values[k] - copy[k]);
        copy[k] = values[k];
    }
    float length = sqrtf(square);
    if (change != 0) /* unit vectors are at most 2 apart; fminf() also turns 0 / 0 into 2 */
        matrix->near.paths[row] += fminf(2, sqrtf(change / (length * matrix->lengths[row])));
    matrix->lengths[row] = length;
}
AC_VECTORIZED(follow_row, (ac_unit_rows * matrix, size_t row, const float *values),
              (matrix, row, values))

static bool follow(ac_external_rows *external, ac_strided_rows weights, ac_error *error) {
    ac_matrix rows = external->matrix.rows;
    size_t threads = ac_matrix_size(rows) > 1 << 15 ? (size_t)ac_threads() : 1;
    bool is_contiguous = weights.run == rows.cols;
    if (!is_contiguous && external->bands.rows < threads * BAND)
        external->bands = ac_matrix_new(&external->arena, threads * BAND, rows.cols);
    if (!ac_arena_check(&external->arena, error))
        return false;
#pragma omp parallel for num_threads(threads)
    for (size_t first = 0; first < rows.rows; first += BAND) {
        size_t count = ac_min(BAND, rows.rows - first);
        ac_matrix band = {0};
        if (!is_contiguous) {
            band = ac_row_range(external->bands, (size_t)omp_get_thread_num() * BAND, count);
            gather(weights, first, band);
        }
        for (size_t i = 0; i < count; i++)
            follow_row(&external->matrix, first + i,
                       is_contiguous ? run_of(weights, first + i, 0) : ac_row(band, i));
    }
    size_t bad = ac_find_nonfinite(external->matrix.lengths, rows.rows);
    if (bad == rows.rows)
        return true;
    ac_unit_rows_restart(&external->matrix);
    return ac_fail(error, AC_BAD_DATA, "row %zu: NaN, infinity, or values too large for float32",
                   bad + 1);
}

bool ac_external_rows_step(ac_external_rows *external, ac_strided_rows weights, size_t *turned,
                           ac_error *error) {
    ac_unit_rows *matrix = &external->matrix;
    *turned = 0;
    if (matrix->tau >= 1)
        return true;
    if (!follow(external, weights, error))
        return false;
    size_t rows = matrix->rows.rows;
    memcpy(external->paths_before, matrix->near.paths, rows * sizeof(float));
    matrix->reached_tau = false;
    if (!ac_unit_rows_constrain(matrix, error))
        return false;
    /* A row may have turned if its path has grown, or if a full scan has since reset its path to
     * 0. */
    for (size_t row = 0; matrix->reached_tau && row < rows; row++)
        if (matrix->near.paths[row] != external->paths_before[row] || matrix->near.paths[row] == 0)
            *turned += scatter(weights, matrix->rows, row);
    return true;
}

void ac_external_rows_free(ac_external_rows *external) {
    ac_unit_rows_free(&external->matrix);
    ac_arena_free(&external->arena);
}
