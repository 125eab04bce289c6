/* A view of contiguous float rows. It owns nothing. */
#ifndef AC_LINALG_MATRIX_H
#define AC_LINALG_MATRIX_H

#include "base/memory.h"

typedef struct {
    float *data;
    size_t rows, cols;
} ac_matrix;

static inline float *ac_row(ac_matrix matrix, size_t row) {
    return matrix.data + row * matrix.cols;
}

static inline size_t ac_matrix_size(ac_matrix matrix) {
    return matrix.rows * matrix.cols;
}

static inline size_t ac_matrix_bytes(ac_matrix matrix) {
    return ac_matrix_size(matrix) * sizeof(float);
}

/* Up to `count` rows from `first` on. */
static inline ac_matrix ac_row_range(ac_matrix matrix, size_t first, size_t count) {
    return (ac_matrix){ac_row(matrix, first), ac_min(count, matrix.rows - first), matrix.cols};
}

/* A zero matrix that the arena owns. */
static inline ac_matrix ac_matrix_new(ac_arena *arena, size_t rows, size_t cols) {
    return (ac_matrix){AC_NEW(arena, float, ac_product(rows, cols)), rows, cols};
}

/* Writes each row's direction, and its length if `lengths` is not NULL. `units` may be `rows`. */
void ac_split_rows(ac_matrix rows, ac_matrix units, float *lengths);

#endif
