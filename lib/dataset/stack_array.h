/* An array as the pages that its axes make of it. */
#ifndef AC_DATASET_STACK_ARRAY_H
#define AC_DATASET_STACK_ARRAY_H

#include "media/axes.h"
#include "record/reader.h"

#include <stdio.h>

/* Zero-initialize it. If the array's first axis counts pages, they wait in a temporary file, and
 * otherwise in memory. */
typedef struct {
    ac_axes axes;
    ac_element element;
    FILE *spool;
    ac_record held; /* the whole array, or the block last read from the spool */
    size_t held_block;
} ac_stack_array;

/* Reads all rows. `letters` is as for ac_axes_resolve(). A table has two axes. Errors
 * about the axes start with `name`; the reader names its own. */
bool ac_stack_array_load(ac_stack_array *array, ac_reader *rows, const char *name,
                         const char *letters, ac_error *error);

/* Gives a page's values as they are stored. */
bool ac_stack_array_get(ac_stack_array *array, size_t page, float *pixels, ac_error *error);

void ac_stack_array_free(ac_stack_array *array);

static inline size_t ac_rank_of_rows(const ac_header *header) {
    return header->rank ? header->rank : 2;
}

#endif
