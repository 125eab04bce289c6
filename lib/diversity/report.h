/* What reports say about a matrix's angles. */
#ifndef AC_DIVERSITY_REPORT_H
#define AC_DIVERSITY_REPORT_H

#include "base/json.h"
#include "linalg/matrix.h"

/* A new object {name, rows, cols, coherence, tau, tight_pairs...}, or NULL. A negative tau means
 * that no constraint applies, and is reported as null. */
json_t *ac_describe_angles(const char *name, ac_matrix rows, double tau, ac_error *error);

/* Fails with AC_TAU_UNMET unless the matrix so described obeys its tau. */
bool ac_require_tau(const json_t *description, ac_error *error);

/* Appends the description as a sentence, which says so if tau never bound. */
void ac_append_angles(ac_buffer *out, const json_t *description);

#endif
