#include "csv/cell_syntax.h"

#include "csv/number_text.h"
#include "record/label.h"

ac_cell_syntax ac_cell_syntax_of(const ac_read_options *options) {
    const ac_column_info *earlier = ac_reference_columns(options);
    const char *earlier_format = earlier ? earlier->date_format : NULL;
    return (ac_cell_syntax){ac_missing_words(options),
                            options->date_format ? options->date_format : earlier_format,
                            options->rules == AC_RULES_OF_0_2};
}

bool ac_syntax_is_missing(const ac_cell_syntax *syntax, const char *cell) {
    return ac_is_missing_by(syntax->missing_words, cell);
}

bool ac_syntax_amount(const ac_cell_syntax *syntax, const char *cell, ac_amount *amount) {
    return !syntax->is_of_0_2 && ac_cell_amount(cell, amount);
}

bool ac_syntax_number(const ac_cell_syntax *syntax, const char *cell, ac_decimal_mark mark,
                      double *value) {
    ac_amount amount;
    return ac_cell_number(cell, mark, value) ||
           (ac_syntax_amount(syntax, cell, &amount) && ac_amount_value(&amount, mark, value));
}

bool ac_syntax_moment(const ac_cell_syntax *syntax, const char *cell, ac_moment *moment) {
    return (syntax->date_format && ac_cell_moment_in(syntax->date_format, cell, moment)) ||
           (ac_cell_moment(cell, moment) && !(moment->is_unpadded && syntax->is_of_0_2));
}

bool ac_syntax_is_formatted(const ac_cell_syntax *syntax, const char *cell) {
    return ac_syntax_amount(syntax, cell, &(ac_amount){0}) ||
           ac_syntax_moment(syntax, cell, &(ac_moment){0});
}
