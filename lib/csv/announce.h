/* Tells the user how a table was read. */
#ifndef AC_CSV_ANNOUNCE_H
#define AC_CSV_ANNOUNCE_H

#include "csv/columns.h"

/* Guesses and columns that are left out are always reported. The rest is reported if
 * `options->announces`, and otherwise only with -v. `columns` may be NULL. */
void ac_announce_table(const ac_csv_layout *layout, const ac_csv_columns *columns,
                       const ac_read_options *options);

#endif
