#include "config/field.h"

#include "base/list_text.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool holds_counts(const ac_field *field) {
    return field->type == AC_COUNT_FIELD || field->type == AC_COUNTS_FIELD;
}

bool ac_field_names_start(const ac_field *field) {
    return field->type == AC_PATH_FIELD && ac_has_suffix(field->key, ".init");
}

/* NULL past the last. */
static const char *choice_name(const ac_field *field, size_t index) {
    return field->entries ? field->entries(index).name : field->choices[index];
}

/* SIZE_MAX if the text is none of the choices. */
static size_t find_choice(const ac_field *field, const char *text) {
    for (size_t i = 0; choice_name(field, i); i++)
        if (strcmp(choice_name(field, i), text) == 0)
            return i;
    return SIZE_MAX;
}

void ac_field_store(const ac_field *field, json_t *value, void *settings) {
    void *place = (char *)settings + field->offset;
    size_t index;
    json_t *item;
    if (!value || json_is_null(value))
        return;
    switch (field->type) {
    case AC_COUNT_FIELD:
        *(size_t *)place = (size_t)json_integer_value(value);
        break;
    case AC_NUMBER_FIELD:
        *(double *)place = json_number_value(value);
        break;
    case AC_BOOLEAN_FIELD:
        *(bool *)place = json_is_true(value);
        break;
    case AC_CHOICE_FIELD:
        *(unsigned *)place = (unsigned)find_choice(field, json_string_value(value));
        break;
    case AC_ENTRY_FIELD:
        *(const void **)place = field->entries(find_choice(field, json_string_value(value))).value;
        break;
    case AC_TEXT_FIELD:
    case AC_PATH_FIELD:
        *(const char **)place = json_string_value(value);
        break;
    case AC_COUNTS_FIELD:
        ((ac_counts *)place)->count = json_array_size(value);
        json_array_foreach (value, index, item)
            ((ac_counts *)place)->values[index] = (size_t)json_integer_value(item);
        break;
    case AC_NUMBERS_FIELD:
        ((ac_numbers *)place)->count = json_array_size(value);
        json_array_foreach (value, index, item)
            ((ac_numbers *)place)->values[index] = json_number_value(item);
        break;
    case AC_TEXTS_FIELD:
    case AC_GRID_FIELD:
    case AC_NUMBER_MAP_FIELD:
    case AC_TEXT_MAP_FIELD:
        *(json_t **)place = value;
        break;
    }
}

void ac_field_describe(const ac_field *field, ac_buffer *out) {
    bool is_text_map = field->type == AC_TEXT_MAP_FIELD;
    if (is_text_map || field->type == AC_NUMBER_MAP_FIELD)
        ac_buffer_printf(out, "a map of names, each to ");
    if (field->type == AC_BOOLEAN_FIELD) {
        ac_buffer_printf(out, "true or false");
    } else if (ac_field_holds_text(field) || (is_text_map && !field->choices)) {
        ac_buffer_printf(out, "text");
    } else if (field->type == AC_TEXTS_FIELD) {
        ac_buffer_printf(out, "text, or a list of texts");
    } else if (field->type == AC_GRID_FIELD) {
        ac_buffer_printf(out, "a map of keys, each to a list of its values");
    } else if (ac_field_is_choice(field) || is_text_map) {
        ac_list_text list = {.out = out, .conjunction = "or"};
        for (size_t i = 0; choice_name(field, i); i++)
            ac_list_text_add(&list, choice_name(field, i));
        ac_list_text_end(&list);
    } else {
        ac_buffer_printf(out, "a %snumber from %g", holds_counts(field) ? "whole " : "",
                         field->min);
        if (isfinite(field->max))
            ac_buffer_printf(out, " to %.16g", field->max);
        else
            ac_buffer_printf(out, " up");
        if (field->type == AC_COUNTS_FIELD || field->type == AC_NUMBERS_FIELD)
            ac_buffer_printf(out, ", or a list of them");
        if (field->choices)
            ac_buffer_printf(out, ", or %s", field->choices[0]);
    }
}

static json_t *parse_boolean(const char *text) {
    int index = ac_find_word_in_any_case(AC_WORDS("false", "true", "no", "yes", "off", "on"), text);
    return index < 0 ? NULL : json_boolean(index % 2);
}

static json_t *parse_number(const ac_field *field, const char *text) {
    char digits[64];
    size_t length = 0;
    for (; *text && length + 1 < sizeof digits; text++)
        if (*text != '_' || length == 0)
            digits[length++] = *text; /* YAML allows 100_000 */
    digits[length] = '\0';
    double value;
    if (*text || !ac_parse_number(digits, &value) || value < field->min || value > field->max)
        return NULL;
    if (holds_counts(field))
        return value == floor(value) && value < 0x1p53 ? json_integer((json_int_t)value) : NULL;
    /* Keep the digits that a stored config keeps, so that the two compare equal. */
    snprintf(digits, sizeof digits, "%.15g", value);
    return json_real(strtod(digits, NULL));
}

json_t *ac_field_parse_scalar(const ac_field *field, const char *text) {
    switch (field->type) {
    case AC_BOOLEAN_FIELD:
        return parse_boolean(text);
    case AC_CHOICE_FIELD:
    case AC_ENTRY_FIELD:
        return find_choice(field, text) != SIZE_MAX ? json_string(text) : NULL;
    case AC_TEXT_FIELD:
    case AC_PATH_FIELD:
    case AC_TEXTS_FIELD:
        return json_string(text);
    case AC_TEXT_MAP_FIELD:
        return !field->choices || find_choice(field, text) != SIZE_MAX ? json_string(text) : NULL;
    default:
        return parse_number(field, text);
    }
}
