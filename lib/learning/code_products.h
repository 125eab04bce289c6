/* The matrix A of surrogate.h, whose entry A_jk is the running mean of a_j a_k over the codes.
 *
 * With many atoms, A is too large to hold, and nearly all of it is zero or small. A row then has a
 * fixed number of slots, and of the entries that share a slot it keeps the largest. A only acts on
 * the atoms through B_j - sum_k A_jk w_k, so an entry that is dropped is subtracted from B, times
 * the present w_k. The update is then exact until w_k moves, and the error fades with the rest of
 * B. */
#ifndef AC_LEARNING_CODE_PRODUCTS_H
#define AC_LEARNING_CODE_PRODUCTS_H

#include "linalg/csr.h"
#include "store/safetensors.h"

typedef struct {
    ac_matrix values;   /* a row for each atom: all its entries, or its slots */
    uint32_t *partners; /* the k of each slot; NULL if all entries are held */
    float *diagonal;    /* A_jj, which has no slot; NULL if all entries are held */
} ac_code_products;

/* The 4-byte values that are held for each atom, partners included. */
size_t ac_code_products_width(size_t atom_count);

/* A zero matrix, in the arena's memory. */
ac_code_products ac_code_products_new(ac_arena *arena, size_t atom_count);

/* A_jk, or 0 if it was dropped. */
static inline float ac_code_product(const ac_code_products *products, size_t j, size_t k) {
    if (!products->partners)
        return ac_row(products->values, j)[k];
    if (j == k)
        return products->diagonal[j];
    size_t slot = j * products->values.cols + k % products->values.cols;
    return products->partners[slot] == k ? products->values.data[slot] : 0;
}

/* W and B, to which dropped entries go. */
typedef struct {
    ac_matrix atoms, sample_products;
} ac_product_overflow;

/* A = keep A + weight sum a'a, over the codes. */
void ac_code_products_absorb(ac_code_products *products, float keep, float weight,
                             const ac_csr *codes, ac_product_overflow overflow);

/* Subtracts rows of A W from the targets, from row `first` on. */
void ac_code_products_subtract(const ac_code_products *products, size_t first, ac_matrix atoms,
                               ac_matrix targets);

/* Zeroes an atom's row and column. */
void ac_code_products_forget(ac_code_products *products, size_t atom);

/* To and from a checkpoint. A checkpoint with all of A can also be restored into slots. */
bool ac_code_products_save(const ac_code_products *products, ac_tensors *tensors, ac_error *error);
bool ac_code_products_restore(ac_code_products *products, const ac_tensors *tensors,
                              ac_product_overflow overflow, ac_error *error);

#endif
