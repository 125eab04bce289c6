/* Decoding a picture from any of the image formats. */
#ifndef AC_MEDIA_IMAGE_FILE_H
#define AC_MEDIA_IMAGE_FILE_H

#include "media/image_metadata.h"

/* Whether the bytes start a JPEG, PNG, TIFF, PGM or PPM image. */
bool ac_image_matches(const char *head, size_t size);

/* Decodes a file of one page, upright and with its own channels but alpha. It replaces `metadata`.
 */
bool ac_image_decode_as_stored(ac_image *image, ac_image_metadata *metadata, const void *bytes,
                               size_t size, ac_error *error);

/* If such a picture is a drawing of one colour that lies in alpha alone, lays it on white, or on
 * black if the colour is light, and drops the alpha. Otherwise sets `lost_transparency` if any
 * pixel is not opaque. */
void ac_image_resolve_alpha(ac_image *image, ac_image_metadata *metadata);

/* Makes such a picture fit for features: resolves its alpha, refuses NaN and infinity, and converts
 * it to 1 channel (luma) or 3. For 0 it keeps its channels. */
bool ac_image_flatten(ac_image *image, ac_image_metadata *metadata, size_t channels,
                      ac_error *error);

/* Decodes and flattens. */
bool ac_image_decode(ac_image *image, const void *bytes, size_t size, size_t channels,
                     ac_error *error);

#endif
