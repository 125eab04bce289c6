#include "coding/rounds.h"

#include "linalg/vector.h"

#include <string.h>

ac_rounds ac_rounds_new(ac_arena *arena, const ac_atoms *atoms, size_t rows) {
    return (ac_rounds){AC_NEW(arena, size_t, rows), ac_matrix_new(arena, rows, atoms->units.cols),
                       ac_correlations_new(atoms, arena, rows)};
}

AC_INLINE void apply_scales_body(const ac_mask *mask, float *restrict correlations) {
    for (size_t j = 0; j < mask->units.rows; j++)
        correlations[j] *= mask->scales[j];
}
AC_VECTORIZED(apply_scales, (const ac_mask *mask, float *correlations), (mask, correlations))

/* Writes each vector's correlations with the unit atoms as the block's sample `rows[i]` sees them.
 */
static void correlate_rows(const ac_code_block *block, const size_t *rows, ac_matrix vectors,
                           ac_matrix correlations) {
    const ac_mask *masks[AC_BLOCK_ROWS];
    bool all_masked = true;
    size_t observed = 0;
    for (size_t i = 0; i < vectors.rows; i++) {
        const ac_atoms *atoms = ac_block_atoms(block, rows[i]);
        masks[i] = atoms->mask;
        all_masked &= atoms->mask != NULL;
        observed += ac_observed_count(atoms);
    }
    /* Skipping the missing values beats the dense product up to this share of observed ones. The
     * dense one also wastes part of a tile on very few rows. */
    double break_even = AC_BY_LEVEL(0.3, 0.52, 0.26);
    if (all_masked &&
        (double)observed <= break_even * (double)((vectors.rows + 2) * vectors.cols)) {
        ac_masks_correlate(masks, vectors, correlations);
        return;
    }
    ac_correlate(block->atoms, vectors, correlations);
    for (size_t i = 0; i < vectors.rows; i++)
        if (masks[i])
            apply_scales(masks[i], ac_row(correlations, i));
}

void ac_run_rounds(ac_rounds *rounds, const ac_code_block *block, const size_t *rows, size_t count,
                   ac_round_step *step, void *solver) {
    size_t running = 0;
    for (size_t i = 0; i < count; i++)
        if (block->lengths[rows[i]] > 0)
            rounds->running[running++] = rows[i];
    for (size_t round = 0; running > 0; round++) {
        size_t kept = 0;
        for (size_t i = 0; i < running; i++) {
            size_t row = rounds->running[i];
            if (step(solver, block, row, round, ac_row(rounds->products, i),
                     ac_row(rounds->vectors, kept)))
                rounds->running[kept++] = row;
        }
        running = kept;
        correlate_rows(block, rounds->running, ac_row_range(rounds->vectors, 0, running),
                       rounds->products);
    }
}

typedef float float8 __attribute__((vector_size(32), aligned(4), may_alias));

AC_INLINE void subtract_body(const ac_atoms *atoms, const ac_active_set *code, size_t count,
                             const float *start, float *restrict out) {
    enum { RUN = 64 }; /* the values that stay in registers */
    ac_matrix units = atoms->units;
    size_t first = 0;
    for (; first + RUN <= units.cols; first += RUN) {
        float8 sums[RUN / 8];
        for (size_t k = 0; k < RUN / 8; k++)
            sums[k] = ((const float8 *)(start + first))[k];
        for (size_t i = 0; i < count; i++) {
            const float8 *unit = (const float8 *)(ac_row(units, code->atoms[i]) + first);
            float factor = code->factors[i] * ac_mask_scale(atoms, code->atoms[i]);
            for (size_t k = 0; k < RUN / 8; k++)
                sums[k] -= factor * unit[k];
        }
        for (size_t k = 0; k < RUN / 8; k++)
            ((float8 *)(out + first))[k] = sums[k];
    }
    memcpy(out + first, start + first, (units.cols - first) * sizeof *out);
    for (size_t i = 0; first < units.cols && i < count; i++)
        ac_add_scaled(out + first, -code->factors[i] * ac_mask_scale(atoms, code->atoms[i]),
                      ac_row(units, code->atoms[i]) + first, units.cols - first);
    if (atoms->mask)
        ac_scale_observed(atoms, 1, out, out);
}
AC_VECTORIZED(subtract,
              (const ac_atoms *atoms, const ac_active_set *code, size_t count, const float *start,
               float *out),
              (atoms, code, count, start, out))

void ac_subtract_atoms(const ac_atoms *atoms, const ac_active_set *code, size_t count,
                       const float *start, float *out) {
    subtract(atoms, code, count, start, out);
}
