#include "learning/surrogate.h"

#include "diversity/separate_nonnegative.h"
#include "linalg/vector.h"

#include <string.h>

/* The number of atoms whose targets one matrix product computes. */
enum { BLOCK = 32 };

/* The weight of a proximal term, as a share of the mean curvature. It keeps an unused atom where it
 * is, and its mass above 0. */
#define INERTIA 1e-3

ac_surrogate ac_surrogate_new(ac_arena *arena, size_t atom_count, size_t cols) {
    return (ac_surrogate){
        ac_code_products_new(arena, atom_count), ac_matrix_new(arena, atom_count, cols),
        ac_matrix_new(arena, atom_count, cols),  AC_NEW(arena, float, atom_count),
        AC_NEW(arena, float, atom_count),        ac_matrix_new(arena, atom_count, cols),
        ac_matrix_new(arena, BLOCK, cols),       ac_matrix_new(arena, 1, cols)};
}

AC_INLINE void absorb_body(ac_surrogate *surrogate, ac_matrix samples, const ac_csr *codes,
                           double share) {
    ac_scale(surrogate->sample_products.data, (float)(1 - share),
             ac_matrix_size(surrogate->sample_products));
    float weight = (float)(share / (double)samples.rows);
    ac_code_products_absorb(&surrogate->code_products, (float)(1 - share), weight, codes,
                            (ac_product_overflow){surrogate->atoms, surrogate->sample_products});
    for (size_t sample = 0; sample < samples.rows; sample++) {
        ac_sparse_row code = ac_csr_row(codes, sample);
        for (size_t i = 0; i < code.count; i++)
            ac_add_scaled(ac_row(surrogate->sample_products, code.columns[i]),
                          weight * code.values[i], ac_row(samples, sample), samples.cols);
    }
}
AC_VECTORIZED(absorb,
              (ac_surrogate * surrogate, ac_matrix samples, const ac_csr *codes, double share),
              (surrogate, samples, codes, share))

void ac_surrogate_absorb(ac_surrogate *surrogate, ac_matrix samples, const ac_csr *codes,
                         double share) {
    absorb(surrogate, samples, codes, share);
}

double ac_surrogate_curvature(const ac_surrogate *surrogate) {
    double sum = 0;
    for (size_t j = 0; j < surrogate->units.rows; j++)
        sum += (double)ac_code_product(&surrogate->code_products, j, j) * surrogate->lengths[j] *
               surrogate->lengths[j];
    return sum > 0 ? sum / (double)surrogate->units.rows : 1;
}

/* `target` is B_j - sum over k != j of A_jk w_k. */
AC_INLINE void update_atom(ac_surrogate *surrogate, const ac_dictionary_settings *settings,
                           size_t atom, const float *target, const float *pull, float inertia) {
    size_t cols = surrogate->units.cols;
    float *unit = ac_row(surrogate->units, atom);
    float *length = &surrogate->lengths[atom];
    for (size_t k = 0; k < cols; k++)
        unit[k] = *length * target[k] + inertia * unit[k] + pull[k];
    if (settings->nonnegative)
        ac_nearest_nonnegative_direction(unit, cols);
    surrogate->masses[atom] = (float)fmax(ac_unit(unit, unit, cols), inertia);
    if (settings->norm == AC_NORM_PENALIZED)
        *length = (float)(fmax(ac_dot_exact(unit, target, cols), 0) /
                          (ac_code_product(&surrogate->code_products, atom, atom) +
                           2 * settings->lambda2));
}

AC_INLINE void update_body(ac_surrogate *surrogate, const ac_dictionary_settings *settings,
                           ac_matrix pull) {
    ac_matrix atoms = surrogate->atoms;
    float inertia = (float)(INERTIA * ac_surrogate_curvature(surrogate));
    float *change = surrogate->changes.data;
    const ac_code_products *products = &surrogate->code_products;
    for (size_t first = 0; first < atoms.rows; first += BLOCK) {
        ac_matrix targets = ac_row_range(surrogate->targets, 0, atoms.rows - first);
        memcpy(targets.data, ac_row(surrogate->sample_products, first), ac_matrix_bytes(targets));
        ac_code_products_subtract(products, first, atoms, targets);

        for (size_t i = 0; i < targets.rows; i++) {
            size_t atom = first + i;
            float *row = ac_row(atoms, atom);
            ac_add_scaled(ac_row(targets, i), ac_code_product(products, atom, atom), row,
                          atoms.cols);
            update_atom(surrogate, settings, atom, ac_row(targets, i), ac_row(pull, atom), inertia);
            for (size_t k = 0; k < atoms.cols; k++) {
                float value = surrogate->lengths[atom] * ac_row(surrogate->units, atom)[k];
                change[k] = value - row[k];
                row[k] = value;
            }
            for (size_t later = i + 1; later < targets.rows; later++)
                ac_add_scaled(ac_row(targets, later),
                              -ac_code_product(products, first + later, atom), change, atoms.cols);
        }
    }
}
AC_VECTORIZED(update,
              (ac_surrogate * surrogate, const ac_dictionary_settings *settings, ac_matrix pull),
              (surrogate, settings, pull))

void ac_surrogate_update(ac_surrogate *surrogate, const ac_dictionary_settings *settings,
                         ac_matrix pull) {
    update(surrogate, settings, pull);
}

void ac_surrogate_withdraw(ac_surrogate *surrogate, size_t atom) {
    ac_matrix atoms = surrogate->atoms;
    for (size_t j = 0; j < atoms.rows; j++)
        ac_add_scaled(ac_row(surrogate->sample_products, j),
                      -ac_code_product(&surrogate->code_products, j, atom), ac_row(atoms, atom),
                      atoms.cols);
}

void ac_surrogate_reseed(ac_surrogate *surrogate, size_t atom, const float *direction,
                         float length) {
    ac_unit(ac_row(surrogate->units, atom), direction, surrogate->units.cols);
    surrogate->lengths[atom] = length;
    surrogate->masses[atom] = (float)(INERTIA * ac_surrogate_curvature(surrogate));
    memset(ac_row(surrogate->sample_products, atom), 0, surrogate->units.cols * sizeof(float));
    ac_code_products_forget(&surrogate->code_products, atom);
}

void ac_surrogate_compose(ac_surrogate *surrogate) {
    memcpy(surrogate->atoms.data, surrogate->units.data, ac_matrix_bytes(surrogate->units));
    for (size_t j = 0; j < surrogate->atoms.rows; j++)
        ac_scale(ac_row(surrogate->atoms, j), surrogate->lengths[j], surrogate->atoms.cols);
}
