/* What a cell's text means under the settings of one table. */
#ifndef AC_CSV_CELL_SYNTAX_H
#define AC_CSV_CELL_SYNTAX_H

#include "csv/amount_text.h"
#include "csv/date_text.h"

typedef struct {
    const json_t *missing_words; /* NULL for the usual ones */
    const char *date_format;     /* a strptime() pattern, tried before ISO 8601; may be NULL */
    bool is_of_0_2;              /* amounts and dates such as 2021-1-5 are text */
} ac_cell_syntax;

/* The settings in the options, or else those that the earlier data was read with. It borrows from
 * them. */
ac_cell_syntax ac_cell_syntax_of(const ac_read_options *options);

bool ac_syntax_is_missing(const ac_cell_syntax *syntax, const char *cell);

bool ac_syntax_amount(const ac_cell_syntax *syntax, const char *cell, ac_amount *amount);

/* Reads a plain number or an amount. */
bool ac_syntax_number(const ac_cell_syntax *syntax, const char *cell, ac_decimal_mark mark,
                      double *value);

/* Reads a date, a time or both. */
bool ac_syntax_moment(const ac_cell_syntax *syntax, const char *cell, ac_moment *moment);

/* Whether the cell is an amount or a date. Such a cell may also be a heading, as "25%" is. */
bool ac_syntax_is_formatted(const ac_cell_syntax *syntax, const char *cell);

#endif
