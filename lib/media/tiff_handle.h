/* A libtiff handle on a FILE. Its messages stay with the handle, so threads and the host program's
 * own use of libtiff are not disturbed. */
#ifndef AC_MEDIA_TIFF_HANDLE_H
#define AC_MEDIA_TIFF_HANDLE_H

#include "base/error.h"

#include <stdio.h>
#include <tiffio.h>

enum { AC_TAG_IMAGEJ_SIZES = 50838, AC_TAG_IMAGEJ_BLOCKS = 50839 };

/* It must not move while it is open. */
typedef struct {
    TIFF *tiff;
    FILE *file;          /* borrowed */
    size_t size, at;     /* in bytes */
    size_t shift;        /* added to the position of each read */
    bool is_cut;         /* a read went past the end */
    bool has_bad_pixels; /* a codec met damage and went on */
    char complaint[256]; /* libtiff's first error since this was emptied */
} ac_tiff_handle;

/* `mode` is TIFFOpen()'s. */
bool ac_tiff_handle_open(ac_tiff_handle *handle, FILE *file, const char *mode, ac_error *error);

void ac_tiff_handle_close(ac_tiff_handle *handle);

/* Fails with the reason why a read did. */
bool ac_fail_tiff(const ac_tiff_handle *handle, ac_error *error);

#endif
