/* Numbers as people, spreadsheets and programs write them in cells. */
#ifndef AC_CSV_NUMBER_TEXT_H
#define AC_CSV_NUMBER_TEXT_H

#include "record/reader.h"

/* Reads a finite number with the given decimal mark, allowing groups of thousands, a typographic
 * minus and Fortran's exponent. */
bool ac_cell_number(const char *cell, ac_decimal_mark mark, double *value);

/* Whether the cell is a number under either mark, or infinity. */
bool ac_cell_is_numeric(const char *cell);

/* Reads true and false, in any case, as 1 and 0. */
bool ac_cell_truth(const char *cell, double *value);

/* Appends the shortest text that reads back as the same float. */
void ac_append_float(ac_buffer *out, float value);

/* Appends a number as a label: whole ones without a point, so that 3.0 and 3 are one class. */
void ac_append_label_number(ac_buffer *out, double value, bool single_precision);

/* Adds a label. A number is spelled as ac_append_label_number() does, unless it may be a name, as
 * 007, 1.10 and 1E3 may. */
bool ac_add_label(ac_strings *labels, const char *text, ac_decimal_mark mark, ac_error *error);

#endif
