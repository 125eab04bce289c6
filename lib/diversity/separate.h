/* The exact step that makes rows obey tau. */
#ifndef AC_DIVERSITY_SEPARATE_H
#define AC_DIVERSITY_SEPARATE_H

#include "linalg/matrix.h"

/* Turns rows a little, keeping their lengths, until every |cos| <= tau within
 * AC_TAU_TOLERANCE, checked in double on the float values. Rows that need not move keep their
 * bits. A row with a larger mass moves less; NULL makes all equal. If it fails with AC_TAU_UNMET,
 * naming the coherence reached, the rows are unchanged. */
bool ac_separate(ac_matrix rows, double tau, const float *masses, ac_error *error);

/* The same, and if some pair was over tau, it writes the rows' earlier coherence to `before`. */
bool ac_separate_and_measure(ac_matrix rows, double tau, const float *masses, double *before,
                             ac_error *error);

/* Like that, but works harder to find the nearest such rows in the Frobenius norm. The difference
 * matters where rows move far. */
bool ac_separate_nearest(ac_matrix rows, double tau, double *before, ac_error *error);

/* Turns rows, keeping their lengths, to the lowest coherence that ac_pack() finds. */
bool ac_minimize_coherence(ac_matrix rows, double effort, ac_error *error);

#endif
