/* Writing a stack of pages, one page at a time, with what their file said about them. */
#ifndef AC_FORMAT_STACK_WRITER_H
#define AC_FORMAT_STACK_WRITER_H

#include "format/signal_writer.h"
#include "media/axes.h"
#include "media/tiff_writer.h"

/* Set the first four members, and zero the rest. */
typedef struct {
    ac_output *output;
    ac_signal_format format;
    size_t pages;
    ac_axes axes; /* of the array that the pages came from; otherwise its rank is 0 */

    size_t written;
    bool writes_blocks; /* of an array with those axes */
    float *block;
    ac_tiff_writer *tiff;
    ac_arena arena;
} ac_stack_writer;

#define AC_STACK_WRITER AC_SCOPED(ac_stack_writer_free) ac_stack_writer

/* Settles the format for pages like this one, and fails if it cannot hold them. AC_AS_IT_CAME gives
 * TIFF for a TIFF, and .npy for an array of several pages. */
bool ac_stack_writer_start(ac_stack_writer *writer, const ac_image *page,
                           const ac_image_metadata *metadata, ac_error *error);

/* Clips and rounds a page to the values that its file will hold. */
void ac_stack_writer_round(const ac_stack_writer *writer, ac_image *page,
                           const ac_image_metadata *metadata);

/* Writes the next page, which it may rescale or turn. The last page completes the file. */
bool ac_stack_writer_put(ac_stack_writer *writer, ac_image *page, ac_image_metadata *metadata,
                         ac_error *error);

void ac_stack_writer_free(ac_stack_writer *writer);

#endif
