/* The search in counts, on planted atoms and on noise. */
#include "discovery/count_search.h"
#include "discovery/usable_rows.h"
#include "diversity/coherence.h"
#include "made_up_counts.h"

#define RESULT AC_SCOPED(free_result) ac_search_result

static void free_result(ac_search_result *result) {
    ac_arena_free(&result->arena);
}

static ac_search_task task_for(ac_matrix counts) {
    ac_drop_zero_rows(&counts);
    return (ac_search_task){.samples = counts, .max_atoms = 50, .tau = 1, .seed = 1};
}

static void check_recovery(ac_matrix found, ac_matrix planted, double least_cosine) {
    for (size_t atom = 0; atom < planted.rows; atom++) {
        double best = 0;
        for (size_t j = 0; j < found.rows; j++)
            best = fmax(best, plain_cosine(ac_row(planted, atom), ac_row(found, j), found.cols));
        ck_assert_double_gt(best, least_cosine);
    }
    for (size_t j = 0; j < found.rows; j++) {
        double sum = 0;
        for (size_t f = 0; f < found.cols; f++) {
            ck_assert(ac_row(found, j)[f] >= 0);
            sum += ac_row(found, j)[f];
        }
        NEAR(sum, 1, 1e-5);
    }
}

static const struct {
    size_t atoms, features, rows;
    double total;
    int dispersion;
} regimes[] = {
    {7, 40, 150, 2000, 20}, /* high counts */
    {5, 50, 300, 60, 2},    /* low and wide */
    {4, 400, 250, 50, 5},   /* sparse, so zeros are pooled */
    {3, 12, 4100, 200, 10}, /* so many rows that growth begins on a quarter */
};

REPEATED_TEST(planted_atoms_their_number_and_the_dispersion_are_found, AC_COUNT(regimes)) {
    ac_matrix atoms = spiky_atoms(regimes[round].atoms, regimes[round].features);
    int dispersion = regimes[round].dispersion;
    ac_search_task task =
        task_for(planted_counts(atoms, regimes[round].rows, regimes[round].total, dispersion));
    RESULT found = {0};
    OK(ac_search_counts(&task, &found, &failure));
    ck_assert_uint_eq(found.atoms.rows, atoms.rows);
    check_recovery(found.atoms, atoms, 0.97);
    NEAR(log(found.noise / dispersion), 0, 0.3);
    ck_assert(!found.reached_limit && found.explained > 0.3);
}

REPEATED_TEST(noise_gives_only_its_mean, 3) {
    ac_matrix mean = spiky_atoms(1, round == 2 ? 300 : 30);
    ac_search_task task = task_for(planted_counts(mean, 150, 40, round ? 1 : 50));
    RESULT found = {0};
    OK(ac_search_counts(&task, &found, &failure));
    ck_assert_uint_eq(found.atoms.rows, 1);
    ck_assert(found.explained < 0.02);
}

REPEATED_TEST(a_given_number_and_dispersion_are_kept, 2) {
    ac_matrix atoms = spiky_atoms(4, 30);
    ac_search_task task = task_for(planted_counts(atoms, 100, 500, 10));
    task.atoms = round ? 6 : 2;
    task.coding.dispersion = 9;
    RESULT found = {0};
    OK(ac_search_counts(&task, &found, &failure));
    ck_assert_uint_eq(found.atoms.rows, task.atoms);
    ck_assert(found.noise == 9 && !found.reached_limit);
    ck_assert_uint_eq(found.unpaying_atoms, round ? 2 : 0);
    if (round)
        check_recovery(found.atoms, atoms, 0.97);
}

TEST(growth_says_when_it_reached_its_limit) {
    ac_search_task task = task_for(planted_counts(spiky_atoms(6, 30), 100, 500, 10));
    task.max_atoms = 3;
    RESULT found = {0};
    OK(ac_search_counts(&task, &found, &failure));
    ck_assert(found.atoms.rows == 3 && found.reached_limit);
}

TEST(the_atoms_obey_tau) {
    ac_matrix atoms = spiky_atoms(5, 30);
    ac_search_task task = task_for(planted_counts(atoms, 100, 500, 10));
    task.tau = 0.6 * plain_coherence(atoms);
    RESULT found = {0};
    OK(ac_search_counts(&task, &found, &failure));
    ck_assert_double_le(plain_coherence(found.atoms), task.tau + AC_TAU_TOLERANCE);
    check_recovery(found.atoms, atoms, 0.8);
}

TEST(a_task_gives_the_same_bytes_and_a_start_is_kept) {
    ac_matrix atoms = spiky_atoms(4, 30);
    ac_search_task task = task_for(planted_counts(atoms, 80, 500, 10));
    RESULT first = {0};
    RESULT second = {0};
    RESULT resumed = {0};
    OK(ac_search_counts(&task, &first, &failure) && ac_search_counts(&task, &second, &failure));
    ck_assert_uint_eq(first.atoms.rows, second.atoms.rows);
    ck_assert_mem_eq(first.atoms.data, second.atoms.data, ac_matrix_bytes(first.atoms));
    task.start = first.atoms;
    OK(ac_search_counts(&task, &resumed, &failure));
    ck_assert_uint_lt(resumed.moves.rounds, first.moves.rounds);
    NEAR(resumed.cost, first.cost, 20);
}
