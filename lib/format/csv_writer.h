/* Writes rows as a text table. */
#ifndef AC_FORMAT_CSV_WRITER_H
#define AC_FORMAT_CSV_WRITER_H

#include "record/writer.h"

/* Names of rows come first, and labels last. There is a header line if there are either, or names
 * for the columns. */
bool ac_write_table_rows(ac_writer *writer, const ac_record *record, const char *separator,
                         ac_error *error);

#endif
