/* Headers of several lines, as surveys and spreadsheets have. */
#ifndef AC_CSV_HEADER_ROWS_H
#define AC_CSV_HEADER_ROWS_H

#include "csv/layout.h"

/* For input.header_rows: takes the first `wanted` lines that are neither comments nor short titles.
 * Sets the layout's `header_lines`, and `end` to the index after the last of them. */
bool ac_take_header_rows(ac_csv_layout *layout, const ac_csv_row *lines, size_t count,
                         size_t wanted, size_t *end, ac_error *error);

/* Names each column with its cells in those lines, joined by spaces. */
bool ac_join_header_rows(ac_csv_layout *layout, ac_error *error);

/* Warns if the first row of data looks like more of the header. */
void ac_warn_of_second_header(const ac_csv_layout *layout);

#endif
