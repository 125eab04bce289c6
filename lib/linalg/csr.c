#include "linalg/csr.h"

#include <stdlib.h>
#include <string.h>

bool ac_csr_reserve(ac_csr *csr, size_t rows, size_t entries, ac_error *error) {
    if (entries > UINT32_MAX)
        return ac_fail(error, AC_BAD_DATA, "more than 2^32 nonzeros in one block of rows");
    return AC_GROW(csr->ends, csr->end_capacity, rows, error) &&
           AC_GROW(csr->columns, csr->column_capacity, entries, error) &&
           AC_GROW(csr->values, csr->value_capacity, entries, error);
}

bool ac_csr_add_row(ac_csr *csr, ac_sparse_row row, ac_error *error) {
    if (!ac_csr_reserve(csr, csr->rows + 1, csr->entries + row.count, error))
        return false;
    for (size_t i = 0; i < row.count; i++) {
        csr->columns[csr->entries + i] = row.columns[i];
        csr->values[csr->entries + i] = row.values[i];
    }
    csr->entries += row.count;
    csr->ends[csr->rows++] = (uint32_t)csr->entries;
    return true;
}

bool ac_csr_append(ac_csr *csr, const ac_csr *more, ac_error *error) {
    for (size_t row = 0; row < more->rows; row++)
        if (!ac_csr_add_row(csr, ac_csr_row(more, row), error))
            return false;
    return true;
}

bool ac_csr_is_valid(const ac_csr *csr, size_t cols) {
    size_t start = 0;
    for (size_t row = 0; row < csr->rows; start = csr->ends[row++]) {
        if (csr->ends[row] < start || csr->ends[row] > csr->entries)
            return false;
        for (size_t i = start; i < csr->ends[row]; i++)
            if (csr->columns[i] >= cols || (i > start && csr->columns[i] <= csr->columns[i - 1]))
                return false;
    }
    return start == csr->entries;
}

void ac_sparse_row_expand(ac_sparse_row row, float *dense, size_t cols) {
    memset(dense, 0, cols * sizeof *dense);
    for (size_t i = 0; i < row.count; i++)
        dense[row.columns[i]] = row.values[i];
}

void ac_csr_free(ac_csr *csr) {
    free(csr->ends);
    free(csr->columns);
    free(csr->values);
    *csr = (ac_csr){0};
}
