/* Independent component analysis of a few dense signals. */
#ifndef AC_DISCOVERY_INDEPENDENT_COMPONENTS_H
#define AC_DISCOVERY_INDEPENDENT_COMPONENTS_H

#include "linalg/matrix.h"

enum { AC_MAX_COMPONENTS = 32 };

/* Subtracts the mean, and returns it. */
double ac_centre(float *values, size_t count);

/* The data is signals' * atoms: each row of `signals` holds one atom's weights in all samples. This
 * replaces the atoms with others of the same span, whose weights are as nearly independent as it
 * can make them and have a positive mean. It overwrites the signals. */
void ac_make_independent(ac_matrix signals, ac_matrix atoms);

#endif
