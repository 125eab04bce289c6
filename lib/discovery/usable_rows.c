#include "discovery/usable_rows.h"

#include "io/bytes.h"
#include "linalg/vector.h"

#include <string.h>

void ac_drop_zero_rows(ac_matrix *rows) {
    size_t kept = 0;
    for (size_t row = 0; row < rows->rows; row++)
        if (ac_norm(ac_row(*rows, row), rows->cols) > 0)
            memmove(ac_row(*rows, kept++), ac_row(*rows, row), rows->cols * sizeof(float));
    rows->rows = kept;
}

bool ac_drop_repeated_rows(ac_matrix *rows, size_t least_nonzeros, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t bytes = rows->cols * sizeof(float);
    /* A hash table with linear probing. A slot holds a kept row's number, counting from 1. */
    size_t slot_count = 2 * rows->rows + 1;
    size_t *slots = AC_NEW(&arena, size_t, slot_count);
    if (!ac_arena_check(&arena, error))
        return false;
    size_t kept = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        const float *values = ac_row(*rows, row);
        size_t slot = ac_checksum(0, values, bytes) % slot_count;
        while (slots[slot] && memcmp(ac_row(*rows, slots[slot] - 1), values, bytes) != 0)
            slot = (slot + 1) % slot_count;
        size_t nonzeros = 0;
        for (size_t k = 0; slots[slot] && k < rows->cols; k++)
            nonzeros += values[k] != 0;
        if (slots[slot] && nonzeros >= least_nonzeros)
            continue;
        memmove(ac_row(*rows, kept), values, bytes);
        slots[slot] = ++kept;
    }
    rows->rows = kept;
    return true;
}

double ac_scale_to_unit_size(ac_matrix rows) {
    size_t size = ac_matrix_size(rows);
    double scale = exp2(round(log2(ac_norm(rows.data, size) / sqrt((double)size))));
    for (size_t i = 0; i < size; i++)
        rows.data[i] = (float)(rows.data[i] / scale);
    return scale;
}
