#include "coding/coder.h"
#include "base/threads.h"
#include "code_level.h"
#include "coding/lasso_method.h"
#include "coding/pursuit.h"
#include "coding/support.h"

static ac_coding_settings lasso(double lambda) {
    return (ac_coding_settings){&ac_lasso_method, .lambda = lambda};
}

static ac_coding_settings pursuit(bool by_gain, size_t k) {
    return (ac_coding_settings){by_gain ? &ac_ormp_method : &ac_omp_method, .k = k};
}

REPEATED_TEST(lasso_satisfies_kkt_without_a_gram_matrix, 6) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = (size_t[]){3, 12, 40}[round / 2];
    ac_coding_settings settings = lasso(round == 3 ? 0.005 : 0.1);
    settings.nonnegative = round % 2;
    ac_matrix atoms = random_matrix(4100 + 30 * (size_t)round, cols);
    ac_matrix samples = random_units(100, cols);
    memset(atoms.data, 0, cols * sizeof(float));
    memset(ac_row(samples, 1), 0, cols * sizeof(float));
    memcpy(ac_row(atoms, 200), ac_row(atoms, 100), 100 * cols * sizeof(float));
    expect_optimal(settings, atoms, samples);
}

REPEATED_TEST(lasso_satisfies_kkt_at_random_sizes, 40) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = 1 + ac_random_below(&rng, round < 16 ? 4 : 50);
    ac_coding_settings settings = lasso(pow(10, -0.3 - 2.5 * ac_random_uniform(&rng)));
    settings.nonnegative = round % 4 >= 2;
    expect_optimal(settings, random_units(1 + ac_random_below(&rng, 200), cols),
                   random_units(60, cols));
}

REPEATED_TEST(lasso_with_duplicate_negated_and_nearly_equal_atoms, 16) {
    ac_matrix atoms = random_units(60, 8);
    ac_matrix noise = random_matrix(60, 8);
    float nearness = (float[]){0, 1e-7F, 1e-6F, 1e-5F, 1e-4F, 3e-4F, 1e-3F, 1e-2F}[round % 8];
    for (size_t i = 160; i < ac_matrix_size(atoms); i++)
        atoms.data[i] = (i < 320 ? 1 : -1) * atoms.data[i % 160] + nearness * noise.data[i];
    expect_optimal(lasso(round < 8 ? 0.1 : 0.003), atoms, random_units(300, 8));
}

REPEATED_TEST(lasso_with_exact_ties, 40) {
    ac_matrix atoms = random_matrix(70, 4);
    ac_matrix samples = random_matrix(400, 4);
    for (size_t i = 0; i < ac_matrix_size(atoms); i++)
        atoms.data[i] = (float)ac_random_below(&rng, 3) - 1;
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        samples.data[i] = (float)ac_random_below(&rng, 5) - 2;
    expect_optimal(lasso((double[]){1, 0.5, 0.25, 0}[round % 4]), atoms, samples);
}

REPEATED_TEST(lasso_with_unequal_and_zero_atoms_and_a_zero_sample, 4) {
    ac_matrix atoms = random_units(round % 2 ? 40 : 10, 12);
    ac_matrix samples = random_units(50, 12);
    for (size_t i = 0; i < ac_matrix_size(atoms); i++)
        atoms.data[i] *= (float[]){0, 1e-2F, 1, 100, 3}[i / 12 % 5];
    memset(samples.data, 0, 12 * sizeof(float));
    ac_matrix codes = expect_optimal(lasso(round < 2 ? 0.005 : 0), atoms, samples);
    ck_assert_double_eq(plain_dot(codes.data, codes.data, codes.cols), 0);
}

REPEATED_TEST(scaling_data_and_lambda_scales_the_codes, 6) {
    float scale = round % 2 ? 1e6F : 1e-6F;
    ac_matrix atoms = random_units(90, 20);
    ac_matrix samples = random_units(40, 20);
    ac_matrix scaled = copy_matrix(samples);
    for (size_t i = 0; i < ac_matrix_size(scaled); i++)
        scaled.data[i] *= scale;
    ac_matrix codes = encode(round < 2 ? lasso(0.1) : pursuit(round < 4, 6), atoms, samples);
    ac_matrix others =
        encode(round < 2 ? lasso(0.1 * scale) : pursuit(round < 4, 6), atoms, scaled);
    for (size_t i = 0; i < ac_matrix_size(codes); i++)
        if ((codes.data[i] == 0) != (others.data[i] == 0) ||
            !(fabsf(codes.data[i] - others.data[i] / scale) < 1e-4))
            ck_abort_msg("entry %zu differs", i);
}

