/* What a column of a table holds, and how that is guessed from its first cells. */
#ifndef AC_CSV_COLUMN_TYPE_H
#define AC_CSV_COLUMN_TYPE_H

#include "csv/layout.h"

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
