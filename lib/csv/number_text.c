#include "csv/number_text.h"

#include "base/text.h"
#include "csv/plain_float.h"
#include "record/label.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text) {
    return strspn(text, "0123456789");
}

/* The length of the mark between two groups of thousands, or 0. */
static size_t group_mark(const char *text, char decimal) {
    static const char *const marks[] = {",",           ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                                        "\xE2\x80\x99"};
    for (size_t i = 0; i < AC_COUNT(marks) && *text != decimal; i++) {
        size_t length = strlen(marks[i]);
        if (strncmp(text, marks[i], length) == 0 && count_digits(text + length) == 3)
            return length;
    }
    return 0;
}

enum { MAX_NUMBER_BYTES = 400 };

/* Rewrites a cell for strtod(): no thousands marks, a decimal point, and an ASCII minus. False if
 * it cannot be a number. */
static bool spell_plainly(const char *cell, ac_decimal_mark mark,
                          char plain[static MAX_NUMBER_BYTES]) {
    char decimal = mark == AC_DECIMAL_COMMA ? ',' : '.';
    if (strlen(cell) >= MAX_NUMBER_BYTES)
        return false;
    size_t size = 0;
    if (strncmp(cell, "\xE2\x88\x92", 3) == 0) {
        plain[size++] = '-';
        cell += 3;
    } else if (*cell == '-' || *cell == '+') {
        plain[size++] = *cell++;
    }
    size_t digits = count_digits(cell);
    size_t skip = 0;
    bool may_group = digits >= 1 && digits <= 3 && *cell != '0';
    do {
        cell += skip;
        while (isdigit((unsigned char)*cell))
            plain[size++] = *cell++;
    } while (may_group && (skip = group_mark(cell, decimal)) > 0);
    for (; *cell; cell++) {
        if (*cell == '.' && decimal != '.')
            return false;
        /* Fortran writes the exponent of a double as in 1.5D+03. */
        bool is_fortran_exponent =
            tolower((unsigned char)*cell) == 'd' && cell[1] && strchr("+-", cell[1]);
        if (*cell == decimal)
            plain[size++] = '.';
        else if (is_fortran_exponent)
            plain[size++] = 'e';
        else
            plain[size++] = *cell;
    }
    plain[size] = '\0';
    return true;
}

bool ac_cell_number(const char *cell, ac_decimal_mark mark, double *value) {
    char plain[MAX_NUMBER_BYTES];
    return (mark != AC_DECIMAL_COMMA && ac_parse_number(cell, value)) ||
           (spell_plainly(cell, mark, plain) && ac_parse_number(plain, value));
}

bool ac_cell_is_numeric(const char *cell) {
    double value;
    if (ac_cell_plain_float(cell, AC_DECIMAL_POINT, &(float){0}))
        return true;
    if (!strpbrk(cell, "0123456789"))
        return ac_find_word_in_any_case(AC_WORDS("inf", "infinity"),
                                        cell + (*cell == '-' || *cell == '+')) >= 0;
    return ac_cell_number(cell, AC_DECIMAL_POINT, &value) ||
           ac_cell_number(cell, AC_DECIMAL_COMMA, &value);
}

bool ac_cell_truth(const char *cell, double *value) {
    *value = ac_truth_value(cell);
    return *value >= 0;
}

void ac_append_float(ac_buffer *out, float value) {
    char text[32] = "0";
    if (isnan(value)) {
        ac_buffer_printf(out, "NaN");
        return;
    }
    for (int digits = 6; value != 0 && digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((float)strtod(text, NULL) == value)
            break;
    }
    ac_buffer_append(out, text, strlen(text));
}

void ac_append_label_number(ac_buffer *out, double value, bool single_precision) {
    if (value == floor(value) && fabs(value) < 0x1p63)
        ac_buffer_printf(out, "%lld", (long long)value);
    else if (single_precision)
        ac_append_float(out, (float)value);
    else
        ac_buffer_printf(out, "%.15g", value);
}

bool ac_add_label(ac_strings *labels, const char *text, ac_decimal_mark mark, ac_error *error) {
    if (isalpha((unsigned char)*text))
        return ac_strings_add_name(labels, text, strlen(text), error);
    /* "007" and a long run of digits are names, which reading as a number would change. Programs
     * that write an exponent give it a sign, and Fortran a fraction too, so 1E3 and 3D-1 are names.
     */
    const char *exponent = strpbrk(text, "eEdD");
    bool is_name = count_digits(text) == strlen(text) ||
                   (exponent && !strpbrk(text, ".,") &&
                    (tolower((unsigned char)*exponent) == 'd' || count_digits(exponent + 1) > 0));
    char plain[MAX_NUMBER_BYTES];
    double value;
    if (is_name || !spell_plainly(text, mark, plain) || !ac_parse_number(plain, &value))
        return ac_strings_add_name(labels, text, strlen(text), error);
    if (value != floor(value) && ac_label_length_without_zeros(plain) < strlen(plain))
        return ac_strings_add(labels, plain, error);
    AC_BUFFER spelled = {0};
    ac_append_label_number(&spelled, value, false);
    return ac_buffer_check(&spelled, error) && ac_strings_add(labels, spelled.data, error);
}
