/* The orientation in a picture's EXIF data. */
#ifndef AC_MEDIA_EXIF_H
#define AC_MEDIA_EXIF_H

#include <stddef.h>

/* The orientation, from 1 to 8, in a block that starts with a TIFF header; 0 if it has none. */
unsigned ac_exif_orientation(const unsigned char *tiff, size_t size);

#endif
