/* Unmixing the atoms that are in many samples, all at once. */
#ifndef AC_DISCOVERY_WHITE_COMMON_H
#define AC_DISCOVERY_WHITE_COMMON_H

#include "discovery/white_fit.h"

/* Replaces those atoms with the independent components of what they explain, and sets whether there
 * were any. It needs current codes. */
bool ac_white_unmix_common(ac_white_fit *fit, bool *has_changed, ac_error *error);

#endif
