/* Samples lie inside the cone of the atoms that made them, and learning widens a cone only slowly.
 * So this starts from a wide one. The problem is to minimize |X - C'W|^2 over C, W >= 0:
 *
 * 1. Orthogonal iteration gives the leading singular vectors u, v of X.
 * 2. Each atom is the positive part of v or of -v, whichever keeps more of u v' (Boutsidis and
 *    Gallopoulos 2008).
 * 3. Each row of C, and then of W, is set to its optimum given the others, for some sweeps (HALS;
 *    Cichocki and Phan 2009). */
#include "learning/nonnegative_start.h"

#include "base/cancel.h"
#include "diversity/separate_nonnegative.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

enum { POWER_STEPS = 12, SWEEPS = 150 };

/* C = W X'. */
static void correlate(ac_matrix codes, ac_matrix atoms, ac_matrix rows) {
    ac_multiply_parallel(ac_gemm_of(codes, ac_plain(atoms), ac_transposed(rows), rows.cols));
}

/* W = C X. */
static void combine(ac_matrix atoms, ac_matrix codes, ac_matrix rows) {
    ac_multiply_parallel(ac_gemm_of(atoms, ac_plain(codes), ac_plain(rows), rows.rows));
}

static void orthonormalize(ac_matrix vectors) {
    for (size_t j = 0; j < vectors.rows; j++) {
        float *vector = ac_row(vectors, j);
        for (size_t k = 0; k < j; k++)
            ac_add_scaled(vector, -ac_dot(vector, ac_row(vectors, k), vectors.cols),
                          ac_row(vectors, k), vectors.cols);
        ac_unit(vector, vector, vectors.cols);
    }
}

/* The share of a vector's squared length that is in its positive entries. */
static double positive_share(const float *values, size_t count) {
    double positive = 0;
    for (size_t i = 0; i < count; i++)
        positive += values[i] > 0 ? (double)values[i] * values[i] : 0;
    return positive > 0 ? positive / ac_dot_exact(values, values, count) : 0;
}

static void keep_larger_sign(float *atom, size_t cols, float *code, size_t rows) {
    double in_atom = positive_share(atom, cols);
    double in_code = positive_share(code, rows);
    if (in_atom * in_code < (1 - in_atom) * (1 - in_code)) {
        ac_scale(atom, -1, cols);
        ac_scale(code, -1, rows);
    }
    ac_drop_negatives(atom, cols);
    ac_drop_negatives(code, rows);
}

/* F_j = max(0, T_j - sum over k != j of G_jk F_k) / G_jj, where G is the other factor's Gram matrix
 * and T its product with the data. It overwrites T. */
AC_INLINE void sweep_body(ac_matrix factor, ac_matrix gram, ac_matrix targets) {
    for (size_t j = 0; j < factor.rows; j++) {
        const float *products = ac_row(gram, j);
        float *target = ac_row(targets, j);
        if (!(products[j] > 1e-20F))
            continue;
        for (size_t k = 0; k < factor.rows; k++)
            if (k != j)
                ac_add_scaled(target, -products[k], ac_row(factor, k), factor.cols);
        ac_drop_negatives(target, factor.cols);
        ac_scale(target, 1 / products[j], factor.cols);
        memcpy(ac_row(factor, j), target, factor.cols * sizeof *target);
    }
}
AC_VECTORIZED(sweep, (ac_matrix factor, ac_matrix gram, ac_matrix targets), (factor, gram, targets))

bool ac_start_from_svd(ac_matrix rows, ac_random *random, ac_matrix atoms, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix codes = ac_matrix_new(&arena, atoms.rows, rows.rows);
    ac_matrix code_targets = ac_matrix_new(&arena, atoms.rows, rows.rows);
    ac_matrix atom_targets = ac_matrix_new(&arena, atoms.rows, atoms.cols);
    ac_matrix gram = ac_matrix_new(&arena, atoms.rows, atoms.rows);
    if (!ac_arena_check(&arena, error))
        return false;
    /* At a total length of 1, no product overflows or vanishes. */
    ac_unit(rows.data, rows.data, ac_matrix_size(rows));
    ac_random_fill(random, atoms.data, ac_matrix_size(atoms), 1);
    correlate(codes, atoms, rows);
    for (size_t step = 0; step < POWER_STEPS; step++) {
        combine(atoms, codes, rows);
        orthonormalize(atoms);
        correlate(codes, atoms, rows);
    }
    for (size_t j = 0; j < atoms.rows; j++)
        keep_larger_sign(ac_row(atoms, j), atoms.cols, ac_row(codes, j), codes.cols);
    for (size_t step = 0; step < SWEEPS; step++) {
        if (!ac_check_not_cancelled(error))
            return false;
        ac_gram(gram, atoms);
        correlate(code_targets, atoms, rows);
        sweep(codes, gram, code_targets);
        ac_gram(gram, codes);
        combine(atom_targets, codes, rows);
        sweep(atoms, gram, atom_targets);
    }
    return true;
}
