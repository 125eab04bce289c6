/* Taking out of an atom what it has absorbed of the atoms that it is used with. Both calls need
 * current codes. */
#ifndef AC_DISCOVERY_WHITE_UNMIX_H
#define AC_DISCOVERY_WHITE_UNMIX_H

#include "discovery/white_fit.h"

/* Makes the codes sparser, and leaves the fit as it is. It passes over atoms whose entry is 0. */
bool ac_white_unmix(ac_white_fit *fit, const float *is_kept, ac_error *error);

/* Sparsity cannot unmix an atom from one that is in nearly all of its samples, since every mixture
 * of the two gives codes of the same size. This chooses the mixture whose two weights are
 * uncorrelated, and counts those atoms. */
bool ac_white_settle_ties(ac_white_fit *fit, size_t *tied, ac_error *error);

#endif
