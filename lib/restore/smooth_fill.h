/* A first, smooth guess at the missing values of a signal. */
#ifndef AC_RESTORE_SMOOTH_FILL_H
#define AC_RESTORE_SMOOTH_FILL_H

#include "media/image.h"

/* `missing` has an entry for each value. Each channel needs at least one known value. */
bool ac_fill_smoothly(ac_image *signal, const bool *missing, ac_error *error);

#endif
