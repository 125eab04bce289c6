/* One input as a stack of pages: a TIFF, an array, or a picture or sound, which is one page. NaN is
 * allowed, as the mark of a missing value. */
#ifndef AC_DATASET_STACK_H
#define AC_DATASET_STACK_H

#include "dataset/source.h"
#include "dataset/stack_array.h"
#include "media/tiff.h"

/* Zero-initialize it. */
typedef struct {
    const char *name;
    size_t pages;
    size_t channels, channel_stride; /* page i shows channel i / channel_stride % channels */
    ac_stack_array array;            /* its rank is 0 unless the input is an array or a table */

    ac_tiff *tiff;
    ac_image only_page; /* of any other file */
    ac_image_metadata only_metadata;
    bool has_warned_of_rounding;
} ac_stack;

#define AC_STACK AC_SCOPED(ac_stack_free) ac_stack

/* `letters` names an array's axes, or is NULL. Errors name the source. */
bool ac_stack_open(ac_stack *stack, const ac_source *source, const char *letters, ac_error *error);

/* The same for a mask or a reference. An array gets the axes that were given for `input`. If it has
 * fewer, it lacks the channels, and then also the pages. */
bool ac_stack_open_beside(ac_stack *stack, const ac_source *source, const ac_stack *input,
                          ac_error *error);

/* Replaces the image and its metadata. Pages may be read in any order and again, except that a
 * stack of one page gives it only once, so that a large picture is not held twice. */
bool ac_stack_read(ac_stack *stack, size_t page, ac_image *image, ac_image_metadata *metadata,
                   ac_error *error);

size_t ac_stack_channel_of(const ac_stack *stack, size_t page);

/* The page that is number `index` among those of one channel. */
size_t ac_stack_page_of(const ac_stack *stack, size_t channel, size_t index);

void ac_stack_free(ac_stack *stack);

#endif
