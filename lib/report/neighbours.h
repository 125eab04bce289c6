/* The atom that is most like each atom, in its own dictionary or in another. */
#ifndef AC_REPORT_NEIGHBOURS_H
#define AC_REPORT_NEIGHBOURS_H

#include "linalg/matrix.h"

#define AC_NO_NEIGHBOUR SIZE_MAX

typedef struct {
    size_t index;  /* AC_NO_NEIGHBOUR if every cosine is 0, or there is no other row */
    double cosine; /* with its sign */
} ac_neighbour;

/* For each row, the row of `others` with the largest |cos|, in an array that the arena owns. If the
 * two are the same matrix, a row is not its own neighbour. NULL on failure. */
ac_neighbour *ac_find_neighbours(ac_matrix rows, ac_matrix others, ac_arena *arena,
                                 ac_error *error);

#endif
