/* Tells whether a first row that holds numbers is a header all the same, as wavelengths are. */
#ifndef AC_CSV_NUMERIC_HEADER_H
#define AC_CSV_NUMERIC_HEADER_H

#include "csv/layout.h"

/* Warns that a line, of which `sign` is true, could be read in the other way too. Returns
 * `is_header`. */
bool ac_say_header_doubt(const ac_csv_row *row, const char *sign, bool is_header);

/* Judges the first of the layout's rows against the others, and warns where both readings are
 * plausible. */
bool ac_first_row_is_header(const ac_csv_layout *layout);

#endif
