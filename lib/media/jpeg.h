/* JPEG, through libjpeg-turbo. */
#ifndef AC_MEDIA_JPEG_H
#define AC_MEDIA_JPEG_H

#include "media/image_metadata.h"

bool ac_jpeg_matches(const char *head, size_t size);

/* Gives one channel if `channels` is 1 and the file stores luma, else three. Adds the profile and
 * the resolution to `metadata`. */
bool ac_jpeg_decode(ac_image *image, ac_image_metadata *metadata, const void *bytes, size_t size,
                    size_t channels, ac_error *error);

#endif
