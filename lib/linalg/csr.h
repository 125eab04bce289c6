/* Growing sparse rows in compressed form. */
#ifndef AC_LINALG_CSR_H
#define AC_LINALG_CSR_H

#include "linalg/matrix.h"

#include <stddef.h>
#include <stdint.h>

/* Zero-initialize to get an empty one. Columns ascend within a row. */
typedef struct {
    uint32_t *ends; /* row r holds the entries from ends[r - 1] (0 for the first) up to ends[r] */
    uint32_t *columns;
    float *values;
    size_t rows, entries;
    size_t end_capacity, column_capacity, value_capacity;
} ac_csr;

typedef struct {
    const uint32_t *columns;
    const float *values;
    size_t count;
} ac_sparse_row;

static inline ac_sparse_row ac_csr_row(const ac_csr *csr, size_t row) {
    size_t start = row ? csr->ends[row - 1] : 0;
    return (ac_sparse_row){csr->columns + start, csr->values + start, csr->ends[row] - start};
}

/* The value in a column of a short row; 0 if it has none there. */
static inline float ac_sparse_row_at(ac_sparse_row row, size_t column) {
    for (size_t i = 0; i < row.count; i++)
        if (row.columns[i] == column)
            return row.values[i];
    return 0;
}

/* Makes room for these totals. */
bool ac_csr_reserve(ac_csr *csr, size_t rows, size_t entries, ac_error *error);

bool ac_csr_add_row(ac_csr *csr, ac_sparse_row row, ac_error *error);
bool ac_csr_append(ac_csr *csr, const ac_csr *more, ac_error *error);

/* Replaces `out` with the transpose of rows that have `cols` columns. */
bool ac_csr_transpose(ac_csr *out, const ac_csr *csr, size_t cols, ac_error *error);

/* Builds a row from entries in any order. Ending it sorts them, sums those of one column, and sets
 * whether there were such. */
bool ac_csr_add_entry(ac_csr *csr, size_t column, float value, ac_error *error);
bool ac_csr_end_row(ac_csr *csr, bool *repeated, ac_error *error);

/* Whether rows from a file keep the rules above, within `cols` columns. */
bool ac_csr_is_valid(const ac_csr *csr, size_t cols);

/* Writes all `cols` values of a row. */
void ac_sparse_row_expand(ac_sparse_row row, float *dense, size_t cols);

/* out = sparse * dense', the dot product of each row of the one with each of the other. */
void ac_sparse_times_rows(const ac_csr *sparse, ac_matrix dense, ac_matrix out);

/* Scales each row that is not zero to length 1. */
void ac_csr_make_unit(ac_csr *csr);

static inline void ac_csr_clear(ac_csr *csr) {
    csr->rows = 0;
    csr->entries = 0;
}

void ac_csr_free(ac_csr *csr);

#endif
