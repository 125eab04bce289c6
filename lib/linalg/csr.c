#include "linalg/csr.h"

#include "base/memory.h"
#include "linalg/vector.h"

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
    if (!ac_csr_reserve(csr, csr->rows + more->rows, csr->entries + more->entries, error))
        return false;
    for (size_t row = 0; row < more->rows; row++)
        csr->ends[csr->rows++] = (uint32_t)csr->entries + more->ends[row];
    if (more->entries) {
        memcpy(csr->columns + csr->entries, more->columns, more->entries * sizeof *csr->columns);
        memcpy(csr->values + csr->entries, more->values, more->entries * sizeof *csr->values);
    }
    csr->entries += more->entries;
    return true;
}

bool ac_csr_transpose(ac_csr *out, const ac_csr *csr, size_t cols, ac_error *error) {
    if (!ac_csr_reserve(out, cols, csr->entries, error))
        return false;
    out->rows = cols;
    out->entries = csr->entries;
    /* Each end first counts its row's entries, then marks its start, and moves on as it fills. */
    for (size_t column = 0; column < cols; column++)
        out->ends[column] = 0;
    for (size_t i = 0; i < csr->entries; i++)
        out->ends[csr->columns[i]]++;
    for (uint32_t column = 0, start = 0; column < cols; column++) {
        start += out->ends[column];
        out->ends[column] = start - out->ends[column];
    }
    for (size_t row = 0; row < csr->rows; row++) {
        ac_sparse_row entries = ac_csr_row(csr, row);
        for (size_t i = 0; i < entries.count; i++) {
            uint32_t place = out->ends[entries.columns[i]]++;
            out->columns[place] = (uint32_t)row;
            out->values[place] = entries.values[i];
        }
    }
    return true;
}

bool ac_csr_add_entry(ac_csr *csr, size_t column, float value, ac_error *error) {
    if (!ac_csr_reserve(csr, csr->rows, csr->entries + 1, error))
        return false;
    csr->columns[csr->entries] = (uint32_t)column;
    csr->values[csr->entries++] = value;
    return true;
}

typedef struct {
    uint32_t column;
    float value;
} entry;

static int by_column(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static bool sort_entries(ac_csr *csr, size_t start, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = csr->entries - start;
    entry *entries = AC_NEW(&arena, entry, count);
    if (!entries)
        return ac_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        entries[i] = (entry){csr->columns[start + i], csr->values[start + i]};
    qsort(entries, count, sizeof *entries, by_column);
    csr->entries = start;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && entries[i].column == entries[i - 1].column) {
            csr->values[csr->entries - 1] += entries[i].value;
        } else {
            csr->columns[csr->entries] = entries[i].column;
            csr->values[csr->entries++] = entries[i].value;
        }
    }
    return true;
}

bool ac_csr_end_row(ac_csr *csr, bool *repeated, ac_error *error) {
    size_t start = csr->rows ? csr->ends[csr->rows - 1] : 0;
    size_t given = csr->entries;
    size_t sorted = start + 1;
    while (sorted < given && csr->columns[sorted - 1] < csr->columns[sorted])
        sorted++;
    if (!ac_csr_reserve(csr, csr->rows + 1, given, error) ||
        (sorted < given && !sort_entries(csr, start, error)))
        return false;
    *repeated = csr->entries < given;
    csr->ends[csr->rows++] = (uint32_t)csr->entries;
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

void ac_sparse_times_rows(const ac_csr *sparse, ac_matrix dense, ac_matrix out) {
    for (size_t i = 0; i < sparse->rows; i++) {
        ac_sparse_row row = ac_csr_row(sparse, i);
        for (size_t j = 0; j < dense.rows; j++) {
            double sum = 0;
            for (size_t k = 0; k < row.count; k++)
                sum += (double)row.values[k] * ac_row(dense, j)[row.columns[k]];
            ac_row(out, i)[j] = (float)sum;
        }
    }
}

void ac_csr_make_unit(ac_csr *csr) {
    for (size_t row = 0, start = 0; row < csr->rows; start = csr->ends[row++])
        ac_unit(csr->values + start, csr->values + start, csr->ends[row] - start);
}

void ac_csr_free(ac_csr *csr) {
    free(csr->ends);
    free(csr->columns);
    free(csr->values);
    *csr = (ac_csr){0};
}
