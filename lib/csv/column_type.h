/* What a column of a table holds, and how that is guessed from its first cells. */
#ifndef AC_CSV_COLUMN_TYPE_H
#define AC_CSV_COLUMN_TYPE_H

#include "csv/layout.h"

/* Each gives one value of a row: the number itself, a category's place among its column's levels or
 * AC_NO_LEVEL, the days since 1970, or the seconds since midnight. A missing cell gives NaN. */
typedef enum {
    AC_NUMBER_COLUMN,
    AC_CATEGORY_COLUMN,
    AC_DATE_COLUMN,
    AC_TIME_COLUMN,
    AC_COLUMN_TYPES
} ac_column_type;

enum { AC_NO_LEVEL = -1 };

/* By ac_column_type; NULL-terminated. */
extern const char *const ac_column_type_names[];

/* The type of a row's value, from an ac_header's `columns`, which may be NULL. */
ac_column_type ac_value_type(const json_t *description, size_t index);

/* A category's levels from there: an object that gives each text its place. NULL for other types.
 */
json_t *ac_value_levels(const json_t *description, size_t index);

typedef struct {
    ac_column_type type;
    bool has_date, has_time; /* some cell has */
    bool is_mostly_text;     /* rather than numbers or missing */
    bool is_empty;
    bool never_repeats;   /* of text */
    const char *unfit_as; /* "a row counter" or the like, if a model should not learn from it */
    const char *doubt;    /* a remedy, if the text may be a quantity in a form that is not read */
} ac_column_guess;

ac_column_guess ac_guess_column(const ac_csv_layout *layout, size_t column);

/* Whether the name is id, user_id, PassengerId or the like. */
bool ac_is_id_name(const char *name);

#endif
