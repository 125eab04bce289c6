/* The exact step that makes rows obey tau. */
#ifndef AC_DIVERSITY_SEPARATE_H
#define AC_DIVERSITY_SEPARATE_H

#include "linalg/matrix.h"

/* Turns rows as little as it can, keeping their lengths, until every |cos| <= tau within
 * AC_TAU_TOLERANCE, checked in double on the float values. Rows that need not move keep their
 * bits. A row with a larger mass moves less; NULL makes all equal. If it fails with AC_TAU_UNMET,
 * naming the coherence reached, the rows are unchanged. */
bool ac_separate(ac_matrix rows, double tau, const float *masses, ac_error *error);

#endif
