/* Planted counts for the tests of codes and searches. */
#ifndef AC_TESTS_UNIT_DISCOVERY_MADE_UP_COUNTS_H
#define AC_TESTS_UNIT_DISCOVERY_MADE_UP_COUNTS_H

#include "../support.h"

/* Rows that sum to 1, with most of their weight in a few features. */
static inline ac_matrix spiky_atoms(size_t count, size_t features) {
    ac_matrix atoms = random_matrix(count, features);
    for (size_t atom = 0; atom < count; atom++) {
        float *row = ac_row(atoms, atom);
        double sum = 0;
        for (size_t f = 0; f < features; f++)
            sum += row[f] = powf(fabsf(row[f]), 5);
        for (size_t f = 0; f < features; f++)
            row[f] = (float)(row[f] / sum);
    }
    return atoms;
}

/* A negative binomial count of a whole dispersion, as a Poisson count of a gamma rate. */
static inline float draw_count(double mean, int dispersion) {
    double rate = 0;
    for (int i = 0; i < dispersion; i++)
        rate -= log(1 - ac_random_uniform(&rng)) * mean / dispersion;
    float count = 0;
    while ((rate += log(1 - ac_random_uniform(&rng))) > 0)
        count++;
    return count;
}

/* Each row mixes two random atoms, which may be the same, and has about `total` counts. */
static inline ac_matrix planted_counts(ac_matrix atoms, size_t rows, double total, int dispersion) {
    ac_matrix counts = ac_matrix_new(&pool, rows, atoms.cols);
    for (size_t row = 0; row < rows; row++) {
        const float *first = ac_row(atoms, ac_random_below(&rng, atoms.rows));
        const float *second = ac_row(atoms, ac_random_below(&rng, atoms.rows));
        double share = 0.1 + 0.8 * ac_random_uniform(&rng);
        for (size_t f = 0; f < atoms.cols; f++)
            ac_row(counts, row)[f] =
                draw_count(total * (share * first[f] + (1 - share) * second[f]), dispersion);
    }
    return counts;
}

#endif
