/* Amounts: numbers with a percent or currency sign, such as 42.1%, $72,514 or -3,50 €. */
#ifndef AC_CSV_AMOUNT_TEXT_H
#define AC_CSV_AMOUNT_TEXT_H

#include "record/reader.h"

typedef struct {
    char number[64];  /* the cell without its unit */
    const char *unit; /* the same pointer for the same unit */
    bool is_percentage;
} ac_amount;

/* Whether the cell is an amount under either decimal mark. Brackets around it mean a minus, as in
 * accounts. */
bool ac_cell_amount(const char *cell, ac_amount *amount);

/* Its value with this decimal mark. A percentage is a fraction: 42% is 0.42. */
bool ac_amount_value(const ac_amount *amount, ac_decimal_mark mark, double *value);

#endif
