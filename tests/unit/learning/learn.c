#include "learning/learn.h"
#include "code_level.h"
#include "coding/coding_settings.h"
#include "learning/planted.h"
#include "support.h"

/* If a test sets these, the atoms start there. */
static ac_matrix start;

/* Learns under the YAML settings, checks tau, and returns the objective. */
static double learn(const char *yaml, ac_matrix samples, ac_matrix *atoms) {
    ac_learning_task task = ac_read_learning_task(config_from(yaml));
    task.samples = samples;
    task.start = start;
    *atoms = ac_matrix_new(&pool, task.dictionary.atoms, samples.cols);
    ac_learning_result result;
    OK(ac_learn_atoms(&task, *atoms, &result, &failure));
    ck_assert_double_le(plain_coherence(*atoms), task.diversity.tau + 1e-6);
    return result.last.objective;
}

REPEATED_TEST(a_planted_dictionary_is_recovered, 7) {
    const char *variants[] = {"",
                              "diversity: {tau: 0.65}",
                              "diversity: {tau: 0.65, solver: admm}",
                              "coding: {method: ormp, k: 3}\ndiversity: {tau: 0.65}",
                              "dictionary.norm: penalized\ndictionary.lambda2: 0.004",
                              "coding: {ridge: 0.05}\ndiversity: {tau: 0.65}",
                              "coding: {error: 0.05}\ndiversity: {tau: 0.65}"};
    char yaml[256];
    snprintf(yaml, sizeof yaml, "dictionary: {atoms: 40, steps: 300, batch: 256}\n%s",
             variants[round]);
    ac_matrix planted = random_units(40, 32);
    ac_matrix atoms;
    learn(yaml, mixtures(planted, 6000, 3), &atoms);
    ck_assert_uint_ge(count_recovered(planted, atoms), 38);
}

TEST(planted_atoms_are_recovered_with_a_third_of_the_values_missing) {
    ac_matrix planted = random_units(24, 32);
    ac_matrix samples = mixtures(planted, 4000, 2);
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        if (ac_random_below(&rng, 3) == 0)
            samples.data[i] = NAN;
    ac_matrix atoms;
    learn("dictionary: {atoms: 24, steps: 300, batch: 128}\ndiversity: {tau: 0.65}", samples,
          &atoms);
    ck_assert_uint_ge(count_recovered(planted, atoms), 22);
}

static void expect_no_negative_entry(ac_matrix atoms) {
    for (size_t i = 0; i < ac_matrix_size(atoms); i++)
        if (!(atoms.data[i] >= 0))
            ck_abort_msg("entry %zu is %g", i, atoms.data[i]);
}

REPEATED_TEST(non_negative_atoms_are_recovered_and_obey_tau, 4) {
    const char *variants[] = {"", "diversity: {tau: 0.8}", "diversity: {tau: 0.2}",
                              "diversity: {tau: 0.2, solver: admm}"};
    char yaml[256];
    snprintf(yaml, sizeof yaml,
             "dictionary: {atoms: 20, steps: 300, batch: 256, nonnegative: true}\n%s",
             variants[round]);
    ac_matrix planted = random_units(20, 40);
    for (size_t i = 0; i < ac_matrix_size(planted); i++)
        planted.data[i] = 4 * fmaxf(planted.data[i] - 0.1F, 0);
    ac_matrix atoms;
    learn(yaml, mixtures(planted, 4000, 2), &atoms);
    expect_no_negative_entry(atoms);
    if (round < 2)
        ck_assert_uint_ge(count_recovered(planted, atoms), 18);
}

REPEATED_TEST(non_negative_atoms_come_even_from_equal_or_negative_samples, 2) {
    ac_matrix samples = ac_matrix_new(&pool, 30, 10);
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        samples.data[i] = round ? -1 : 1;
    ac_matrix atoms;
    learn("dictionary: {atoms: 12, steps: 30, nonnegative: true}\ndiversity: {tau: 0.6}", samples,
          &atoms);
    expect_no_negative_entry(atoms);
    for (size_t j = 0; j < atoms.rows; j++)
        NEAR(plain_dot(ac_row(atoms, j), ac_row(atoms, j), atoms.cols), 1, 1e-5);
}

