/* Finds a table's decimal mark from its first rows. */
#ifndef AC_CSV_DECIMAL_MARK_H
#define AC_CSV_DECIMAL_MARK_H

#include "csv/layout.h"

/* Sets the layout's `decimal` from the first cell that only one mark can read. Fails if there is no
 * such cell, and the two marks give another cell different values. */
bool ac_find_decimal_mark(ac_csv_layout *layout, char separator, ac_error *error);

#endif
