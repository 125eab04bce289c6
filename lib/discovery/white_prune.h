/* Finding the atoms that do not pay for themselves. Both calls need current codes. */
#ifndef AC_DISCOVERY_WHITE_PRUNE_H
#define AC_DISCOVERY_WHITE_PRUNE_H

#include "discovery/white_fit.h"

/* Writes 0 for each atom that is to go, and 1 for the others. Of two atoms that merge, one goes and
 * the other moves to their mean. */
bool ac_white_prune(ac_white_fit *fit, float *is_kept, ac_error *error);

/* Writes what each atom saves its users, less its own cost. */
bool ac_white_measure_worth(ac_white_fit *fit, double *worth, ac_error *error);

#endif
