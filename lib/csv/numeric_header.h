/* Decides whether a first row of numbers is a header, such as one of wavelengths. */
#ifndef AC_CSV_NUMERIC_HEADER_H
#define AC_CSV_NUMERIC_HEADER_H

#include "csv/layout.h"

/* Warns that a line might be either a header or data, and says which was chosen. `sign` completes
 * "line N ...". Returns `is_header`. */
bool ac_say_header_doubt(const ac_csv_row *row, const char *sign, bool is_header);

/* Judges the first of the layout's rows against the others, and warns where both readings are
 * plausible. */
bool ac_first_row_is_header(const ac_csv_layout *layout);

#endif
