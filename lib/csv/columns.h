/* Decides which columns of a table are the values, in which order and of which type, and which are
 * the label and the key. */
#ifndef AC_CSV_COLUMNS_H
#define AC_CSV_COLUMNS_H

#include "csv/column_type.h"
#include "csv/csv_table.h"
#include "csv/row_names.h"

/* Two of the reasons for leaving a column out. */
#define AC_AS_ASKED "as asked"
#define AC_AS_ROW_NAMES "as the names of the rows"

typedef struct {
    size_t column; /* a date with a time gives two values */
    ac_column_type type;
} ac_csv_value;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_csv_value *values;
    size_t count;
    size_t label, key;        /* either may be AC_NO_COLUMN */
    ac_name_columns names;    /* of the rows; empty if they have none */
    bool is_label_named;      /* by a setting or a usual heading */
    bool is_label_guessed;    /* because it is the only column of text */
    bool is_typed;            /* columns may be categories or dates, so text is no error */
    bool has_unfit;           /* some column was left out by a guess */
    const char **left_out_as; /* by column: why it is not used, or NULL */
    ac_arena arena;
} ac_csv_columns;

/* With `options->reference`, the values are those of that data, found by name where both have
 * names. */
bool ac_csv_choose_columns(ac_csv_columns *columns, const ac_csv_table *table,
                           const ac_read_options *options, ac_error *error);

static inline bool ac_csv_has_row_names(const ac_csv_columns *columns) {
    return columns->names.end > columns->names.first;
}

/* Whether the one column that names the rows is also their label. */
static inline bool ac_csv_labels_are_names(const ac_csv_columns *columns) {
    return columns->label == columns->names.first && columns->names.end == columns->label + 1;
}

/* Adds a row's label to the list, if there is a column of them. */
bool ac_csv_add_label(ac_strings *labels, const ac_csv_columns *columns,
                      const ac_csv_layout *layout, const ac_csv_row *row, ac_error *error);

/* Adds one cell as a label. An empty one is spelled NA, unless that may be a class. */
bool ac_csv_add_label_cell(ac_strings *labels, const ac_csv_layout *layout, const char *cell,
                           ac_error *error);

void ac_csv_columns_free(ac_csv_columns *columns);

#endif
