/* Finds the columns that settings and earlier data name. */
#ifndef AC_CSV_COLUMN_NAMES_H
#define AC_CSV_COLUMN_NAMES_H

#include "csv/layout.h"
#include "record/name_index.h"

typedef struct {
    const ac_csv_layout *layout;
    ac_name_index names;
    ac_name_index parts; /* the single cells of a header of several lines */
} ac_column_index;

#define AC_COLUMN_INDEX AC_SCOPED(ac_column_index_free) ac_column_index

ac_column_index ac_index_columns(const ac_csv_layout *layout);

/* AC_NO_COLUMN unless exactly one column has the name, which may be NULL. */
size_t ac_column_named(const ac_column_index *index, const char *name);

/* Finds a column by its name or its index. `key` is the setting that gave it, for the error. */
bool ac_find_column(const ac_column_index *index, const char *key, const char *wanted,
                    size_t *column, ac_error *error);

/* Writes, by column, the word that input.columns or input.ignore_columns gives it. Other columns'
 * entries stay. A name or index outranks a glob. */
bool ac_read_column_settings(const ac_column_index *index, const ac_read_options *options,
                             const char **words, ac_error *error);

void ac_column_index_free(ac_column_index *index);

#endif