TEST(penalized_settings_with_the_same_product_train_alike) {
    ac_matrix samples = mixtures(random_units(12, 10), 500, 2);
    ac_matrix atoms;
#define PENALIZED "dictionary: {atoms: 12, steps: 20, batch: 100, norm: penalized, lambda2: "
    double first = learn(PENALIZED "0.004}\ncoding: {lambda: 0.1}", samples, &atoms);
    NEAR(learn(PENALIZED "0.0000004}\ncoding: {lambda: 10}", samples, &atoms), first, 1e-3 * first);
}

static ac_matrix crowded_samples(void) {
    ac_matrix planted = random_units(6, 8);
    for (size_t i = 0; i < planted.rows; i++)
        ac_row(planted, i)[0] += 1;
    start = planted; /* from random samples, rounding decides among the local minima */
    return mixtures(planted, 128, 1);
}

REPEATED_TEST(tight_pairs_all_pairs_and_dual_reach_the_same_objective, AC_CODE_LEVELS) {
    use_code_level(round);
    rng = ac_random_for(0, "one problem", 0);
    ac_matrix samples = crowded_samples();
    ac_matrix atoms;
#define SMALL "dictionary: {atoms: 6, steps: 4000, batch: 128}\ncoding: {lambda: 0.4}\n"
    double unconstrained = learn(SMALL, samples, &atoms);
    double all = learn(SMALL "diversity: {tau: 0.3, solver: admm, pairs: all}", samples, &atoms);
    ck_assert_double_gt(all, 1.02 * unconstrained); /* so tau binds */
    NEAR(learn(SMALL "diversity: {tau: 0.3, solver: admm, pairs: tight}", samples, &atoms), all,
         1e-3 * all);
    NEAR(learn(SMALL "diversity: {tau: 0.3, solver: dual}", samples, &atoms), all, 1e-3 * all);
    start = (ac_matrix){0};
}

TEST(penalized_lengths_reach_their_closed_form) {
    /* For samples +-3 e, an atom g e has the code (3 g - lambda) / g^2, and the objective is
     * 3 lambda / g - lambda^2 / (2 g^2) + lambda2 g^2. It is stationary at g = 2 for this lambda2.
     */
    ac_matrix atoms;
    learn("dictionary: {atoms: 1, steps: 3000, norm: penalized, lambda2: 0.15625}\ncoding: "
          "{lambda: 1}",
          (ac_matrix){(float[]){3, 0, -3, 0}, 2, 2}, &atoms);
    NEAR(fabsf(atoms.data[0]), 2, 1e-3);
}

REPEATED_TEST(poor_data_still_gives_a_usable_dictionary, 8) {
    ac_matrix choices[] = {random_matrix(3, 10), mixtures(random_units(2, 10), 257, 2),
                           random_matrix(1, 10), ac_matrix_new(&pool, 20, 10)};
    ac_matrix atoms;
    double objective = learn(
        round < 4
            ? "dictionary: {atoms: 24, steps: 80, batch: 256}\ndiversity: {tau: 0.4}"
            : "dictionary: {atoms: 24, steps: 80, batch: 256}\ndiversity: {tau: 0.4, solver: admm}",
        choices[round % 4], &atoms);
    for (size_t j = 0; j < atoms.rows; j++)
        NEAR(plain_dot(ac_row(atoms, j), ac_row(atoms, j), atoms.cols), 1, 1e-5);
    ac_matrix samples = choices[round % 4];
    ck_assert_double_le(objective,
                        0.2 * plain_dot(samples.data, samples.data, ac_matrix_size(samples)) /
                            (double)samples.rows);
}
