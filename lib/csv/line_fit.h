/* Measures how well a line fits the body of its table, from which the layout is decided. */
#ifndef AC_CSV_LINE_FIT_H
#define AC_CSV_LINE_FIT_H

#include "csv/layout.h"

typedef struct {
    size_t filled;     /* cells that are not empty */
    size_t quantities; /* numbers and dates in columns that hold quantities */
    size_t clashes;    /* text in such columns */
} ac_line_fit;

/* Sets the layout's `width`, `end_column` and `holds_quantities` from the body of the table. */
bool ac_profile_body(ac_csv_layout *layout, const ac_csv_row *lines, size_t count, ac_error *error);

ac_line_fit ac_fit_line(const ac_csv_layout *layout, const ac_csv_row *line);

/* Counts the different cells of a column in the layout's rows, apart from missing ones. */
size_t ac_csv_distinct_cells(const ac_csv_layout *layout, size_t column);

/* Whether the cell is a quantity in that column, where an amount may count as one too. */
bool ac_is_quantity_in(const ac_csv_layout *layout, size_t column, const char *cell);

/* Whether the cell is a plain number or an ISO date. */
bool ac_cell_is_quantity(const char *cell);

/* Whether the cell is neither such a quantity nor missing. */
bool ac_cell_is_text(const char *cell);

/* Whether a name is Total, Sum or the like. */
bool ac_names_a_total(const char *name);

/* Whether the line starts with # and a blank, as prose does and names do not. */
bool ac_is_remark(const ac_csv_row *line);

#endif
