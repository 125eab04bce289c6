/* Getting samples ready for a search. Each call changes the rows in place. */
#ifndef AC_DISCOVERY_USABLE_ROWS_H
#define AC_DISCOVERY_USABLE_ROWS_H

#include "linalg/matrix.h"

/* Removes the rows that are all zeros, which say nothing of any atom. */
void ac_drop_zero_rows(ac_matrix *rows);

/* Keeps only the first of equal rows. Copies share their noise, so they would pass for an atom.
 * Rows with fewer than `least_nonzeros` values may be equal by chance, and all stay. */
bool ac_drop_repeated_rows(ac_matrix *rows, size_t least_nonzeros, ac_error *error);

/* Divides by the power of two that is nearest to the root mean square, and returns it. */
double ac_scale_to_unit_size(ac_matrix rows);

#endif
