/* Each row's nearest other row, by angle. */
#ifndef AC_DIVERSITY_NEIGHBOURS_H
#define AC_DIVERSITY_NEIGHBOURS_H

#include "linalg/matrix.h"

/* Writes, for each row, the other row with the largest |cos|, and that |cos|. A lone row is its own
 * neighbour, at 0. */
bool ac_nearest_neighbours(ac_matrix rows, size_t *nearest, float *cosines, ac_error *error);

/* The same for rows that already have length 1 or 0. */
bool ac_nearest_unit_neighbours(ac_matrix units, size_t *nearest, float *cosines, ac_error *error);

#endif
