/* The pixels of the page that a TIFF handle is on. */
#ifndef AC_MEDIA_TIFF_PIXELS_H
#define AC_MEDIA_TIFF_PIXELS_H

#include "media/image_metadata.h"
#include "media/tiff_handle.h"

/* Fails, without decoding anything, if the page is of an unsupported form, is too large, or claims
 * more than the file holds. */
bool ac_tiff_check_page(ac_tiff_handle *handle, ac_error *error);

/* Decodes the page, upright, and notes in empty `metadata` how it was stored. For ImageJ, a palette
 * and min-is-white only say how the values are shown, so its files keep their values. */
bool ac_tiff_decode_page(ac_tiff_handle *handle, bool is_imagej, ac_image *image,
                         ac_image_metadata *metadata, ac_error *error);

#endif
