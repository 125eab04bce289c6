/* Reads a table or array that has a sample in each column, for input.samples=columns. */
#ifndef AC_FORMAT_TRANSPOSE_H
#define AC_FORMAT_TRANSPOSE_H

#include "record/format.h"

/* Holds the whole file in memory, as sparse rows if it has those. The names of its columns become
 * the samples' names, and the names of its rows the features'. */
ac_reader *ac_transpose_open(const ac_format *format, ac_input *input,
                             const ac_read_options *options, ac_error *error);

#endif
