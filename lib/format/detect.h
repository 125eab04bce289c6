/* Finds a data file's format from its content. */
#ifndef AC_FORMAT_DETECT_H
#define AC_FORMAT_DETECT_H

#include "format/reader.h"

/* A reader of the rows in `input`, which it borrows. */
ac_reader *ac_rows_open(ac_input *input, const ac_read_options *options, ac_error *error);

#endif
