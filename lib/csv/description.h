/* Describes the chosen columns of a table for its header. */
#ifndef AC_CSV_DESCRIPTION_H
#define AC_CSV_DESCRIPTION_H

#include "csv/columns.h"

/* Sets `info` to a new description, or to NULL if there is nothing to say. The caller releases it,
 * also on failure. */
bool ac_csv_describe_columns(const ac_csv_columns *columns, const ac_csv_layout *layout,
                             const ac_read_options *options, ac_column_info **info,
                             ac_error *error);

#endif
