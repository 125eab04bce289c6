/* Says what was taken for what in a table. */
#ifndef AC_CSV_ANNOUNCE_H
#define AC_CSV_ANNOUNCE_H

#include "csv/columns.h"

/* What is left out or guessed is always said. The rest is said if `options->announces`, and with -v
 * otherwise. `columns` may be NULL. */
void ac_announce_table(const ac_csv_layout *layout, const ac_csv_columns *columns,
                       const ac_read_options *options);

#endif
