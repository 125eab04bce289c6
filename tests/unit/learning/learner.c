#include "learning/learner.h"
#include "learning/planted.h"

static ac_learner *new_learner(const char *yaml, size_t cols) {
    ac_learning_task task = ac_read_learning_task(config_from(yaml));
    ac_learner *learner = ac_learner_new(&task, cols, &failure);
    OK(learner);
    return learner;
}

static ac_matrix atoms_of(const ac_learner *learner) {
    ac_matrix atoms = copy_matrix(ac_learner_working_atoms(learner));
    OK(ac_learner_atoms(learner, atoms, &failure));
    return atoms;
}

/* Starts from `start`, takes `steps` batches of 500 rows, and returns how many atoms moved. */
static size_t learn_from(const char *yaml, ac_matrix samples, ac_matrix start, size_t steps,
                         ac_matrix *atoms) {
    AC_LEARNER *learner = new_learner(yaml, samples.cols);
    OK(ac_learner_start(learner, samples, start, &failure));
    for (size_t step = 0; step < steps; step++)
        OK(ac_learner_update(learner, ac_row_range(samples, step * 500 % samples.rows, 500), NULL,
                             &failure));
    *atoms = atoms_of(learner);
    return ac_learner_get_totals(learner).moved_atoms;
}

/* Planted atoms, where 0 and 1 share the work of one, and atom 2 does that of two. */
static ac_matrix stuck_atoms(ac_matrix planted) {
    ac_matrix start = copy_matrix(planted);
    for (size_t k = 0; k < start.cols; k++) {
        ac_row(start, 2)[k] += ac_row(planted, 1)[k];
        ac_row(start, 1)[k] = ac_row(planted, 0)[k] * (k % 2 ? 1.1F : 0.9F);
    }
    return start;
}

static ac_matrix noisy_mixtures(ac_matrix planted, size_t count) {
    ac_matrix samples = mixtures(planted, count, 2);
    for (size_t i = 0; i < ac_matrix_size(samples); i++)
        samples.data[i] += (float)(0.02 * ac_random_normal(&rng));
    return samples;
}

REPEATED_TEST(repair_finds_atoms_that_plain_learning_misses, 3) {
    const char *codings[] = {"lambda: 0.1", "error: 0.05", "method: omp, k: 2"};
    size_t missed[2] = {0};
    for (size_t problem = 0; problem < 4; problem++) {
        ac_matrix planted = random_units(32, 24);
        ac_matrix samples = noisy_mixtures(planted, 5000);
        /* Half of the first atoms are near-copies of the others. */
        ac_matrix start = copy_matrix(planted);
        for (size_t i = 0; i < ac_matrix_size(start) / 2; i++)
            start.data[i] = planted.data[i + ac_matrix_size(start) / 2] * (i % 2 ? 1.1F : 0.9F);
        for (size_t repairs = 0; repairs < 2; repairs++) {
            char yaml[128];
            snprintf(yaml, sizeof yaml, "dictionary: {atoms: 32, repair: %s}\ncoding: {%s}",
                     repairs ? "true" : "false", codings[round]);
            ac_matrix atoms;
            ck_assert(learn_from(yaml, samples, start, 90, &atoms) == 0 || repairs);
            missed[repairs] += planted.rows - count_recovered(planted, atoms);
        }
    }
    ck_assert_uint_lt(missed[1], missed[0]);
}

#define GREEDY "coding: {method: omp, k: 2}\ndictionary: {atoms: 24, repair: "

TEST(repair_keeps_true_atoms_that_are_close) {
    ac_matrix planted = random_units(24, 32);
    for (size_t k = 0; k < planted.cols; k++)
        ac_row(planted, 1)[k] = ac_row(planted, 0)[k] + 0.4F * ac_row(planted, 1)[k];
    ac_split_rows(planted, planted, NULL);
    ck_assert_double_gt(plain_coherence(planted), 0.9);
    ac_matrix atoms;
    ck_assert_uint_eq(
        learn_from(GREEDY "true}", noisy_mixtures(planted, 5000), planted, 70, &atoms), 0);
    ck_assert_uint_eq(count_recovered(planted, atoms), 24);
}

REPEATED_TEST(a_restored_learner_goes_on_bit_for_bit, 4) {
    const char *settings[] = {
        GREEDY "true}\ndiversity: {tau: 0.999}",
        GREEDY "true}\ndiversity: {tau: 0.999, solver: admm}",
        GREEDY "true}\ndiversity: {tau: 0.999}", /* with missing values */
        "{coding: {method: stepwise}, dictionary: {atoms: 24}, diversity: {tau: 0.999}}"};
    const char *yaml = settings[round];
    ac_matrix planted = random_units(24, 32);
    ac_matrix samples = noisy_mixtures(planted, 12000);
    for (size_t i = 0; round == 2 && i < ac_matrix_size(samples); i += 101)
        samples.data[i] = NAN;
    AC_LEARNER *whole = new_learner(yaml, samples.cols);
    AC_LEARNER *broken = new_learner(yaml, samples.cols);
    OK(ac_learner_start(whole, samples, stuck_atoms(planted), &failure));
    OK(ac_learner_start(broken, samples, stuck_atoms(planted), &failure));
    for (size_t first = 0; first < samples.rows;) {
        ac_matrix batch = ac_row_range(samples, first, 1 + ac_random_below(&rng, 900));
        OK(ac_learner_update(whole, batch, NULL, &failure) &&
           ac_learner_update(broken, batch, NULL, &failure));
        first += batch.rows;

        AC_TENSORS saved = {0};
        ac_learner *restored = new_learner(yaml, samples.cols);
        ac_learner_totals totals = ac_learner_get_totals(broken);
        ck_assert_uint_eq(totals.rows, first);
        ck_assert_double_le(plain_coherence(atoms_of(broken)), 0.999 + 1e-6);
        OK(ac_learner_save(broken, &saved, &failure) &&
           ac_learner_restore(restored, &saved, totals.steps, totals.rows, &failure));
        ac_learner_free(&broken);
        broken = restored;
    }
    ck_assert_uint_gt(ac_learner_get_totals(broken).moved_atoms, 0);
    ck_assert_mem_eq(atoms_of(whole).data, atoms_of(broken).data, ac_matrix_bytes(planted));
}

TEST(a_batch_of_one_row_hardly_moves_the_atoms) {
    ac_matrix planted = random_units(8, 16);
    AC_LEARNER *learner = new_learner("dictionary: {atoms: 8}", 16);
    OK(ac_learner_start(learner, planted, planted, &failure));
    OK(ac_learner_update(learner, mixtures(planted, 4000, 1), NULL, &failure));
    OK(ac_learner_update(learner, random_units(1, 16), NULL, &failure));
    ck_assert_uint_eq(count_recovered(planted, atoms_of(learner)), 8);
}
