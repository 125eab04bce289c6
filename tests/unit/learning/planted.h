/* Samples made from known atoms. */
#ifndef TESTS_LEARNING_PLANTED_H
#define TESTS_LEARNING_PLANTED_H

#include "support.h"

static inline ac_matrix mixtures(ac_matrix atoms, size_t count, size_t nonzeros) {
    ac_matrix samples = ac_matrix_new(&pool, count, atoms.cols);
    for (size_t i = 0; i < count * nonzeros; i++) {
        const float *atom = ac_row(atoms, ac_random_below(&rng, atoms.rows));
        double weight = ac_random_normal(&rng);
        for (size_t k = 0; k < atoms.cols; k++)
            ac_row(samples, i / nonzeros)[k] += (float)(weight * atom[k]);
    }
    return samples;
}

static inline size_t count_recovered(ac_matrix planted, ac_matrix atoms) {
    size_t found = 0;
    for (size_t i = 0; i < planted.rows; i++) {
        double best = 0;
        for (size_t j = 0; j < atoms.rows; j++)
            best = fmax(best, fabs(plain_cosine(ac_row(planted, i), ac_row(atoms, j), atoms.cols)));
        found += best > 0.99;
    }
    return found;
}

#endif
