#include "diversity/separate.h"
#include "code_level.h"
#include "diversity/coherence.h"
#include "support.h"

static void expect_separated(ac_matrix rows, double tau) {
    ac_matrix before = copy_matrix(rows);
    OK(ac_separate(rows, tau, NULL, &failure));
    ck_assert_double_le(plain_coherence(rows), tau + 1e-6);
    for (size_t i = 0; i < rows.rows; i++) {
        double square = plain_dot(ac_row(before, i), ac_row(before, i), rows.cols);
        ck_assert_double_le(fabs(plain_dot(ac_row(rows, i), ac_row(rows, i), rows.cols) - square),
                            1e-5 * square);
    }
}

REPEATED_TEST(coherence_matches_the_plain_one_at_any_scale, 6) {
    ac_matrix rows = random_matrix(1 + 61 * (size_t)round, 7 + (size_t)round);
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        rows.data[i] *= (float[]){1, 5e37F, 1e-30F, 0}[i / rows.cols % 4];
    ac_angles angles;
    OK(ac_measure_angles(rows, 1, &angles, &failure));
    NEAR(angles.coherence, plain_coherence(rows), 1e-12);
}

REPEATED_TEST(random_rows_come_to_obey_tau, 24) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = 4 + ac_random_below(&rng, 40);
    size_t count = 2 + ac_random_below(&rng, 3 * cols);
    ac_matrix rows = random_matrix(count, cols);
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        rows.data[i] =
            (rows.data[i] + (float)(round % 3)) * (float[]){1, 1e37F, 1e-30F}[i / cols % 3];
    expect_separated(rows,
                     fmin(1.4 * ac_welch_bound(count, cols) + 0.2 * ac_random_uniform(&rng), 0.99));
}

REPEATED_TEST(identical_and_opposite_rows_part, 3) {
    ac_matrix rows = random_matrix(12, 12);
    for (size_t i = rows.cols; i < ac_matrix_size(rows); i++)
        rows.data[i] = -rows.data[i - rows.cols];
    ac_matrix again = copy_matrix(rows);
    double tau = (double[]){0, 0.3, 0.999}[round];
    expect_separated(rows, tau);
    expect_separated(again, tau);
    ck_assert_mem_eq(rows.data, again.data, ac_matrix_bytes(rows));
}

TEST(rows_that_need_not_move_keep_their_bits) {
    ac_matrix rows = random_matrix(20, 400);
    ac_matrix before = copy_matrix(rows);
    expect_separated(rows, 0.5);
    ck_assert_mem_eq(rows.data, before.data, ac_matrix_bytes(rows));
    memcpy(ac_row(rows, 1), rows.data, rows.cols * sizeof(float));
    expect_separated(rows, 0.5);
    ck_assert_mem_eq(ac_row(rows, 2), ac_row(before, 2), 18 * rows.cols * sizeof(float));
    NEAR(plain_cosine(rows.data, before.data, rows.cols), cos(M_PI / 6),
         1e-4); /* each turns half way */
}

TEST(zero_rows_do_not_count) {
    ac_matrix rows = random_matrix(6, 3);
    memset(rows.data, 0, 9 * sizeof(float));
    expect_separated(rows, 0);
}

TEST(the_packing_limit_is_reached_and_named) {
    ac_matrix rows = random_matrix(7, 3);
    ac_matrix before = copy_matrix(rows);
    FAILS(ac_separate(rows, 0.4, NULL, &failure), AC_TAU_UNMET, "0.471405 (the Welch bound)");
    FAILS(ac_separate(rows, 0.5, NULL, &failure), AC_TAU_UNMET, "is 0.5773");
    ck_assert_mem_eq(rows.data, before.data, ac_matrix_bytes(rows));
    expect_separated(rows, 0.5774);
    expect_separated(random_matrix(6, 3), 1 / sqrt(5)); /* the icosahedron meets the bound */
}
