#include "features/pool.h"

#include "linalg/vector.h"

#include <string.h>

static const ac_field fields[] = {
    {"pool.levels", AC_COUNTS_FIELD, offsetof(ac_pool_settings, levels), "[1, 2, 4]", 1, 256,
     .help = "Cells along each side, for each level of the pyramid"},
};
const ac_section ac_pool_section = AC_SECTION(fields);

static size_t count_cells(const ac_pool_settings *settings) {
    size_t cells = 0;
    for (size_t i = 0; i < settings->levels.count; i++)
        cells += settings->levels.values[i] * settings->levels.values[i];
    return cells;
}

size_t ac_pooled_size(const ac_pool_settings *settings, size_t scales, size_t cols) {
    return ac_product(count_cells(settings) * scales, cols);
}

static void raise_to(float *largest, float value) {
    *largest = fabsf(value) > *largest ? fabsf(value) : *largest;
}

static void pool_row(const ac_record *codes, size_t row, float *cell) {
    if (codes->sparse) {
        ac_sparse_row code = ac_csr_row(&codes->csr, row);
        for (size_t i = 0; i < code.count; i++)
            raise_to(&cell[code.columns[i]], code.values[i]);
    } else {
        for (size_t i = 0; i < codes->cols; i++)
            raise_to(&cell[i], codes->values[row * codes->cols + i]);
    }
}

static size_t cell_along(float place, size_t length, size_t level) {
    return ac_min((size_t)((double)place * (double)level / (double)length), level - 1);
}

void ac_pool(const ac_pool_settings *settings, size_t scales, const ac_record *codes,
             float *pooled) {
    size_t cells = count_cells(settings), size = scales * cells * codes->cols;
    memset(pooled, 0, size * sizeof *pooled);
    for (size_t row = 0; row < codes->rows; row++) {
        ac_position at = codes->positions[row];
        size_t first = at.scale * cells;
        for (size_t i = 0; i < settings->levels.count; i++) {
            size_t level = settings->levels.values[i];
            size_t cell = cell_along(at.y, codes->height, level) * level +
                          cell_along(at.x, codes->width, level);
            pool_row(codes, row, pooled + (first + cell) * codes->cols);
            first += level * level;
        }
    }
    ac_unit(pooled, pooled, size);
}
