/* Masks: pictures or arrays that mark the holes of a signal. */
#ifndef AC_MEDIA_MASK_H
#define AC_MEDIA_MASK_H

#include "media/image.h"

typedef enum { AC_BLACK_MARKS_HOLES, AC_WHITE_MARKS_HOLES } ac_mask_sense;

/* Sets `holes` for each pixel of `signal`, which has the mask's width and height. Returns false if
 * the mask has too many greys to divide into dark and light, so that only its pure black, or pure
 * white, was taken. docs/signal-files.md gives the rules. */
bool ac_find_holes(const ac_image *mask, const ac_image *opacity, ac_mask_sense sense,
                   const ac_image *signal, bool *holes);

#endif
