/* Rows rounded to 16 bits. Their dot products take half the time and half the cache of float32's,
 * and are within a known bound, so they can find what float32 then checks. */
#ifndef AC_LINALG_INT16_ROWS_H
#define AC_LINALG_INT16_ROWS_H

#include "linalg/matrix.h"

typedef struct {
    int16_t *values; /* each row padded with zeros to `stride` */
    float *steps;    /* each row's quantization step */
    size_t rows, cols, stride;
} ac_int16_rows;

/* Zero rows that the arena owns. */
ac_int16_rows ac_int16_rows_new(ac_arena *arena, size_t rows, size_t cols);

/* Rounds `factor` times the values into a row. The result must be about 1 long, or zero. */
void ac_int16_row_set(const ac_int16_rows *rows, size_t row, const float *values, float factor);

/* An upper bound on the length of a row's rounding error. */
static inline float ac_int16_row_error(const ac_int16_rows *rows, size_t row) {
    return 0.51F * __builtin_sqrtf((float)rows->cols) * rows->steps[row];
}

/* The distance of a row from `factor` times the values. */
float ac_int16_row_distance(const ac_int16_rows *rows, size_t row, const float *values,
                            float factor);

/* Writes the dot products of each of the first `dots.rows` rows with `dots.cols` chosen ones, on
 * all threads. */
void ac_int16_dot_table(const ac_int16_rows *rows, const uint32_t *chosen, ac_matrix dots);

#endif
