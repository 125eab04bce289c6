/* The products take one panel of atoms through all masks before the next, so that the panel is read
 * from the first-level cache. */
#include "coding/mask.h"

#include "linalg/cpu.h"

#include <math.h>
#include <string.h>

/* An atom with less than this share of its squared length on the observed values is not used. */
#define LEAST_SHARE 1e-12F

/* The list of observed places is padded to a multiple of STRIDE. */
enum { VECTORS = AC_PANEL / 8, STRIDE = 4 };

typedef float float8 __attribute__((vector_size(32), may_alias));

static size_t padded_count(ac_matrix units, ac_matrix panels) {
    return panels.rows / units.cols * AC_PANEL;
}

ac_mask ac_mask_new(ac_arena *arena, ac_matrix units, ac_matrix panels) {
    return (ac_mask){.units = units,
                     .panels = panels,
                     .observed = AC_NEW(arena, uint32_t, units.cols + STRIDE),
                     .unit = AC_NEW(arena, float, units.cols),
                     .kept = AC_NEW(arena, float, units.cols),
                     .scales = AC_NEW(arena, float, padded_count(units, panels))};
}

void ac_mask_set(ac_mask *mask, const float *sample) {
    size_t count = 0;
    size_t cols = mask->units.cols;
    for (size_t k = 0; k < cols; k++) {
        mask->observed[count] = (uint32_t)k;
        count += !isnan(sample[k]);
    }
    uint32_t missing = 0;
    while (!isnan(sample[missing]))
        missing++;
    for (size_t k = 0; k < cols; k++)
        mask->kept[k] = isnan(sample[k]) ? 0 : 1;
    for (size_t i = count; i % STRIDE; i++)
        mask->observed[i] = missing;
    mask->count = count;
}

static const float *panel_at(const ac_mask *mask, size_t first) {
    return ac_row(mask->panels, first / AC_PANEL * mask->units.cols);
}

/* Without the empty asm, GCC gives each load an index register of its own. */
AC_INLINE const float8 *panel_row(const float *panel, size_t k) {
    const float8 *values = (const float8 *)(panel + k * AC_PANEL);
    __asm__("" : "+r"(values));
    return values;
}

/* The padding of the places meets a 0 in the vector. */
AC_INLINE void correlate_panel(const ac_mask *mask, size_t first, const float *vector, float *out) {
    const float *panel = panel_at(mask, first);
    const uint32_t *observed = mask->observed;
    float8 sums[VECTORS] = {0};
    for (const uint32_t *end = observed + mask->count; observed < end; observed += STRIDE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < STRIDE; i++) {
            size_t k = observed[i];
            const float8 *values = panel_row(panel, k);
            for (size_t j = 0; j < VECTORS; j++)
                sums[j] += vector[k] * values[j];
        }
    }
    for (size_t j = 0; j < VECTORS; j++)
        ((float8 *)(out + first))[j] = sums[j] * ((const float8 *)(mask->scales + first))[j];
}

AC_INLINE void correlate_body(const ac_mask *const *masks, ac_matrix vectors,
                              ac_matrix correlations) {
    for (size_t first = 0; first < masks[0]->units.rows; first += AC_PANEL)
        for (size_t i = 0; i < vectors.rows; i++)
            correlate_panel(masks[i], first, ac_row(vectors, i), ac_row(correlations, i));
}
AC_VECTORIZED(correlate, (const ac_mask *const *masks, ac_matrix vectors, ac_matrix correlations),
              (masks, vectors, correlations))

void ac_masks_correlate(const ac_mask *const *masks, ac_matrix vectors, ac_matrix correlations) {
    if (vectors.rows > 0)
        correlate(masks, vectors, correlations);
}

/* Both sums share each load. Registers hold them for half of a panel. */
AC_INLINE void measure_half_panel(const ac_mask *mask, size_t first, const float *sample,
                                  float *correlations) {
    const float *panel = panel_at(mask, first) + first % AC_PANEL;
    float8 squares[VECTORS / 2] = {0};
    float8 sums[VECTORS / 2] = {0};
    for (size_t i = 0, count = mask->count; i < count; i++) {
        size_t k = mask->observed[i];
        const float8 *values = panel_row(panel, k);
        for (size_t j = 0; j < VECTORS / 2; j++) {
            squares[j] += values[j] * values[j];
            sums[j] += sample[k] * values[j];
        }
    }
    for (size_t j = 0; j < VECTORS / 2; j++) {
        ((float8 *)(mask->scales + first))[j] = squares[j];
        ((float8 *)(correlations + first))[j] = sums[j];
    }
}

AC_INLINE void measure_body(ac_mask *const *masks, size_t atom_count, ac_matrix samples,
                            ac_matrix correlations) {
    for (size_t first = 0; first < atom_count; first += AC_PANEL / 2)
        for (size_t i = 0; i < samples.rows; i++)
            if (masks[i])
                measure_half_panel(masks[i], first, ac_row(samples, i), ac_row(correlations, i));
}
AC_VECTORIZED(measure,
              (ac_mask *const *masks, size_t atom_count, ac_matrix samples, ac_matrix correlations),
              (masks, atom_count, samples, correlations))

void ac_masks_measure(ac_mask *const *masks, size_t atom_count, ac_matrix samples,
                      ac_matrix correlations) {
    measure(masks, atom_count, samples, correlations);
}

AC_INLINE void rescale_body(ac_mask *mask, double ridge, const float *whole_lengths,
                            float *restrict lengths, float *restrict correlations) {
    float *restrict scales = mask->scales;
    size_t count = mask->units.rows;
    float ridge_length = (float)sqrt(ridge);
    for (size_t j = 0; ridge > 0 && j < count; j++) {
        float own_coordinate = ridge_length / whole_lengths[j];
        scales[j] = scales[j] > LEAST_SHARE ? scales[j] + own_coordinate * own_coordinate : 0;
    }
    for (size_t j = 0; j < count; j++) {
        bool is_usable = scales[j] > LEAST_SHARE;
        float share = sqrtf(scales[j]);
        float length = share * whole_lengths[j];
        lengths[j] = is_usable ? length : 0;
        scales[j] = is_usable ? 1 / share : 0;
        correlations[j] *= scales[j];
    }
}
AC_VECTORIZED(rescale,
              (ac_mask * mask, double ridge, const float *whole_lengths, float *lengths,
               float *correlations),
              (mask, ridge, whole_lengths, lengths, correlations))

void ac_mask_rescale(ac_mask *mask, double ridge, const float *whole_lengths, float *lengths,
                     float *correlations) {
    rescale(mask, ridge, whole_lengths, lengths, correlations);
}

AC_INLINE void gram_row_body(const ac_mask *mask, size_t atom, float *row) {
    const float *whole = ac_row(mask->units, atom);
    for (size_t k = 0; k < mask->units.cols; k++)
        mask->unit[k] = mask->scales[atom] * mask->kept[k] * whole[k];
    for (size_t first = 0; first < mask->units.rows; first += AC_PANEL)
        correlate_panel(mask, first, mask->unit, row);
    row[atom] = 1;
}
AC_VECTORIZED(gram_row, (const ac_mask *mask, size_t atom, float *row), (mask, atom, row))

void ac_masked_gram_row(const void *context, size_t atom, float *row) {
    gram_row(context, atom, row);
}
