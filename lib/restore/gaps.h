/* Bridging the gaps of a sound by linear prediction. */
#ifndef AC_RESTORE_GAPS_H
#define AC_RESTORE_GAPS_H

#include "media/image.h"

/* Replaces every NaN; each channel needs at least one value that is not. Writes the length of the
 * longest gap. */
bool ac_bridge_gaps(ac_image *sound, size_t *longest, ac_error *error);

#endif
