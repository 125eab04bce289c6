/* Writing TIFF through libtiff, a page at a time. Pages are compressed with Deflate, which loses
 * nothing. Uncompressed pages would also mislead ImageJ, which takes them to be contiguous. */
#ifndef AC_MEDIA_TIFF_WRITER_H
#define AC_MEDIA_TIFF_WRITER_H

#include "io/output.h"
#include "media/image_metadata.h"

/* The type of the samples that a picture is written with: 8 or 16 unsigned bits if it has a
 * `white`, else those of the TIFF or the integer array that it came from, else float32. */
ac_element ac_tiff_element_for(const ac_image *image, const ac_image_metadata *metadata);

/* The nearest value that the type holds. */
double ac_nearest_sample(ac_element type, double value);

typedef struct ac_tiff_writer ac_tiff_writer;

/* The file is a BigTIFF if `pages` pages like the first might not fit in 4 GB. libtiff reads back
 * what it writes, so the pages wait in a temporary file. NULL on failure. */
ac_tiff_writer *ac_tiff_writer_open(size_t pages, const ac_image *first,
                                    const ac_image_metadata *metadata, ac_error *error);

/* Adds a page, stored as the metadata says. It may turn the image and its alpha. */
bool ac_tiff_writer_put(ac_tiff_writer *writer, ac_image *image, ac_image_metadata *metadata,
                        ac_error *error);

bool ac_tiff_writer_finish(ac_tiff_writer *writer, ac_output *output, ac_error *error);

void ac_tiff_writer_close(ac_tiff_writer **writer);

#endif
