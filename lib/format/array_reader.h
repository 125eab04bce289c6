/* The rows of an n-dimensional array, for the formats that hold one. */
#ifndef AC_FORMAT_ARRAY_READER_H
#define AC_FORMAT_ARRAY_READER_H

#include "record/reader.h"

/* A reader of the body that comes next in `input`, which it borrows. It streams, unless the array
 * is column-major. */
ac_reader *ac_array_open(ac_input *input, const ac_array *array, ac_error *error);

/* Before such a reader is used, takes the earlier data's offsets, or chooses its own from its first
 * rows; see record/offset.h. */
bool ac_array_find_offsets(ac_reader *reader, const ac_read_options *options, ac_error *error);

/* Gives such a reader's rows these names, which it copies. */
bool ac_array_name_rows(ac_reader *reader, const ac_strings *names, ac_error *error);

/* A reader of a copy of a row-major body. */
ac_reader *ac_array_open_memory(const void *body, const ac_array *array, ac_error *error);

#endif
