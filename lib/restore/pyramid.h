/* A picture at half its size, and putting what was gained at that size back. */
#ifndef AC_RESTORE_PYRAMID_H
#define AC_RESTORE_PYRAMID_H

#include "media/image.h"

/* Each pixel of `half` is the mean of four. An odd last row or column counts twice. */
bool ac_halve_picture(const ac_image *picture, ac_image *half, ac_error *error);

/* Moves the lowest frequencies of a picture towards those of `half`, which is overwritten. */
bool ac_take_low_frequencies(ac_image *picture, ac_image *half, ac_error *error);

#endif
