/* PNG, through libpng. */
#ifndef AC_MEDIA_PNG_H
#define AC_MEDIA_PNG_H

#include "media/image_metadata.h"

bool ac_png_matches(const char *head, size_t size);

/* Gives gray or RGB, upright by its EXIF orientation, and adds the alpha, the profile and the
 * resolution to `metadata`. Samples are taken as stored, without gamma. If `channels` is 1, RGB
 * without alpha becomes gray. */
bool ac_png_decode(ac_image *image, ac_image_metadata *metadata, const void *bytes, size_t size,
                   size_t channels, ac_error *error);

/* Appends an image of one or three channels as a PNG. It has 16 bits if the image's `white` is
 * above 255, and otherwise 8. */
bool ac_png_encode(const ac_image *image, ac_buffer *out, ac_error *error);

/* The same, with the profile and the resolution of `metadata`. */
bool ac_png_encode_with(const ac_image *image, const ac_image_metadata *metadata, ac_buffer *out,
                        ac_error *error);

#endif
