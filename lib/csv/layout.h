/* Works out from its first lines how a table is laid out: which lines are titles, comments, the
 * header and data, which columns are margins and row names, and the decimal mark.
 *
 * One test underlies it. A column holds quantities if most of its cells are numbers or dates, and a
 * line fits the table if it has the table's width and no text in such a column. */
#ifndef AC_CSV_LAYOUT_H
#define AC_CSV_LAYOUT_H

#include "csv/cell_syntax.h"
#include "csv/delimited.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    const ac_csv_row *header;        /* the line of names, or NULL */
    const ac_csv_row **header_lines; /* with input.header_rows: that line and the next ones */
    size_t header_count;
    ac_strings names;        /* by column; none without a header */
    const ac_csv_row **rows; /* the rows of data among the surveyed lines, which it borrows */
    size_t count;
    size_t first_line;   /* the index of the first such row among the lines */
    size_t titles;       /* how many title lines were skipped above it */
    size_t width;        /* the cells in a row, including empty ones at its end */
    size_t first_column; /* after an empty margin and row names */
    size_t end_column;
    size_t row_names;       /* how many unnamed columns of row names precede `first_column` */
    bool *holds_quantities; /* by column */
    bool *is_formatted; /* by column: amounts, or dates in other forms than ISO 8601, are usual in
                           it */

    ac_cell_syntax syntax;
    ac_decimal_mark decimal;
    bool decimal_unsettled; /* no surveyed cell showed which mark is used */
    ac_arena arena;
} ac_csv_layout;

bool ac_csv_find_layout(ac_csv_layout *layout, const ac_csv_row *lines, size_t count,
                        char separator, const ac_read_options *options, ac_error *error);

typedef enum {
    AC_DATA_LINE,
    AC_EMPTY_LINE, /* separators alone */
    AC_COMMENT_LINE,
    AC_DISABLED_LINE /* a row that was commented out with a leading # */
} ac_line_role;

/* Classifies a line below the header. */
ac_line_role ac_csv_line_role(const ac_csv_layout *layout, const ac_csv_row *line);

/* A column's name, or "". */
static inline const char *ac_csv_name(const ac_csv_layout *layout, size_t column) {
    return column < layout->names.count ? ac_strings_at(&layout->names, column) : "";
}

/* Appends the column's name in quotes or, without one, its number. */
void ac_csv_append_column(ac_buffer *out, const ac_csv_layout *layout, size_t column);

void ac_csv_layout_free(ac_csv_layout *layout);

#endif
