#include "linalg/blas.h"
#include "base/threads.h"
#include "code_level.h"
#include "support.h"

static double entry(ac_factor factor, size_t row, size_t column) {
    return factor.transposed ? factor.data[column * factor.stride + row]
                             : factor.data[row * factor.stride + column];
}

REPEATED_TEST(parallel_products_match_plain_sums, 8) {
    ac_set_threads(3);
    size_t rows = round & 4 ? 301 : 70;
    size_t cols = round & 4 ? 70 : 301;
    size_t depth = 101;
    ac_factor a = round & 1 ? ac_transposed(random_matrix(depth, rows))
                            : ac_plain(random_matrix(rows, depth));
    ac_factor b = round & 2 ? ac_transposed(random_matrix(cols, depth))
                            : ac_plain(random_matrix(depth, cols));
    ac_matrix out = random_matrix(rows, cols);
    ac_matrix expected = copy_matrix(out);
    ac_multiply_parallel(ac_gemm_of(out, a, b, depth));
    for (size_t i = 0; i < rows * cols; i++) {
        double sum = 0;
        for (size_t k = 0; k < depth; k++)
            sum += entry(a, i / cols, k) * entry(b, k, i % cols);
        expected.data[i] = (float)sum;
    }
    NEAR(largest_difference(out.data, expected.data, rows * cols), 0, 1e-4);
}

/* Rows are wider than what is used of them, and what lies between must stay. */
REPEATED_TEST(every_kernel_matches_blas_at_random_sizes, 90) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t rows = 1 + ac_random_below(&rng, round % 5 ? 30 : 800);
    size_t cols = 1 + ac_random_below(&rng, 200);
    size_t depth = 1 + ac_random_below(&rng, 300);
    size_t gap = ac_random_below(&rng, 3);
    ac_factor a = round & 1 ? ac_transposed(random_matrix(depth, rows + gap))
                            : ac_plain(random_matrix(rows, depth + gap));
    ac_factor b = round & 2 ? ac_transposed(random_matrix(cols, depth + gap))
                            : ac_plain(random_matrix(depth, cols + gap));
    ac_matrix out = random_matrix(rows, cols + gap);
    ac_matrix expected = copy_matrix(out);
    ac_gemm product = {
        a, b, expected.data, out.cols, rows, cols, depth, -0.5F, (float)ac_random_below(&rng, 3)};
    ac_multiply_by_blas(product);
    out.data[0] = product.beta == 0 ? NAN : out.data[0];
    product.out = out.data;
    ac_multiply(product);
    OK(isfinite(out.data[0]));
    NEAR(largest_difference(out.data, expected.data, ac_matrix_size(out)), 0, 1e-4);
}

TEST(gram_fills_both_triangles) {
    ac_set_threads(2);
    ac_matrix rows = random_units(300, 33);
    ac_matrix gram = ac_matrix_new(&pool, 300, 320);
    ac_matrix expected = copy_matrix(gram);
    ac_gram(gram, rows);
    for (size_t i = 0; i < rows.rows; i++)
        for (size_t j = 0; j < rows.rows; j++)
            ac_row(expected, i)[j] = (float)plain_dot(ac_row(rows, i), ac_row(rows, j), rows.cols);
    NEAR(largest_difference(gram.data, expected.data, ac_matrix_size(gram)), 0, 1e-6);
}

TEST(symmetric_inverse_and_determinant) {
    double matrix[] = {2, 1, 1, 3};
    double log_determinant;
    ck_assert(ac_invert_symmetric(matrix, 2, &log_determinant));
    NEAR(log_determinant, log(5), 1e-12);
    for (size_t i = 0; i < 4; i++)
        NEAR(matrix[i], ((double[]){0.6, -0.2, -0.2, 0.4})[i], 1e-12);
    ck_assert(!ac_invert_symmetric((double[]){1, 2, 2, 1}, 2, &log_determinant));
}
