/* The coding modes against their optimality conditions, in double and from the atoms themselves. */
#include "base/threads.h"
#include "code_level.h"
#include "coding/coder.h"
#include "coding/lasso_method.h"
#include "coding/pursuit.h"
#include "coding/stepwise.h"
#include "coding/support.h"

/* Atoms of lengths between 0.5 and 2. */
static ac_matrix uneven_atoms(size_t count, size_t cols) {
    ac_matrix atoms = random_units(count, cols);
    for (size_t j = 0; j < count; j++) {
        float length = (float)pow(2, 2 * ac_random_uniform(&rng) - 1);
        for (size_t k = 0; k < cols; k++)
            ac_row(atoms, j)[k] *= length;
    }
    return atoms;
}

/* One in ten is zero. */
static ac_matrix random_weights(size_t rows, size_t cols) {
    ac_matrix weights = ac_matrix_new(&pool, rows, cols);
    for (size_t i = 0; i < rows * cols; i++)
        weights.data[i] =
            i % 10 == 3 && i % cols < 30 ? 0 : (float)(0.2 + 2 * ac_random_uniform(&rng));
    return weights;
}

/* The first sample loses all of its values, and the second none. */
static void hide_values(ac_matrix samples, double share) {
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        if (i < samples.cols || (i >= 2 * samples.cols && ac_random_uniform(&rng) < share))
            samples.data[i] = NAN;
}

static double observed_count(const float *sample, size_t cols) {
    double count = 0;
    for (size_t k = 0; k < cols; k++)
        count += !isnan(sample[k]);
    return count;
}

REPEATED_TEST(the_lasso_is_optimal_with_any_mix_of_ridge_weights_signs_and_gaps, 48) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = 2 + ac_random_below(&rng, 30);
    ac_matrix atoms = uneven_atoms(2 + ac_random_below(&rng, round & 4 ? 400 : 150), cols);
    ac_matrix samples = random_units(40, cols);
    ac_coding_settings settings = {
        &ac_lasso_method, .lambda = pow(10, -0.5 - 2 * ac_random_uniform(&rng)),
        .ridge = round & 1 ? pow(10, 1 - 4 * ac_random_uniform(&rng)) : 0,
        .nonnegative = round & 2};
    if (round & 4)
        hide_values(samples, 0.4);
    if (round >= 16)
        settings.weights = random_weights(round >= 32 ? samples.rows : 1, atoms.rows);
    expect_optimal(settings, atoms, samples);
}

REPEATED_TEST(ridge_weights_and_gaps_hold_without_a_gram_matrix, 6) {
    ac_matrix atoms = uneven_atoms(4200, 12);
    ac_matrix samples = random_units(20, 12);
    ac_coding_settings settings = {&ac_lasso_method, .lambda = 0.2,
                                   .ridge = round % 3 < 2 ? 0.3 : 0};
    if (round >= 3)
        hide_values(samples, 0.4);
    if (round % 3 > 0)
        settings.weights = random_weights(round % 3 == 2 ? samples.rows : 1, atoms.rows);
    expect_optimal(settings, atoms, samples);
}

REPEATED_TEST(lambda_zero_gives_ridge_regression_and_nnls, 6) {
    ac_coding_settings settings = {&ac_lasso_method, .ridge = (double[]){0.5, 1e-7, 0}[round % 3],
                                   .nonnegative = round >= 3};
    ac_matrix codes = expect_optimal(settings, uneven_atoms(30, 8), random_units(20, 8));
    for (size_t i = 0; round == 0 && i < ac_matrix_size(codes); i++)
        ck_assert(codes.data[i] != 0);
}

/* The lambda for which a code is optimal, if it is for any: what its largest term implies. */
static double implied_lambda(ac_matrix atoms, const float *sample, const float *code,
                             const float *weights) {
    const float *residual = residual_of(atoms, sample, code);
    double lambda = 0;
    for (size_t j = 0; j < atoms.rows; j++)
        if (code[j] != 0 && (!weights || weights[j] > 0))
            lambda = fmax(lambda, fabs(plain_dot(residual, ac_row(atoms, j), atoms.cols)) /
                                      (weights ? weights[j] : 1));
    return lambda;
}

/* A code has the least L1 norm for its residual if it solves the lasso for some lambda. */
REPEATED_TEST(the_lasso_to_an_error_has_the_least_norm_that_reaches_it, 36) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = 8 + ac_random_below(&rng, 20);
    ac_matrix atoms = uneven_atoms(round >= 32 ? 4200 : 6 * cols + ac_random_below(&rng, 99), cols);
    ac_matrix samples = random_units(round >= 32 ? 6 : 30, cols);
    double share = (double[]){0.9, 0.5, 0.1, 1e-3}[round / 8 % 4];
    ac_coding_settings settings = {&ac_lasso_method, .error = share / sqrt((double)cols),
                                   .nonnegative = round & 1};
    if (round & 2)
        hide_values(samples, 0.3);
    if (round & 4)
        settings.weights = random_weights(samples.rows, atoms.rows);
    ac_matrix codes = encode(settings, atoms, samples);
    ck_assert_uint_eq(totals.unconverged, 0);
    for (size_t i = 0; i < samples.rows; i++) {
        const float *sample = ac_row(samples, i);
        const float *residual = residual_of(atoms, sample, ac_row(codes, i));
        double allowed = settings.error * sqrt(observed_count(sample, cols));
        double left = sqrt(plain_dot(residual, residual, cols));
        ck_assert_double_le(left, allowed + 1e-6);
        ac_coding_settings penalized = settings;
        penalized.lambda =
            implied_lambda(atoms, sample, ac_row(codes, i), ac_weights_of(&settings, i));
        if (penalized.lambda == 0)
            continue;
        ck_assert_double_ge(left, 0.995 * allowed);
        expect_kkt(penalized, atoms, sample, i, ac_row(codes, i));
    }
}

