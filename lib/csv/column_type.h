/* What a column of a table holds, and how that is guessed from its first cells. */
#ifndef AC_CSV_COLUMN_TYPE_H
#define AC_CSV_COLUMN_TYPE_H

#include "csv/layout.h"

typedef struct {
    ac_column_type type;
    bool has_date, has_time; /* in at least one cell */
    bool is_mostly_text;     /* rather than numbers or missing */
    bool is_empty;
    bool never_repeats;   /* no text occurs twice */
    const char *unfit_as; /* "a row counter" or the like, if a model should not learn from it */
    const char
        *doubt; /* advice for a warning, if the text looks like a quantity in an unsupported form */
} ac_column_guess;

ac_column_guess ac_guess_column(const ac_csv_layout *layout, size_t column);

/* Whether the name is id, user_id, PassengerId or the like. */
bool ac_is_id_name(const char *name);

#endif
