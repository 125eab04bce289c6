/* Splits CSV and its relatives into cells, whatever the separator. */
#ifndef AC_CSV_DELIMITED_H
#define AC_CSV_DELIMITED_H

#include "base/strings.h"
#include "io/input.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_strings cells; /* unquoted, trimmed, and without the empty ones at the end */
    size_t width;     /* the number of cells including those; 0 at the end of the file */
    ac_buffer text;   /* as it is in the file, without its line end */
    size_t line;      /* where it starts */
    bool has_hash;    /* it starts with #, and so may be a comment */
} ac_csv_row;

/* A cell, or "" past the row's end. */
static inline const char *ac_csv_cell(const ac_csv_row *row, size_t column) {
    return column < row->cells.count ? ac_strings_at(&row->cells, column) : "";
}

void ac_csv_row_free(ac_csv_row *row);

typedef struct {
    ac_input *input;
    char separator; /* ' ' stands for any run of spaces and tabs; 0 for one cell to a line */
    size_t line;    /* where the row last read starts */
    bool is_prose;  /* the owner may set it: a line is one cell, and never quoted or a comment */
    size_t octave_variables;
    ac_buffer more;
    ac_csv_row row;
} ac_delimited;

/* Starts reading `input`, which it borrows, and finds the separator among `candidates`, which are
 * in order of preference. */
bool ac_delimited_start(ac_delimited *table, ac_input *input, const char *candidates,
                        ac_error *error);

/* Replaces `row` with the next one. Only blank lines are passed over. */
bool ac_delimited_row(ac_delimited *table, ac_csv_row *row, ac_error *error);

/* For a plain list: replaces `cells` with those of the next row that has any and does not start
 * with #. No cells means the end. */
bool ac_delimited_next(ac_delimited *table, ac_strings *cells, ac_error *error);

void ac_delimited_free(ac_delimited *table);

/* Appends text as one cell, quoted if need be. One that a spreadsheet would run as a formula gets
 * an apostrophe in front, which reading takes off again. */
void ac_delimited_append_cell(ac_buffer *out, const char *text);

/* Turns that apostrophe off or on for the whole program. Call it before any thread writes. */
void ac_delimited_guard_formulas(bool guards);

#endif