TEST(an_error_beyond_reach_gives_the_least_squares_fit) {
    ac_matrix atoms = uneven_atoms(5, 12);
    ac_matrix samples = random_units(20, 12);
    ac_coding_settings settings = {&ac_lasso_method, .error = 1e-3};
    ac_matrix codes = encode(settings, atoms, samples);
    for (size_t i = 0; i < samples.rows; i++)
        expect_kkt(settings, atoms, ac_row(samples, i), i, ac_row(codes, i));
}

/* The weights are positive and are the least squares fit on their atoms. If there are fewer than
 * k, no further atom would help. */
REPEATED_TEST(non_negative_pursuit_ends_at_an_nnls_fit, 28) {
    use_code_level(round % AC_CODE_LEVELS);
    size_t cols = 3 + ac_random_below(&rng, 20);
    ac_matrix atoms = uneven_atoms(round >= 24 ? 4200 : 30 + ac_random_below(&rng, 100), cols);
    ac_matrix samples = random_units(60, cols);
    /* Alike atoms make weights change sign often. */
    for (size_t j = 0; j < atoms.rows; j++)
        ac_row(atoms, j)[0] = fabsf(ac_row(atoms, j)[0]) + 1;
    for (size_t i = 0; i < samples.rows; i++)
        ac_row(samples, i)[0] += 2;
    if (round & 2)
        hide_values(samples, 0.3);
    ac_coding_settings settings = {round & 1 ? &ac_ormp_method : &ac_omp_method,
                                   .k = 1 + ac_random_below(&rng, cols), .nonnegative = true};
    ac_matrix codes = encode(settings, atoms, samples);
    for (size_t i = 0; i < samples.rows; i++) {
        const float *code = ac_row(codes, i);
        const float *residual = residual_of(atoms, ac_row(samples, i), code);
        size_t count = 0;
        double best_left = 0;
        for (size_t j = 0; j < atoms.rows; j++) {
            double correlation = plain_dot(residual, ac_row(atoms, j), cols);
            count += code[j] > 0;
            best_left = fmax(best_left, correlation);
            if (code[j] < 0 || (code[j] > 0 && fabs(correlation) > 1e-4))
                ck_abort_msg("sample %zu: weight %g, correlation %g", i, code[j], correlation);
        }
        ck_assert_uint_le(count, settings.k);
        ck_assert(count == settings.k || best_left < 1e-2);
    }
}

REPEATED_TEST(a_code_with_gaps_is_that_of_the_observed_columns_alone, 20) {
    use_code_level(round % AC_CODE_LEVELS);
    const ac_coding_settings choices[] = {{&ac_omp_method, .k = 4},
                                          {&ac_ormp_method, .k = 4},
                                          {&ac_ormp_method, .k = 50, .error = 0.1},
                                          {&ac_lasso_method, .lambda = 0.1},
                                          {&ac_stepwise_method, .noise = 0.05}};
    ac_matrix atoms = uneven_atoms(round < 15 ? 90 : AC_MAX_GRAM_ATOMS + 1, 24);
    ac_matrix samples = random_units(30, 24);
    ac_matrix short_atoms = ac_matrix_new(&pool, atoms.rows, 16);
    ac_matrix short_samples = ac_matrix_new(&pool, samples.rows, 16);
    for (size_t i = 0; i < ac_matrix_size(short_atoms); i++)
        short_atoms.data[i] = atoms.data[i + i / 2 + 1];
    for (size_t i = 0; i < ac_matrix_size(short_samples); i++) {
        short_samples.data[i] = samples.data[i + i / 2 + 1];
        samples.data[i / 2 * 3] = NAN;
    }
    ac_matrix codes = encode(choices[round % 5], atoms, samples);
    ac_matrix expected = encode(choices[round % 5], short_atoms, short_samples);
    for (size_t i = 0; i < ac_matrix_size(codes); i++)
        if (fabsf(codes.data[i] - expected.data[i]) > 1e-4)
            ck_abort_msg("entry %zu is %g, not %g", i, codes.data[i], expected.data[i]);
}

/* Complete rows use the Gram matrix, rows with few gaps a dense product, and rows with many a
 * sparse one. */
REPEATED_TEST(a_code_does_not_depend_on_the_gaps_of_its_neighbours, 12) {
    use_code_level(round % AC_CODE_LEVELS);
    ac_coding_settings settings = {round & 1 ? &ac_ormp_method : &ac_lasso_method, .lambda = 0.1,
                                   .k = 5};
    ac_matrix atoms = uneven_atoms(300, 70);
    ac_matrix samples = random_units(110, 70);
    hide_values(samples, (double[]){0.01, 0.2, 0.75}[round / 4]);
    ac_matrix together = encode(settings, atoms, samples);
    for (size_t i = 0; i < samples.rows; i += 9) {
        ac_matrix alone = encode(settings, atoms, ac_row_range(samples, i, 1));
        NEAR(largest_difference(alone.data, ac_row(together, i), atoms.rows), 0, 1e-4);
    }
}

TEST(each_sample_keeps_its_weights_on_any_number_of_threads) {
    ac_matrix atoms = uneven_atoms(20, 6);
    ac_matrix samples = random_units(700, 6);
    ac_coding_settings settings = {&ac_lasso_method, .lambda = 0.1,
                                   .weights = random_weights(samples.rows, atoms.rows)};
    ac_set_threads(3);
    expect_optimal(settings, atoms, samples);
    ac_set_threads(1);
}
