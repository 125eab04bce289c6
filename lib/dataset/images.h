/* Pictures, whether they come as files or as the rows of an array. */
#ifndef AC_DATASET_IMAGES_H
#define AC_DATASET_IMAGES_H

#include "config/field.h"
#include "media/image.h"
#include "record/reader.h"

typedef struct {
    size_t max_side;
    bool skip_bad;
} ac_image_settings;

extern const ac_section ac_image_section;

/* A reader that gives each picture of `reader`, and each page of a stack, as a record of its own;
 * NULL if it holds no pictures. It takes `reader` over, also on failure. */
ac_reader *ac_images_open(ac_reader *reader, ac_error *error);

/* Fails unless each row is a picture. */
bool ac_require_pictures(const ac_header *header, ac_error *error);

/* A reader that resizes each image file to `shape` and gives it as a row. Values run from 0 to
 * `white`, or to 1 if `white` is 0. It takes `files` over, also on failure. */
ac_reader *ac_pixel_rows_open(ac_reader *files, ac_shape shape, size_t white, bool skip_bad,
                              ac_error *error);

/* Decodes a record of ac_images_open() or ac_signals_open(). `channels` is 1, 3, or 0 to keep the
 * record's own. A picture is shrunk to `max_side`. */
bool ac_image_of_record(const ac_image_settings *settings, const ac_header *header,
                        const ac_record *record, size_t channels, ac_image *image, ac_error *error);

#endif
