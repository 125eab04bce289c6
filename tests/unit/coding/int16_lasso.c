/* The shortcut in 16 bits: its products against double, and its codes against the KKT conditions.
 */
#include "coding/int16_lasso.h"
#include "code_level.h"
#include "coding/lasso_method.h"
#include "coding/support.h"
#include "linalg/vector.h"

/* Atoms and samples with a common direction, as SIFT has. */
static ac_matrix alike_rows(size_t count, size_t cols, float likeness) {
    ac_matrix rows = random_units(count, cols);
    for (size_t i = 0; i < count; i++) {
        ac_row(rows, i)[0] += likeness;
        ac_unit(ac_row(rows, i), ac_row(rows, i), cols);
    }
    return rows;
}

/* Chooses the round's instructions, and returns whether they should have the shortcut. It asks the
 * CPU and not the library, so that a shortcut which is switched off fails the tests. */
static bool expects_shortcut(int round) {
    ac_code_level level = round % 2 ? AC_AVX2_CODE : AC_AVX512_CODE;
    use_code_level(level);
#if AC_X86
    if (ac_code_in_use() == AC_AVX512_CODE && !__builtin_cpu_supports("avx512vnni")) {
        skip_code_level(level);
        ac_limit_code(AC_AVX2_CODE);
    }
#endif
    return ac_code_in_use() != AC_PLAIN_CODE;
}

static ac_atoms int16_atoms_of(ac_matrix rows, double lambda) {
    ac_atoms atoms = ac_atoms_new(&pool, rows.rows, rows.cols, 0);
    atoms.int16 = ac_int16_atoms_new(&pool, rows.rows, atoms.padded, rows.cols);
    ac_atoms_set(&atoms, rows);
    ac_atoms_set_limits(&atoms, lambda, NULL);
    return atoms;
}

REPEATED_TEST(int16_correlations_are_within_their_bound, 8) {
    if (!expects_shortcut(round))
        return;
    ac_matrix rows = alike_rows(192 + ac_random_below(&rng, 70), 1 + ac_random_below(&rng, 200),
                                round < 4 ? 0 : 1e6F);
    ac_atoms atoms = int16_atoms_of(rows, 0.1);
    const ac_int16_atoms *int16 = &atoms.int16;
    ck_assert_uint_ge(int16->padded, rows.rows);
    size_t width = int16->units.cols;
    int16_t *vectors = AC_NEW(&pool, int16_t, AC_INT16_GROUP * width);
    int16_t *products = AC_NEW(&pool, int16_t, AC_INT16_GROUP * int16->padded);
    for (size_t i = 0; i < AC_INT16_GROUP; i++)
        ac_int16_round_unit(int16, ac_row(int16->units, i), vectors + i * width);
    ac_int16_correlate(int16, vectors, AC_INT16_GROUP, products, int16->padded);
    int16_t *plain = AC_NEW(&pool, int16_t, AC_INT16_GROUP * int16->padded);
    ac_limit_code(AC_PLAIN_CODE);
    ac_int16_correlate(int16, vectors, AC_INT16_GROUP, plain, int16->padded);
    ck_assert_mem_eq(products, plain, AC_INT16_GROUP * int16->padded * sizeof *plain);
    double worst = 0;
    for (size_t i = 0; i < AC_INT16_GROUP; i++)
        for (size_t j = 0; j < rows.rows; j++)
            worst =
                fmax(worst, fabs((double)products[i * int16->padded + j] / AC_INT16_CORRELATION -
                                 plain_dot(ac_row(rows, i), ac_row(rows, j), rows.cols)));
    ck_assert_double_le(worst, ac_int16_correlation_error(int16));
}

