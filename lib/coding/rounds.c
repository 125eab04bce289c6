#include "coding/rounds.h"

#include "linalg/vector.h"

#include <string.h>

ac_rounds ac_rounds_new(ac_arena *arena, const ac_atoms *atoms) {
    return (ac_rounds){AC_NEW(arena, size_t, AC_BLOCK_ROWS),
                       ac_matrix_new(arena, AC_BLOCK_ROWS, atoms->units.cols),
                       ac_correlations_new(atoms, arena, AC_BLOCK_ROWS)};
}

void ac_run_rounds(ac_rounds *rounds, const ac_code_block *block, ac_round_step *step,
                   void *solver) {
    size_t count = 0;
    for (size_t row = 0; row < block->samples.rows; row++)
        if (block->lengths[row] > 0)
            rounds->running[count++] = row;
    for (size_t round = 0; count > 0; round++) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            size_t row = rounds->running[i];
            if (step(solver, block, row, round, ac_row(rounds->products, i),
                     ac_row(rounds->vectors, kept)))
                rounds->running[kept++] = row;
        }
        count = kept;
        ac_correlate(block->atoms, ac_row_range(rounds->vectors, 0, count), rounds->products);
    }
}

void ac_subtract_atoms(const ac_atoms *atoms, const ac_active_set *code, size_t count,
                       const float *start, float *out) {
    ac_matrix units = atoms->units;
    memcpy(out, start, units.cols * sizeof *out);
    for (size_t i = 0; i < count; i++)
        ac_add_scaled(out, -code->factors[i], ac_row(units, code->atoms[i]), units.cols);
}
