/* Measuring the angles between rows. A zero row has cosine 0 with every other. */
#ifndef AC_DIVERSITY_COHERENCE_H
#define AC_DIVERSITY_COHERENCE_H

#include "linalg/matrix.h"

/* The promise on every saved model is |cos| <= tau + AC_TAU_TOLERANCE. */
#define AC_TAU_TOLERANCE 1e-6

/* A pair this close to tau counts as tight. */
#define AC_TIGHT_MARGIN 1e-3

/* In double, clamped to [-1, 1]. */
double ac_cosine(const float *a, const float *b, size_t size);

/* How far a cosine of unit rows computed in float can be from the exact one. */
static inline double ac_cosine_error(size_t cols) {
    return 1.2e-7 * (double)(cols + 8);
}

/* Gets the cosines of a row with the first `count` rows. */
typedef bool ac_cosine_visitor(void *context, size_t row, const float *cosines, size_t count,
                               ac_error *error);

/* Some rows by number; all of them if `rows` is NULL. */
typedef struct {
    const size_t *rows;
    size_t count;
} ac_row_choice;

/* Calls `visit` for unit rows in order. With all rows chosen, each gets its cosines with the rows
 * before it; otherwise each chosen row gets those with every row. Memory holds one band of the Gram
 * matrix at a time. */
bool ac_scan_cosines(ac_matrix units, ac_row_choice choice, ac_cosine_visitor *visit, void *context,
                     ac_error *error);

typedef struct {
    double coherence;   /* the largest |cos|, exact in double */
    double mean_cosine; /* the mean |cos| */
    size_t pairs, tight_pairs;
} ac_angles;

/* `tight_pairs` counts those at or above tau - AC_TIGHT_MARGIN, and is 0 for tau = 1. */
bool ac_measure_angles(ac_matrix rows, double tau, ac_angles *angles, ac_error *error);

/* Counts the pairs by their angle acos|cos|, in equal bins from 0 to 90 degrees. */
bool ac_angle_histogram(ac_matrix rows, double *counts, size_t bins, ac_error *error);

/* No `rows` vectors in `cols` dimensions have a lower coherence. */
double ac_welch_bound(size_t rows, size_t cols);

/* Returns the |cos| that, on average, `neighbours` out of `rows` random directions exceed with a
 * fixed one. It estimates the coherence of the best packings, in which each row has between `cols`
 * and 2 `cols` neighbours at the largest |cos|. */
double ac_cosine_of_nearest(double neighbours, size_t rows, size_t cols);

/* Fails with AC_TAU_UNMET if tau is below the Welch bound. */
bool ac_check_welch_bound(size_t rows, size_t cols, double tau, ac_error *error);

#endif