/* No other solver stands behind the shortcut here, so it cannot pass by giving up. */
REPEATED_TEST(the_shortcut_solves_nearly_all_usual_samples_exactly, 24) {
    if (!expects_shortcut(round))
        return;
    size_t cols = 20 + ac_random_below(&rng, 120);
    float likeness = (float)(round / 2 % 3);
    ac_matrix rows = alike_rows(192 + ac_random_below(&rng, 400), cols, likeness);
    ac_matrix samples = alike_rows(AC_BLOCK_ROWS - (size_t)round, cols, likeness);
    double lambda = (likeness > 0 ? 0.05 : 0.15) + 0.1 * ac_random_uniform(&rng);
    bool nonnegative = round >= 12;
    ac_atoms atoms = int16_atoms_of(rows, lambda);
    ac_int16_lasso *solver = ac_int16_lasso_new(&pool, &atoms, nonnegative);
    ck_assert_ptr_nonnull(solver);
    double lengths[AC_BLOCK_ROWS];
    for (size_t i = 0; i < samples.rows; i++)
        lengths[i] = ac_norm(ac_row(samples, i), cols);
    const ac_unit_code *codes =
        ac_int16_lasso_solve(solver, &(ac_code_block){&atoms, samples, .lengths = lengths});

    size_t solved = 0;
    double worst = 0;
    for (size_t i = 0; i < samples.rows; i++) {
        if (!codes[i].converged)
            continue;
        solved++;
        float *code = AC_NEW(&pool, float, rows.rows);
        for (size_t place = 0; place < codes[i].count; place++)
            code[codes[i].atoms[place]] = (float)codes[i].weights[place];
        const float *residual = residual_of(rows, ac_row(samples, i), code);
        for (size_t j = 0; j < rows.rows; j++) {
            double correlation = plain_dot(residual, ac_row(rows, j), cols);
            double size = nonnegative ? correlation : fabs(correlation);
            worst = fmax(worst, code[j] != 0 ? fabs(correlation - copysign(lambda, code[j]))
                                             : size - lambda);
            worst = fmax(worst, nonnegative ? -code[j] : 0);
        }
    }
    ck_assert_double_le(worst, 1e-6);
    ck_assert_uint_ge(solved, samples.rows * 9 / 10);

    expect_optimal(
        (ac_coding_settings){&ac_lasso_method, .lambda = lambda, .nonnegative = nonnegative}, rows,
        samples);
    ck_assert_uint_eq(totals.by_shortcut, solved);
}

REPEATED_TEST(awkward_atoms_and_samples_still_get_exact_codes, 16) {
    bool has_shortcut = expects_shortcut(round);
    size_t cols = (size_t[]){2, 9, 33, 70}[round / 2 % 4];
    ac_matrix atoms = alike_rows(260, cols, 1);
    ac_matrix samples = alike_rows(120, cols, 0.5F);
    /* Equal, opposite, nearly equal, zero, long and short atoms, and atoms along an axis. */
    for (size_t i = 0; i < 30 * cols; i++) {
        atoms.data[30 * cols + i] = (i / cols % 2 ? 1 : -1) * atoms.data[i];
        atoms.data[60 * cols + i] = atoms.data[i] + 0.01F * atoms.data[200 * cols + i];
        atoms.data[90 * cols + i] *= (float[]){0, 3, 0.2F}[i / cols % 3];
        atoms.data[120 * cols + i] = i % cols == i / cols ? -1 : 0;
    }
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        samples.data[i] *= (float[]){1, 0, 1e-3F, 40}[i / cols % 4];
    memcpy(samples.data, ac_row(atoms, 120), cols * sizeof(float));
    ac_coding_settings settings = {&ac_lasso_method, .lambda = 0.1, .nonnegative = round >= 8};
    expect_optimal(settings, atoms, samples);
    ck_assert(has_shortcut == (totals.by_shortcut > 0));
}

/* Most codes are zero and the others are left to float32. With rows this long, the last bits of a
 * product depend on how many rows are in it. */
TEST(codes_do_not_depend_on_which_thread_met_the_first_nonzero_code) {
    ac_matrix atoms = random_units(256, 2048);
    ac_matrix samples = random_units(288, 2048);
    for (size_t i = 0; i < samples.rows; i++)
        ac_scale(ac_row(samples, i), i % 48 ? 0.1F : 10, samples.cols);
    ac_coding_settings settings = {&ac_lasso_method, .lambda = 0.15};
    ac_matrix together = encode(settings, atoms, samples);
    ck_assert_uint_gt(totals.nonzeros, 0);
    for (size_t first = 0; first < samples.rows; first += AC_BLOCK_ROWS) {
        ac_matrix by_new_thread =
            encode(settings, atoms, ac_row_range(samples, first, AC_BLOCK_ROWS));
        ck_assert(largest_difference(by_new_thread.data, ac_row(together, first),
                                     ac_matrix_size(by_new_thread)) == 0);
    }
}

TEST(the_shortcut_still_finds_the_largest_useful_lambda) {
    ac_matrix atoms = random_units(200, 9);
    ac_matrix samples = random_units(20, 9);
    encode((ac_coding_settings){&ac_lasso_method, .lambda = 1.5}, atoms, samples);
    double largest = 0;
    for (size_t i = 0; i < samples.rows * atoms.rows; i++)
        largest = fmax(largest, fabs(plain_dot(ac_row(samples, i / atoms.rows),
                                               ac_row(atoms, i % atoms.rows), 9)));
    NEAR(totals.largest_lambda, largest, 1e-6);
}
