#include "csv/amount_text.h"

#include "csv/number_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A sign that ends with another one comes before it. */
static const char *const units[] = {"%",      "US$",    "R$",     "$",      "\u20AC",
                                    "\u00A3", "\u00A5", "\u20B9", "\u20A9", "\u20BD"};
static const char *const spaces[] = {" ", "\u00A0", "\u202F"};

typedef struct {
    const char *start, *end;
} span;

/* Each of these removes one of the words from an end of the text, and returns it, or NULL. */
static const char *take_prefix(span *text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(words[i]);
        if (length <= (size_t)(text->end - text->start) &&
            memcmp(text->start, words[i], length) == 0) {
            text->start += length;
            return words[i];
        }
    }
    return NULL;
}

static const char *take_suffix(span *text, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(words[i]);
        if (length <= (size_t)(text->end - text->start) &&
            memcmp(text->end - length, words[i], length) == 0) {
            text->end -= length;
            return words[i];
        }
    }
    return NULL;
}

bool ac_cell_amount(const char *cell, ac_amount *amount) {
    static const char *const signs[] = {"-", "+", "\u2212"};
    if (!strpbrk(cell, "%$\xC2\xE2")) /* a byte that every unit has */
        return false;
    span text = {cell, cell + strlen(cell)};
    const char *sign = take_prefix(&text, signs, AC_COUNT(signs));
    if (*cell == '(' && text.end[-1] == ')') {
        text = (span){cell + 1, text.end - 1};
        sign = "-";
    }
    amount->unit = take_suffix(&text, units, AC_COUNT(units));
    if (amount->unit) {
        take_suffix(&text, spaces, AC_COUNT(spaces));
    } else {
        amount->unit = take_prefix(&text, units, AC_COUNT(units));
        take_prefix(&text, spaces, AC_COUNT(spaces));
    }
    int length = (int)(text.end - text.start);
    if (!amount->unit || length <= 0 || length + 4 > (int)sizeof amount->number ||
        !isdigit((unsigned char)text.end[-1]))
        return false;
    amount->is_percentage = amount->unit == units[0];
    snprintf(amount->number, sizeof amount->number, "%s%.*s", sign ? sign : "", length, text.start);
    return ac_cell_is_numeric(amount->number);
}

bool ac_amount_value(const ac_amount *amount, ac_decimal_mark mark, double *value) {
    if (!ac_cell_number(amount->number, mark, value))
        return false;
    if (amount->is_percentage)
        *value /= 100;
    return true;
}