TEST(the_largest_useful_lambda_is_where_codes_start) {
    ac_matrix atoms = random_matrix(30, 9);
    ac_matrix samples = random_matrix(20, 9);
    encode(lasso(1000), atoms, samples);
    double largest = totals.largest_lambda;
    encode(lasso(largest * 1.001), atoms, samples);
    ck_assert_uint_eq(totals.nonzeros, 0);
    encode(lasso(largest * 0.999), atoms, samples);
    ck_assert_uint_eq(totals.nonzeros, 1);
}

TEST(nearly_parallel_atoms_give_the_least_squares_code) {
    ac_matrix atoms = {(float[]){1, 0, 1, 3e-4F}, 2, 2};
    ac_matrix sample = {(float[]){0, 1}, 1, 2};
    ac_matrix code = encode(lasso(0), atoms, sample);
    NEAR(code.data[0], -1 / 3e-4, 0.01);
    NEAR(code.data[1], 1 / 3e-4, 0.01);
    ck_assert_uint_eq(totals.unconverged, 0);
}

/* Greedy pursuit by Gram-Schmidt on the vectors themselves. Marks the chosen atoms. */
static float *plain_pursuit(ac_matrix atoms, const float *sample, bool by_gain, size_t k,
                            bool *chosen) {
    size_t cols = atoms.cols;
    ac_matrix rest = copy_matrix(atoms);
    float *residual = ac_arena_copy(&pool, sample, cols * sizeof(float));
    for (size_t step = 0; step < k; step++) {
        size_t best = 0;
        double best_score = -1;
        for (size_t j = 0; j < atoms.rows; j++) {
            double score =
                chosen[j] ? -1
                          : fabs(plain_cosine(residual, ac_row(by_gain ? rest : atoms, j), cols));
            if (score > best_score)
                best_score = score, best = j;
        }
        chosen[best] = true;
        const float *axis = ac_arena_copy(&pool, ac_row(rest, best), cols * sizeof(float));
        for (size_t j = 0; j <= atoms.rows; j++) {
            float *vector = j < atoms.rows ? ac_row(rest, j) : residual;
            double along = plain_dot(vector, axis, cols) / plain_dot(axis, axis, cols);
            for (size_t i = 0; i < cols; i++)
                vector[i] = (float)(vector[i] - along * axis[i]);
        }
    }
    return residual;
}

/* The last two rounds have too many atoms for a Gram matrix. */
REPEATED_TEST(pursuit_matches_the_plain_one, 10) {
    use_code_level(round % AC_CODE_LEVELS);
    ac_matrix atoms = random_matrix((round < 8 ? 37 : 4096) + 19 * (size_t)round, 21);
    ac_matrix samples = random_matrix(round < 8 ? 20 : 3, 21);
    ac_matrix codes = encode(pursuit(round & 1, 7), atoms, samples);
    for (size_t i = 0; i < samples.rows; i++) {
        bool *chosen = AC_NEW(&pool, bool, atoms.rows);
        const float *expected = plain_pursuit(atoms, ac_row(samples, i), round & 1, 7, chosen);
        for (size_t j = 0; j < atoms.rows; j++)
            OK(chosen[j] == (ac_row(codes, i)[j] != 0));
        NEAR(largest_difference(expected, residual_of(atoms, ac_row(samples, i), ac_row(codes, i)),
                                atoms.cols),
             0, 1e-5);
    }
}

REPEATED_TEST(pursuit_stops_when_the_sample_is_explained, 2) {
    ac_matrix atoms = random_matrix(30, 5);
    ac_matrix samples = random_matrix(40, 5);
    for (size_t i = 50; i < 150; i++)
        atoms.data[i] = i < 100   ? -atoms.data[i - 50]
                        : i < 105 ? 0
                                  : atoms.data[i - 100] * (1 + 1e-7F * (float)(i % 3));
    memset(samples.data, 0, 5 * sizeof(float));
    memcpy(ac_row(samples, 1), ac_row(atoms, 3), 5 * sizeof(float));
    ac_matrix codes = encode(pursuit(round, 20), atoms, samples);
    for (size_t i = 0; i < samples.rows; i++) {
        size_t nonzeros = 0;
        for (size_t j = 0; j < atoms.rows; j++)
            nonzeros += ac_row(codes, i)[j] != 0;
        ck_assert_uint_le(nonzeros, i < 2 ? i : 5);
        NEAR(largest_difference(residual_of(atoms, ac_row(samples, i), ac_row(codes, i)),
                                samples.data, 5),
             0, 1e-4);
    }
}

