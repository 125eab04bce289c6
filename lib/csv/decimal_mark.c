#include "csv/decimal_mark.h"

#include <string.h>

/* Outside files with semicolons, a point is a decimal mark, and a comma in a sum of money groups
 * thousands. */
static bool is_doubtful(const ac_csv_layout *layout, const char *cell, char separator) {
    ac_amount amount;
    bool is_money = ac_syntax_amount(&layout->syntax, cell, &amount) && !amount.is_percentage;
    return separator == ';' || (strchr(cell, ',') && !is_money);
}

bool ac_find_decimal_mark(ac_csv_layout *layout, char separator, ac_error *error) {
    const char *ambiguous = NULL;
    size_t ambiguous_line = 0;
    for (size_t i = 0; i < layout->count; i++) {
        for (size_t column = layout->first_column; column < layout->end_column; column++) {
            const char *cell = ac_csv_cell(layout->rows[i], column);
            double with_point;
            double with_comma;
            if (!layout->holds_quantities[column] || !strpbrk(cell, ".,"))
                continue;
            bool point = ac_syntax_number(&layout->syntax, cell, AC_DECIMAL_POINT, &with_point);
            bool comma = ac_syntax_number(&layout->syntax, cell, AC_DECIMAL_COMMA, &with_comma);
            if (point != comma) {
                layout->decimal = point ? AC_DECIMAL_POINT : AC_DECIMAL_COMMA;
                return true;
            }
            if (point && with_point != with_comma && is_doubtful(layout, cell, separator)) {
                ambiguous = cell;
                ambiguous_line = layout->rows[i]->line;
            }
        }
    }
    layout->decimal = AC_DECIMAL_POINT;
    layout->decimal_unsettled = true;
    return !ambiguous || ac_fail(error, AC_BAD_DATA,
                                 "line %zu: '%s' may have a decimal mark or a thousands mark; set "
                                 "input.decimal to point or comma",
                                 ambiguous_line, ambiguous);
}
