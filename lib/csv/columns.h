/* Decides which columns of a table are the values, in which order and of which type, and which are
 * the label and the key. */
#ifndef AC_CSV_COLUMNS_H
#define AC_CSV_COLUMNS_H

#include "csv/column_type.h"
#include "csv/csv_table.h"

typedef struct {
    size_t column; /* a date with a time gives two values */
    ac_column_type type;
} ac_csv_value;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_csv_value *values;
    size_t count;
    size_t label, key;        /* either may be AC_NO_COLUMN */
    bool is_label_guessed;    /* from its holding text */
    bool is_typed;            /* the types were guessed, so that text is no error */
    bool has_unfit;           /* some column was left out without being asked for */
    const char **left_out_as; /* by column: why it is not used, or NULL */
    ac_arena arena;
} ac_csv_columns;

/* With `options->reference`, the values are those of that data, found by name where both have
 * names. */
bool ac_csv_choose_columns(ac_csv_columns *columns, const ac_csv_table *table,
                           const ac_read_options *options, ac_error *error);

/* Sets `info` to a new description for a header, or to NULL if there is nothing to say. The caller
 * releases it, also on failure. */
bool ac_csv_describe_columns(const ac_csv_columns *columns, const ac_csv_layout *layout,
                             ac_column_info **info, ac_error *error);

/* Adds a row's label to the list, if there is a column of them. An empty one is spelled NA. */
bool ac_csv_add_label(ac_strings *labels, const ac_csv_columns *columns,
                      const ac_csv_layout *layout, const ac_csv_row *row, ac_error *error);

void ac_csv_columns_free(ac_csv_columns *columns);

#endif
