/* The leading columns that name a table's rows. */
#ifndef AC_CSV_ROW_NAMES_H
#define AC_CSV_ROW_NAMES_H

#include "csv/layout.h"

/* The columns from `first` up to `end`. */
typedef struct {
    size_t first, end;
} ac_name_columns;

/* The columns under empty headings, as pandas and R write row names. */
static inline ac_name_columns ac_unnamed_columns(const ac_csv_layout *layout) {
    return (ac_name_columns){layout->first_column - layout->row_names, layout->first_column};
}

/* Extends those over the columns of text that follow, short of `limit`. A column of numbers with
 * some text, such as 1, 2, 5+, counts too while the names before it still repeat. */
ac_name_columns ac_leading_text_columns(const ac_csv_layout *layout, size_t limit);

/* Counts the different names among the layout's rows. */
size_t ac_distinct_row_names(const ac_csv_layout *layout, ac_name_columns columns);

/* Appends a row's name: its cells in those columns, with spaces between them. */
void ac_append_row_name(ac_buffer *out, const ac_csv_row *row, ac_name_columns columns);

#endif
