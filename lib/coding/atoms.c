#include "coding/atoms.h"

#include "coding/gram_pass.h"
#include "linalg/blas.h"
#include "linalg/fast_math.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

enum { PANEL = AC_PANEL, LINE = 16 };

ac_atoms ac_atoms_new(ac_arena *arena, size_t count, size_t cols, double ridge) {
    size_t padded = ac_round_up(count, AC_PASS_BLOCK);
    return (ac_atoms){.rows = ac_matrix_new(arena, count, cols),
                      .units = ac_matrix_new(arena, count, cols),
                      .panels = ac_matrix_new(arena, padded / PANEL * cols, PANEL),
                      .gram = ac_matrix_new(arena, count <= AC_MAX_GRAM_ATOMS ? count : 0, padded),
                      .padded = padded,
                      .lengths = AC_NEW(arena, float, count),
                      .ridge = ridge,
                      .limits = AC_NEW(arena, float, padded)};
}

static void add_ridge(ac_atoms *atoms) {
    for (size_t j = 0; j < atoms->rows.rows; j++) {
        double length = atoms->lengths[j];
        if (length == 0)
            continue;
        atoms->lengths[j] = (float)sqrt(length * length + atoms->ridge);
        ac_scale(ac_row(atoms->units, j), (float)(length / atoms->lengths[j]), atoms->units.cols);
    }
}

void ac_atoms_set(ac_atoms *atoms, ac_matrix rows) {
    memcpy(atoms->rows.data, rows.data, ac_matrix_bytes(rows));
    ac_split_rows(rows, atoms->units, atoms->lengths);
    size_t negatives = 0;
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        negatives += rows.data[i] < 0;
    atoms->is_nonnegative = negatives == 0;
    if (atoms->ridge > 0)
        add_ridge(atoms);
    for (size_t j = 0; j < rows.rows; j++)
        for (size_t k = 0; k < rows.cols; k++)
            ac_row(atoms->panels, j / PANEL * rows.cols + k)[j % PANEL] =
                ac_row(atoms->units, j)[k];
    if (atoms->gram.rows)
        ac_gram(atoms->gram, atoms->units);
    for (size_t j = 0; atoms->ridge > 0 && j < atoms->gram.rows; j++)
        ac_row(atoms->gram, j)[j] = 1;
    if (atoms->int16.padded)
        ac_int16_atoms_set(&atoms->int16, atoms->units, atoms->gram);
}

/* Runs for each sample that has its own weights or mask. The minimum and maximum compare bit
 * patterns, which order as non-negative floats do, so that the loop vectorizes. */
AC_INLINE void set_limits_body(ac_atoms *atoms) {
    float *restrict limits = atoms->limits;
    const float *lengths = atoms->lengths;
    const float *weights = atoms->weights;
    double lambda = atoms->lambda;
    size_t count = atoms->rows.rows;
    int32_t least = INT32_MAX;
    int32_t longest = 0;
    for (size_t j = 0; j < count; j++) {
        float weight = weights ? weights[j] : 1;
        float limit = (float)(lambda * weight / lengths[j]);
        limits[j] = limit < AC_BLOCKED ? limit : AC_BLOCKED; /* also for 0 / 0 */
        int32_t bits = ac_bits_of_float(limits[j]) | (weight > 0 ? 0 : INT32_MAX);
        int32_t length = ac_bits_of_float(lengths[j]);
        least = bits < least ? bits : least;
        longest = length > longest ? length : longest;
    }
    for (size_t j = count; j < atoms->padded; j++)
        limits[j] = AC_BLOCKED;
    double length = ac_float_of_bits(longest);
    atoms->least_limit = least < INT32_MAX ? ac_float_of_bits(least) : 0;
    atoms->least_ridge = length > 0 ? atoms->ridge / (length * length) : 0;
}
AC_VECTORIZED(set_limits, (ac_atoms * atoms), (atoms))

void ac_atoms_set_limits(ac_atoms *atoms, double lambda, const float *weights) {
    atoms->lambda = lambda;
    atoms->weights = weights;
    set_limits(atoms);
}

void ac_atoms_restrict(ac_atoms *atoms, const float *candidates) {
    for (size_t j = 0; candidates && j < atoms->rows.rows; j++)
        atoms->limits[j] = candidates[j] != 0 ? atoms->limits[j] : AC_BLOCKED;
}

/* The extra cache line avoids a power-of-two stride, which would cause conflict misses. */
ac_matrix ac_correlations_new(const ac_atoms *atoms, ac_arena *arena, size_t count) {
    return ac_matrix_new(arena, count, atoms->padded + LINE);
}

void ac_correlate(const ac_atoms *atoms, ac_matrix vectors, ac_matrix correlations) {
    for (size_t first = 0; first < atoms->units.rows; first += PANEL) {
        ac_matrix panel = ac_row_range(atoms->panels, first / PANEL * vectors.cols, vectors.cols);
        ac_multiply((ac_gemm){ac_plain(vectors), ac_plain(panel), correlations.data + first,
                              correlations.cols, vectors.rows, PANEL, vectors.cols, 1, 0});
    }
}
