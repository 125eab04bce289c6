#include "learning/code_products.h"

#include "base/threads.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

enum { MOST_ATOMS_HELD_WHOLE = 4096, SLOTS = 512 };

static const char whole_name[] = "code_products";
static const char values_name[] = "code_products.values";
static const char partners_name[] = "code_products.partners";
static const char diagonal_name[] = "code_products.diagonal";

size_t ac_code_products_width(size_t atom_count) {
    return atom_count <= MOST_ATOMS_HELD_WHOLE ? atom_count : 2 * SLOTS + 1;
}

ac_code_products ac_code_products_new(ac_arena *arena, size_t atom_count) {
    if (atom_count <= MOST_ATOMS_HELD_WHOLE)
        return (ac_code_products){.values = ac_matrix_new(arena, atom_count, atom_count)};
    return (ac_code_products){ac_matrix_new(arena, atom_count, SLOTS),
                              AC_NEW(arena, uint32_t, atom_count * SLOTS),
                              AC_NEW(arena, float, atom_count)};
}

AC_INLINE void add_to_slot(ac_code_products *products, size_t j, uint32_t k, float value,
                           ac_product_overflow overflow) {
    float *held = &ac_row(products->values, j)[k % SLOTS];
    uint32_t *partner = &products->partners[j * SLOTS + k % SLOTS];
    if (j == k) {
        products->diagonal[j] += value;
        return;
    }
    if (*partner == k) {
        *held += value;
        return;
    }
    bool replaces = fabsf(value) > fabsf(*held);
    float dropped = replaces ? *held : value;
    if (dropped != 0)
        ac_add_scaled(ac_row(overflow.sample_products, j), -dropped,
                      ac_row(overflow.atoms, replaces ? *partner : k), overflow.atoms.cols);
    if (replaces) {
        *held = value;
        *partner = k;
    }
}

AC_INLINE void absorb_body(ac_code_products *products, float keep, float weight,
                           const ac_csr *codes, ac_product_overflow overflow) {
    ac_scale(products->values.data, keep, ac_matrix_size(products->values));
    if (products->diagonal)
        ac_scale(products->diagonal, keep, products->values.rows);
    for (size_t sample = 0; sample < codes->rows; sample++) {
        ac_sparse_row code = ac_csr_row(codes, sample);
        for (size_t i = 0; i < code.count; i++) {
            float factor = weight * code.values[i];
            float *row = ac_row(products->values, code.columns[i]);
            if (products->partners)
                for (size_t j = 0; j < code.count; j++)
                    add_to_slot(products, code.columns[i], code.columns[j], factor * code.values[j],
                                overflow);
            else
                for (size_t j = 0; j < code.count; j++)
                    row[code.columns[j]] += factor * code.values[j];
        }
    }
}
AC_VECTORIZED(absorb,
              (ac_code_products * products, float keep, float weight, const ac_csr *codes,
               ac_product_overflow overflow),
              (products, keep, weight, codes, overflow))

void ac_code_products_absorb(ac_code_products *products, float keep, float weight,
                             const ac_csr *codes, ac_product_overflow overflow) {
    absorb(products, keep, weight, codes, overflow);
}

AC_INLINE void subtract_slots_body(const ac_code_products *products, size_t j, ac_matrix atoms,
                                   float *target) {
    const float *values = ac_row(products->values, j);
    const uint32_t *partners = products->partners + j * SLOTS;
    ac_add_scaled(target, -products->diagonal[j], ac_row(atoms, j), atoms.cols);
    for (size_t slot = 0; slot < SLOTS; slot++)
        if (values[slot] != 0)
            ac_add_scaled(target, -values[slot], ac_row(atoms, partners[slot]), atoms.cols);
}
AC_VECTORIZED(subtract_slots,
              (const ac_code_products *products, size_t j, ac_matrix atoms, float *target),
              (products, j, atoms, target))

void ac_code_products_subtract(const ac_code_products *products, size_t first, ac_matrix atoms,
                               ac_matrix targets) {
    if (products->partners) {
#pragma omp parallel for num_threads(ac_threads())
        for (size_t i = 0; i < targets.rows; i++)
            subtract_slots(products, first + i, atoms, ac_row(targets, i));
        return;
    }
    ac_matrix rows = ac_row_range(products->values, first, targets.rows);
    ac_gemm product = ac_gemm_of(targets, ac_plain(rows), ac_plain(atoms), atoms.rows);
    product.alpha = -1;
    product.beta = 1;
    ac_multiply_parallel(product);
}

void ac_code_products_forget(ac_code_products *products, size_t atom) {
    ac_matrix values = products->values;
    memset(ac_row(values, atom), 0, values.cols * sizeof(float));
    if (products->diagonal)
        products->diagonal[atom] = 0;
    for (size_t slot = atom % values.cols; slot < ac_matrix_size(values); slot += values.cols)
        if (!products->partners || products->partners[slot] == atom)
            values.data[slot] = 0;
}

bool ac_code_products_save(const ac_code_products *products, ac_tensors *tensors, ac_error *error) {
    ac_matrix values = products->values;
    if (!products->partners)
        return ac_tensors_add_matrix(tensors, whole_name, values, error);
    return ac_tensors_add_matrix(tensors, values_name, values, error) &&
           ac_tensors_add(tensors, partners_name, "I32", 2, (size_t[]){values.rows, values.cols},
                          products->partners, error) &&
           ac_tensors_add_vector(tensors, diagonal_name, products->diagonal, values.rows, error);
}

static bool restore_whole_into_slots(ac_code_products *products, const ac_tensors *tensors,
                                     ac_product_overflow overflow, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = products->values.rows;
    ac_matrix whole = ac_matrix_new(&arena, count, count);
    if (!ac_arena_check(&arena, error) || !ac_tensors_fill(tensors, whole_name, whole, error))
        return false;
    for (size_t j = 0; j < count; j++)
        for (uint32_t k = 0; k < count; k++)
            add_to_slot(products, j, k, ac_row(whole, j)[k], overflow);
    return true;
}

static bool restore_partners(ac_code_products *products, const ac_tensors *tensors,
                             ac_error *error) {
    const ac_tensor *tensor = ac_tensors_require(tensors, partners_name, error);
    size_t slots = ac_matrix_size(products->values);
    if (!tensor)
        return false;
    bool is_valid = tensor->bytes == slots * sizeof *products->partners;
    if (is_valid)
        memcpy(products->partners, tensor->data, tensor->bytes);
    for (size_t slot = 0; slot < slots; slot++)
        is_valid &= products->partners[slot] < products->values.rows;
    return is_valid ||
           ac_fail(error, AC_BAD_DATA, "tensor '%s' does not fit the atoms", partners_name);
}

bool ac_code_products_restore(ac_code_products *products, const ac_tensors *tensors,
                              ac_product_overflow overflow, ac_error *error) {
    if (!products->partners)
        return ac_tensors_fill(tensors, whole_name, products->values, error);
    if (ac_tensors_find(tensors, whole_name))
        return restore_whole_into_slots(products, tensors, overflow, error);
    ac_matrix diagonal = {products->diagonal, products->values.rows, 1};
    return ac_tensors_fill(tensors, values_name, products->values, error) &&
           ac_tensors_fill(tensors, diagonal_name, diagonal, error) &&
           restore_partners(products, tensors, error);
}
