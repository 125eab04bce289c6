/* The pages of TIFF stacks, as images of their own. */
#ifndef AC_DATASET_PAGES_H
#define AC_DATASET_PAGES_H

#include "media/image.h"
#include "record/reader.h"

/* Passes on the records of image files, but replaces that of a stack by one for each page, with the
 * file's label and a key such as "stack-page007.tif". It takes `files` over, also on failure. */
ac_reader *ac_pages_open(ac_reader *files, ac_error *error);

/* Whether such a record is a page, which holds its pixels, rather than a file. */
static inline bool ac_is_page(const ac_record *record) {
    return record->cols > 0;
}

/* A page's picture, with `channels` as for ac_image_decode(). */
bool ac_image_of_page(const ac_record *page, size_t channels, ac_image *image, ac_error *error);

#endif
