/* The rows of data in a text table. Every reader of tables goes through this. */
#ifndef AC_CSV_CSV_TABLE_H
#define AC_CSV_CSV_TABLE_H

#include "csv/layout.h"

/* What becomes of lines that have separators but no text. */
typedef enum {
    AC_SKIP_EMPTY_ROWS,
    AC_KEEP_INNER_EMPTY_ROWS, /* those after the last row are a spreadsheet's padding */
    AC_KEEP_EMPTY_ROWS
} ac_empty_rows;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_delimited lines;
    ac_csv_layout layout;
    bool is_whole;             /* the layout has seen every row */
    ac_empty_rows empty_rows;  /* the owner may set it */
    const ac_csv_row *waiting; /* a row that comes after `pending_empty` rows of missing cells */
    ac_csv_row *surveyed, current;
    size_t total_line; /* of the latest row, if it is called a total; otherwise 0 */
    size_t surveyed_count, capacity, next;
    size_t pending_empty, empty_lines, skipped_empty, disabled_lines, first_disabled;
} ac_csv_table;

#define AC_CSV_TABLE AC_SCOPED(ac_csv_table_free) ac_csv_table

/* Starts reading `input`, which it borrows, and finds the layout from its first lines. The
 * separator is one of `separators`; with NULL, any that the decimal mark allows. */
bool ac_csv_table_open(ac_csv_table *table, ac_input *input, const char *separators,
                       const ac_read_options *options, ac_error *error);

/* Sets `row` to the next row of data, which has the table's width, or to NULL at the end. It is
 * valid until the next call. */
bool ac_csv_table_next(ac_csv_table *table, const ac_csv_row **row, ac_error *error);

void ac_csv_table_free(ac_csv_table *table);

#endif
