#include "coding/mask.h"

#include "linalg/cpu.h"

#include <math.h>
#include <string.h>

/* An atom with less than this share of its squared length on the observed values is not used. */
#define LEAST_SHARE 1e-12F

typedef float float8 __attribute__((vector_size(32), may_alias));

ac_mask ac_mask_new(ac_arena *arena, ac_matrix units, ac_matrix panels) {
    size_t padded = panels.rows / units.cols * AC_PANEL;
    return (ac_mask){.units = units,
                     .panels = panels,
                     .observed = AC_NEW(arena, uint32_t, units.cols),
                     .scales = AC_NEW(arena, float, padded),
                     .factors = AC_NEW(arena, float, units.cols),
                     .gram = ac_matrix_new(arena, units.rows, padded),
                     .places = AC_NEW(arena, uint32_t, units.rows)};
}

/* For one panel's atoms, sums their observed values, each times its factor or else squared. */
AC_INLINE void sum_observed(const ac_mask *mask, size_t first, bool squares, float *restrict out) {
    const float *panel = ac_row(mask->panels, first / AC_PANEL * mask->units.cols);
    float8 sums[AC_PANEL / 8] = {0};
    for (size_t i = 0; i < mask->count; i++) {
        const float8 *values = (const float8 *)(panel + (size_t)mask->observed[i] * AC_PANEL);
        for (size_t j = 0; j < AC_PANEL / 8; j++)
            sums[j] += squares ? values[j] * values[j] : mask->factors[i] * values[j];
    }
    memcpy(out + first, sums, sizeof sums);
}

AC_INLINE void set_lengths_body(ac_mask *mask, double ridge, const float *whole_lengths,
                                float *restrict lengths) {
    float *scales = mask->scales;
    for (size_t first = 0; first < mask->gram.cols; first += AC_PANEL)
        sum_observed(mask, first, true, scales);
    float ridge_length = (float)sqrt(ridge);
    for (size_t j = 0; j < mask->units.rows; j++) {
        bool is_usable = scales[j] > LEAST_SHARE;
        float own_coordinate = ridge_length / whole_lengths[j];
        float share = sqrtf(scales[j] + own_coordinate * own_coordinate);
        lengths[j] = is_usable ? share * whole_lengths[j] : 0;
        scales[j] = is_usable ? 1 / share : 0;
    }
}
AC_VECTORIZED(set_lengths,
              (ac_mask * mask, double ridge, const float *whole_lengths, float *lengths),
              (mask, ridge, whole_lengths, lengths))

void ac_mask_set(ac_mask *mask, const float *sample, double ridge, const float *whole_lengths,
                 float *lengths) {
    size_t count = 0;
    for (size_t k = 0; k < mask->units.cols; k++) {
        mask->observed[count] = (uint32_t)k;
        count += !isnan(sample[k]);
    }
    mask->count = count;
    mask->known = 0;
    memset(mask->places, 0, mask->units.rows * sizeof *mask->places);
    set_lengths(mask, ridge, whole_lengths, lengths);
}

AC_INLINE void work_out_row_body(ac_mask *mask, size_t atom, float *restrict row) {
    const float *unit = ac_row(mask->units, atom);
    float *factors = mask->factors;
    for (size_t i = 0; i < mask->count; i++)
        factors[i] = mask->scales[atom] * unit[mask->observed[i]];
    for (size_t first = 0; first < mask->gram.cols; first += AC_PANEL)
        sum_observed(mask, first, false, row);
    for (size_t j = 0; j < mask->gram.cols; j++)
        row[j] *= mask->scales[j];
    row[atom] = 1;
}
AC_VECTORIZED(work_out_row, (ac_mask * mask, size_t atom, float *row), (mask, atom, row))

const float *ac_masked_gram_row(ac_mask *mask, size_t atom) {
    if (mask->places[atom] == 0) {
        work_out_row(mask, atom, ac_row(mask->gram, mask->known));
        mask->places[atom] = ++mask->known;
    }
    return ac_row(mask->gram, mask->places[atom] - 1);
}
