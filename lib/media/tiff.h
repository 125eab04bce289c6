/* Reading TIFF and BigTIFF through libtiff, a page at a time and in any order. */
#ifndef AC_MEDIA_TIFF_H
#define AC_MEDIA_TIFF_H

#include "io/input.h"
#include "media/image_metadata.h"

bool ac_tiff_matches(const char *head, size_t size);

typedef struct ac_tiff ac_tiff;

/* Both check every page's size, so a cut file is refused before any work. NULL on failure. */

/* `input` is open on `path`, and nothing of it is consumed yet. A pipe or a gzipped file is copied
 * to a temporary file. */
ac_tiff *ac_tiff_open(ac_input *input, const char *path, ac_error *error);

/* The bytes must outlive the result. */
ac_tiff *ac_tiff_open_memory(const void *bytes, size_t size, ac_error *error);

void ac_tiff_close(ac_tiff **tiff);
#define AC_TIFF AC_SCOPED(ac_tiff_close) ac_tiff

typedef struct {
    size_t pages;
    size_t previews;        /* thumbnails and other reduced copies, which are not pages */
    size_t described_pages; /* what the description claims, if that is wrong; otherwise 0 */
    size_t channels, channel_stride; /* page i shows channel i / channel_stride % channels */
} ac_tiff_contents;

ac_tiff_contents ac_tiff_contents_of(const ac_tiff *tiff);

/* Warns of previews and of a wrong description. */
void ac_tiff_warn_of_contents(const ac_tiff *tiff, const char *name);

/* Reads a page, from 0, upright and with all of its channels but alpha. Unsigned samples of up to
 * 16 bits are scaled to 0..1, and others stay as they are. It replaces `metadata`. */
bool ac_tiff_read_page(ac_tiff *tiff, size_t page, ac_image *image, ac_image_metadata *metadata,
                       ac_error *error);

#endif
