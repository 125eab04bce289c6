/* Directions that a dictionary leaves unexplained in several samples. */
#ifndef AC_LEARNING_RESIDUAL_CLUSTERS_H
#define AC_LEARNING_RESIDUAL_CLUSTERS_H

#include "linalg/matrix.h"

/* Writes a unit vector to each row of `centres`, or zeros once nothing is left to explain. With
 * `is_signed`, opposite residuals count as alike. It overwrites the residuals. */
bool ac_cluster_residuals(ac_matrix residuals, bool is_signed, ac_matrix centres, ac_error *error);

#endif
