/* Finds columns by name. An exact match comes first; failing that, case is ignored. */
#ifndef AC_RECORD_NAME_INDEX_H
#define AC_RECORD_NAME_INDEX_H

#include "record/column_info.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    json_t *exact, *folded; /* from a name to its column, or to -1 if several have it */
} ac_name_index;

#define AC_NAME_INDEX AC_SCOPED(ac_name_index_free) ac_name_index

void ac_name_index_add(ac_name_index *index, const char *name, size_t column);

/* AC_NO_COLUMN unless exactly one column has the name, which may be NULL. */
size_t ac_name_index_find(const ac_name_index *index, const char *name);

void ac_name_index_free(ac_name_index *index);

/* A name that is empty or occurs twice in the list, or NULL. */
const char *ac_repeated_name(const ac_strings *names);

/* Matches a table's columns to those of earlier data. `order` gets, for each of the earlier
 * columns, its index in the table, in an array that the arena owns. It gets NULL if they match by
 * position: the names agree already, one side has none, or no name is shared, which gives a
 * warning. Fails if only some of the earlier names are found. */
bool ac_order_by_name(const ac_column_info *own, const ac_column_info *earlier, ac_arena *arena,
                      size_t **order, ac_error *error);

/* That warning and that failure, for readers that match names themselves. */
void ac_warn_of_unmatched_names(const char *example);
bool ac_fail_missing_name(const char *name, ac_error *error);

#endif
