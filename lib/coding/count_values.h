/* Checks that values can be counts. NaN passes them all. */
#ifndef AC_CODING_COUNT_VALUES_H
#define AC_CODING_COUNT_VALUES_H

#include "linalg/csr.h"

/* The index of the first negative value, or `size`. */
size_t ac_find_negative(const float *values, size_t size);

/* Refuses a negative value by its place. `place` samples came before this one, whose `columns` are
 * NULL if it is dense. */
bool ac_check_count_row(ac_sparse_row row, size_t place, ac_error *error);

/* The same for dense samples. It adds the number of those with fractions to `fractional`. */
bool ac_check_counts(ac_matrix samples, size_t first, size_t *fractional, ac_error *error);

bool ac_has_fractions(const float *values, size_t size);

/* Warns unless `fractional` is 0. */
void ac_warn_of_fractions(size_t fractional, size_t samples);

#endif