REPEATED_TEST(codes_agree_across_threads_and_instruction_sets, 3) {
    ac_coding_settings settings = round ? pursuit(round - 1, 5) : lasso(0.1);
    ac_matrix atoms = random_units(203, 37);
    ac_matrix samples = random_units(700, 37);
    ac_matrix first = encode(settings, atoms, samples);
    ac_set_threads(3);
    ck_assert_double_eq(largest_difference(first.data, encode(settings, atoms, samples).data,
                                           ac_matrix_size(first)),
                        0);
    ac_limit_code(AC_PLAIN_CODE);
    NEAR(largest_difference(first.data, encode(settings, atoms, samples).data,
                            ac_matrix_size(first)),
         0, 2e-5);
}

/* Alike atoms, among which are a copy and a zero, and samples that few atoms explain, so that some
 * samples leave AVX2's shortcut for each of its reasons. */
REPEATED_TEST(pursuit_fits_as_well_with_its_shortcut, 16) {
    enum { COLS = 48 };
    ac_matrix atoms = random_units(150 + (size_t)round, COLS);
    ac_matrix samples = random_units(200, COLS);
    for (size_t i = COLS; i < ac_matrix_size(atoms); i++)
        atoms.data[i] += 0.1F * (float)round * atoms.data[i % COLS];
    memcpy(ac_row(atoms, 7), ac_row(atoms, 6), COLS * sizeof(float));
    memset(ac_row(atoms, 9), 0, COLS * sizeof(float));
    memcpy(samples.data, atoms.data, 20 * sizeof(float[COLS]));
    ac_coding_settings settings = pursuit(round % 2, round & 2 ? AC_MAX_ATOMS : 12);
    settings.error = round & 2 ? 0.003 * round : 0;
    use_code_level(AC_AVX2_CODE);
    ac_matrix codes = encode(settings, atoms, samples);
    ac_limit_code(AC_PLAIN_CODE);
    ac_matrix expected = encode(settings, atoms, samples);
    size_t others = 0; /* a near tie may go either way */
    for (size_t i = 0; i < samples.rows; i++) {
        const float *sample = ac_row(samples, i);
        others += largest_difference(residual_of(atoms, sample, ac_row(codes, i)),
                                     residual_of(atoms, sample, ac_row(expected, i)), COLS) > 2e-5;
    }
    ck_assert_uint_le(others, 2);
}

/* A code to an error is the shortest of the codes of k = 0, 1, 2... atoms that reaches it. The last
 * rounds have too many atoms for a Gram matrix. */
REPEATED_TEST(pursuit_stops_at_the_first_code_that_reaches_the_error, 12) {
    enum { COLS = 12 };
    ac_matrix atoms = random_matrix(round < 10 ? 40 : AC_MAX_GRAM_ATOMS + 1, COLS);
    ac_matrix samples = random_matrix(20, COLS);
    ac_coding_settings settings = pursuit(round % 2, AC_MAX_ATOMS);
    settings.error = 0.02 + ac_random_uniform(&rng);
    ac_matrix codes = encode(settings, atoms, samples);
    double goal = COLS * settings.error * settings.error;
    for (size_t i = 0; i < samples.rows; i++) {
        const float *sample = ac_row(samples, i);
        const float *residual = residual_of(atoms, sample, ac_row(codes, i));
        ck_assert_double_le(plain_dot(residual, residual, COLS), goal);
        size_t count = 0;
        for (size_t j = 0; j < atoms.rows; j++)
            count += ac_row(codes, i)[j] != 0;
        if (count == 0)
            continue;
        residual = sample;
        if (count > 1)
            residual = residual_of(
                atoms, sample,
                encode(pursuit(round % 2, count - 1), atoms, ac_row_range(samples, i, 1)).data);
        ck_assert_double_gt(plain_dot(residual, residual, COLS), goal - 1e-3);
    }
}
