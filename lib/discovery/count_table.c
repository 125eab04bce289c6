#include "discovery/count_table.h"

#include "linalg/vector.h"

static void add_up(ac_count_table *table) {
    ac_matrix rows = table->rows;
    for (size_t i = 0; i < rows.rows; i++) {
        const float *row = ac_row(rows, i);
        double total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t f = 0; f < rows.cols; f++)
            total += row[f];
        table->samples[i] = (ac_count_sample){rows.cols, NULL, row, total, false};
        ac_add_scaled(table->frequencies, (float)fmin(1 / (total * (double)rows.rows), 1e38), row,
                      rows.cols);
    }
}

bool ac_count_table_list(ac_count_table *table, ac_matrix rows, const ac_count_atoms *atoms,
                         const ac_count_code *codes, double dispersion, ac_error *error) {
    ac_count_table_free(table);
    ac_arena *arena = &table->arena;
    table->rows = rows;
    table->samples = AC_NEW(arena, ac_count_sample, rows.rows);
    table->starts = AC_NEW(arena, size_t, rows.rows + 1);
    table->frequencies = AC_NEW(arena, float, rows.cols);
    float *means = AC_NEW(arena, float, rows.cols);
    float *counts = AC_NEW(arena, float, rows.cols);
    uint32_t *features = AC_NEW(arena, uint32_t, rows.cols);
    if (!ac_arena_check(arena, error))
        return false;
    add_up(table);
    for (size_t i = 0; i < rows.rows; i++) {
        ac_count_sample *sample = &table->samples[i];
        if (codes)
            ac_count_means(atoms, &codes[i], sample->total, means);
        else
            for (size_t f = 0; f < rows.cols; f++)
                means[f] = (float)sample->total * table->frequencies[f];
        *sample = ac_pool_zeros(*sample, means, dispersion, features, counts);
        if (sample->features) {
            sample->features = ac_arena_copy(arena, features, sample->size * sizeof *features);
            sample->counts = ac_arena_copy(arena, counts, sample->size * sizeof *counts);
        }
        table->starts[i + 1] = table->starts[i] + sample->size;
    }
    table->means = AC_NEW(arena, float, table->starts[rows.rows]);
    table->scratch = AC_NEW(arena, float, table->starts[rows.rows]);
    return ac_arena_check(arena, error);
}

void ac_count_table_free(ac_count_table *table) {
    ac_arena_free(&table->arena);
    *table = (ac_count_table){0};
}
