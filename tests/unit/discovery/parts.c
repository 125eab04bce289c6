/* The parts of a search that have an answer of their own. */
#include "discovery/independent_components.h"
#include "discovery/usable_rows.h"
#include "support.h"

static double best_cosine(const float *row, ac_matrix others) {
    double best = 0;
    for (size_t j = 0; j < others.rows; j++)
        best = fmax(best, fabs(plain_cosine(row, ac_row(others, j), others.cols)));
    return best;
}

/* Their kurtosis runs from far below the Gaussian's, through it, to far above. */
REPEATED_TEST(independent_components_are_found_whatever_their_kurtosis, 3) {
    enum { COUNT = 4, SAMPLES = 2000 };
    const double shares[COUNT] = {1, 0.7, 0.43, 0.1};
    ac_matrix truth = random_units(COUNT, COUNT);
    ac_matrix signals = ac_matrix_new(&pool, COUNT, SAMPLES);
    ac_matrix atoms = ac_matrix_new(&pool, COUNT, COUNT);
    for (size_t j = 0; j < COUNT; j++) {
        ac_row(atoms, j)[j] = 1;
        for (size_t i = 0; i < SAMPLES; i++) {
            double sign = ac_random_uniform(&rng) < 0.5 ? -1 : 1;
            double weight = sign * (0.5 + ac_random_uniform(&rng));
            weight = ac_random_uniform(&rng) < shares[j] ? weight : 0;
            for (size_t k = 0; k < COUNT; k++)
                ac_row(signals, k)[i] += (float)weight * ac_row(truth, j)[k];
        }
    }
    ac_make_independent(signals, atoms);
    for (size_t j = 0; j < COUNT; j++)
        ck_assert_double_gt(best_cosine(ac_row(truth, j), atoms), 0.99);
}

TEST(zero_and_repeated_rows_go_and_the_others_keep_their_order) {
    float values[] = {1, 2, 0, 0, 3, 4, 1, 2, 2, 1, 3, 4};
    ac_matrix rows = {values, 6, 2};
    ac_drop_zero_rows(&rows);
    ck_assert_uint_eq(rows.rows, 5);
    OK(ac_drop_repeated_rows(&rows, 3, &failure));
    ck_assert_uint_eq(rows.rows, 5);
    OK(ac_drop_repeated_rows(&rows, 2, &failure));
    ck_assert_uint_eq(rows.rows, 3);
    ck_assert(largest_difference(values, (float[]){1, 2, 3, 4, 2, 1}, 6) == 0);
}
