/* Coding into dense rows, and the lasso's optimality conditions. */
#ifndef AC_TESTS_SPARSE_SUPPORT_H
#define AC_TESTS_SPARSE_SUPPORT_H

#include "../support.h"
#include "coding/coder.h"

/* Of the last call of encode(). */
extern ac_coding_totals totals;

ac_matrix encode(ac_coding_settings settings, ac_matrix atoms, ac_matrix samples);

/* It is 0 where the sample is NaN. */
float *residual_of(ac_matrix atoms, const float *sample, const float *code);

/* Each atom's KKT residual is taken relative to its own length and the sample's. */
void expect_kkt(ac_coding_settings settings, ac_matrix atoms, const float *sample, size_t place,
                const float *code);

/* Codes the samples, and checks all of them. */
ac_matrix expect_optimal(ac_coding_settings settings, ac_matrix atoms, ac_matrix samples);

#endif
