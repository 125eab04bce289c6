/* What the description of a TIFF's first page says about the whole stack. ImageJ, OME-TIFF and
 * Python's tifffile each write one. */
#ifndef AC_MEDIA_TIFF_DESCRIPTION_H
#define AC_MEDIA_TIFF_DESCRIPTION_H

#include "base/buffer.h"

typedef struct {
    bool is_imagej;
    /* The pages that may follow the first one's pixels without a directory of their own, counting
     * that one; 0 if it does not say. */
    size_t pages;
    /* In a hyperstack, page i shows channel i / channel_stride % channels. Both are 1 otherwise. */
    size_t channels, channel_stride;
} ac_tiff_description;

/* `page_values` is the number of samples in the first page. */
ac_tiff_description ac_parse_tiff_description(const char *text, size_t page_values);

/* Appends the description for a copy of the file in which every page has a directory. */
void ac_append_tiff_description(ac_buffer *out, const char *text);

#endif
