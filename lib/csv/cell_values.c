#include "csv/cell_values.h"

#include "base/log.h"
#include "csv/number_text.h"
#include "csv/plain_float.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* These keep a stream's header small. */
enum { MAX_LEVELS = 10000, MAX_LEVEL_BYTES = 1 << 19, LEVEL_OVERHEAD = 10 };
enum { FAULTS_SHOWN = 12 };

typedef enum {
    NO_FAULT,
    IS_MISSING,
    IS_TEXT,
    IS_INFINITE,
    IS_TOO_LARGE,
    IS_AMBIGUOUS,
    HAS_OTHER_MARK,
    IS_NO_DATE
} fault;

/* Dollars and euros in one column cannot be compared. */
static void note_unit(ac_cell_values *reader, size_t column, const char *unit) {
    char key[24];
    snprintf(key, sizeof key, "%zu", column);
    if (!reader->units)
        reader->units = json_object();
    const json_t *first = json_object_get(reader->units, key);
    if (!first)
        ac_json_set_text(reader->units, key, unit);
    if (!json_is_string(first) || strcmp(json_string_value(first), unit) == 0)
        return;
    AC_BUFFER title = {0};
    ac_csv_append_column(&title, reader->layout, column);
    ac_warn("%s has amounts in both %s and %s, which are read as if they were in one unit",
            ac_buffer_text(&title), json_string_value(first), unit);
    json_object_set_new(reader->units, key, json_null());
}

static fault read_amount(ac_cell_values *reader, size_t column, const ac_amount *amount,
                         double *value) {
    const ac_csv_layout *layout = reader->layout;
    bool is_read = ac_amount_value(amount, layout->decimal, value);
    if (layout->decimal_unsettled && strchr(amount->number, ',') &&
        (amount->is_percentage || !is_read))
        return IS_AMBIGUOUS;
    note_unit(reader, column, amount->unit);
    return is_read ? NO_FAULT : HAS_OTHER_MARK;
}

static fault read_number(ac_cell_values *reader, size_t index, const char *cell, float *number) {
    const ac_csv_layout *layout = reader->layout;
    ac_amount amount;
    double value;
    if (ac_syntax_amount(&layout->syntax, cell, &amount)) {
        fault found = read_amount(reader, reader->columns->values[index].column, &amount, &value);
        if (found != NO_FAULT)
            return found;
    } else if (layout->decimal_unsettled && strchr(cell, ',') && ac_cell_is_numeric(cell)) {
        return IS_AMBIGUOUS;
    } else if (!ac_cell_number(cell, layout->decimal, &value) && !ac_cell_truth(cell, &value)) {
        if (!ac_cell_is_numeric(cell))
            return IS_TEXT;
        return strpbrk(cell, ".,") ? HAS_OTHER_MARK : IS_INFINITE;
    }
    *number = (float)(value - ac_value_offset(reader->description, index));
    return isfinite(*number) ? NO_FAULT : IS_TOO_LARGE;
}

static fault read_moment(const ac_csv_layout *layout, ac_column_type type, const char *cell,
                         float *number) {
    ac_moment moment;
    if (!ac_syntax_moment(&layout->syntax, cell, &moment) ||
        (type == AC_DATE_COLUMN && !moment.has_date))
        return IS_NO_DATE;
    *number = (float)(type == AC_DATE_COLUMN ? moment.day : moment.second);
    return NO_FAULT;
}

static bool read_level(ac_cell_values *reader, size_t index, const char *cell, float *number,
                       ac_error *error) {
    json_t *levels = ac_value_levels(reader->description, index);
    const json_t *place = json_object_get(levels, cell);
    /* As for labels, 3.0 is 3: pandas writes whole numbers so in a column that has gaps. */
    if (!place) {
        ac_strings_clear(&reader->spelled);
        if (!ac_add_label(&reader->spelled, cell, reader->layout->decimal, error))
            return false;
        cell = ac_strings_at(&reader->spelled, 0);
        place = json_object_get(levels, cell);
    }
    *number = place ? (float)json_integer_value(place) : AC_NO_LEVEL;
    if (place || !reader->adds_levels)
        return true;
    size_t count = json_object_size(levels);
    if (count < MAX_LEVELS && reader->level_bytes + strlen(cell) < MAX_LEVEL_BYTES) {
        reader->level_bytes += strlen(cell) + LEVEL_OVERHEAD;
        *number = (float)count;
        return json_object_set_new(levels, cell, json_integer((json_int_t)count)) == 0 ||
               ac_fail_memory(error);
    }
    if (!reader->has_lost_levels) {
        AC_BUFFER title = {0};
        ac_csv_append_column(&title, reader->layout, reader->columns->values[index].column);
        ac_warn("%s has too many different values to keep apart; those after the first %zu count "
                "as rare",
                ac_buffer_text(&title), count);
    }
    reader->has_lost_levels = true;
    return true;
}

static void note_fault(ac_cell_values *reader, const ac_csv_row *row, size_t column, fault kind) {
    static const char *const causes[] = {
        [IS_MISSING] = "marks a missing value",
        [IS_TEXT] = "is not a finite number",
        [IS_INFINITE] = "is not a finite number",
        [IS_TOO_LARGE] = "is too large for float32",
        [IS_AMBIGUOUS] = "has a comma that may be a decimal or a thousands mark",
        [HAS_OTHER_MARK] = "is not a number with the decimal mark of the table's first ones",
        [IS_NO_DATE] = "is not a date or time such as 2024-03-09 14:30",
    };
    char key[24];
    snprintf(key, sizeof key, "%zu", column);
    reader->fault_kinds |= 1U << kind;
    if (!reader->faulty_columns)
        reader->faulty_columns = json_object();
    if (json_object_get(reader->faulty_columns, key))
        return;
    json_object_set_new(reader->faulty_columns, key, json_integer((json_int_t)row->line));
    if (json_object_size(reader->faulty_columns) > FAULTS_SHOWN)
        return;
    const char *cell = ac_csv_cell(row, column);
    ac_buffer *text = &reader->faults;
    ac_buffer_printf(text, "%sline %zu, column %zu", text->size ? "; " : "", row->line, column + 1);
    if (*ac_csv_name(reader->layout, column))
        ac_buffer_printf(text, " (%.30s)", ac_csv_name(reader->layout, column));
    if (*cell)
        ac_buffer_printf(text, ": '%.30s' %s", cell, causes[kind]);
    else
        ac_buffer_printf(text, ": an empty cell");
}

/* Whether a number in this cell would stand for itself, so that the fast parser may take it. */
static bool may_be_plain(const ac_cell_values *reader, size_t index, const char *cell) {
    return ac_value_offset(reader->description, index) == 0 &&
           !ac_syntax_is_missing(&reader->layout->syntax, cell);
}

bool ac_read_cells(ac_cell_values *reader, const ac_csv_row *row, float *values, ac_error *error) {
    const ac_csv_layout *layout = reader->layout;
    bool is_plain = !layout->syntax.missing_words && !ac_has_offsets(reader->description);
    for (size_t i = 0; i < reader->columns->count; i++) {
        ac_csv_value value = reader->columns->values[i];
        const char *cell = ac_csv_cell(row, value.column);
        if (value.type == AC_NUMBER_COLUMN && (is_plain || may_be_plain(reader, i, cell)) &&
            ac_cell_plain_float(cell, layout->decimal, &values[i]))
            continue;
        fault found = NO_FAULT;
        values[i] = NAN;
        if (ac_syntax_is_missing(&layout->syntax, cell))
            found = reader->allows_gaps ? NO_FAULT : IS_MISSING;
        else if (value.type == AC_NUMBER_COLUMN)
            found = read_number(reader, i, cell, &values[i]);
        else if (value.type != AC_CATEGORY_COLUMN)
            found = read_moment(layout, value.type, cell, &values[i]);
        else if (!read_level(reader, i, cell, &values[i], error))
            return false;
        if (found != NO_FAULT)
            note_fault(reader, row, value.column, found);
    }
    return true;
}

static const char *advice_on_text(const ac_cell_values *reader) {
    if (reader->columns->is_typed)
        return "Correct the cells, empty them, or give the column another type with -s "
               "'input.columns={NAME: category}'";
    if (reader->columns_are_samples)
        return "input.name_columns counts the leading columns that name a feature, and "
               "input.ignore_columns=A,B leaves others out";
    return "input.label_column names a column of labels, input.name_columns counts those that name "
           "the rows, and input.ignore_columns=A,B leaves others out";
}

bool ac_fail_bad_cells(const ac_cell_values *reader, ac_error *error) {
    const ac_csv_layout *layout = reader->layout;
    size_t count = json_object_size(reader->faulty_columns);
    const json_t *first_line = json_object_iter_value(json_object_iter(reader->faulty_columns));
    AC_BUFFER advice = {0};
    if (count > FAULTS_SHOWN)
        ac_buffer_printf(&advice, "; and so on in %zu more columns", count - FAULTS_SHOWN);
    if (reader->fault_kinds & (1U << IS_AMBIGUOUS | 1U << HAS_OTHER_MARK))
        ac_buffer_printf(&advice, ". Set input.decimal to point or comma");
    if (reader->fault_kinds & 1U << IS_MISSING)
        ac_buffer_printf(&advice, ". %s", ac_missing_value_advice);
    if (reader->fault_kinds & 1U << IS_NO_DATE)
        ac_buffer_printf(&advice, ". input.date_format gives another pattern, such as %%d/%%m/%%Y");
    if (reader->fault_kinds & (1U << IS_TEXT | 1U << IS_NO_DATE)) {
        ac_buffer_printf(&advice, ". %s", advice_on_text(reader));
        ac_buffer_printf(&advice, ". If the text marks a missing value, name it, as in -s "
                                  "'input.missing_words=[NA, Unknown]'");
        if (!layout->header && (size_t)json_integer_value(first_line) == layout->rows[0]->line)
            ac_buffer_printf(&advice,
                             ". If that line has the columns' names, set input.header=true");
    }
    return ac_fail(error, AC_BAD_DATA, "%s%s", ac_buffer_text(&reader->faults),
                   ac_buffer_text(&advice));
}

void ac_warn_of_like_levels(const ac_cell_values *reader) {
    for (size_t i = 0; reader->adds_levels && i < reader->columns->count; i++) {
        json_t *levels = ac_value_levels(reader->description, i);
        json_auto_t *seen = levels ? json_object() : NULL;
        const char *text;
        json_t *place;
        json_object_foreach (levels, text, place) {
            AC_BUFFER plain = {0};
            for (const char *at = text; *at && strcmp(at, ".") != 0; at++)
                ac_buffer_append(&plain, &(char){(char)tolower((unsigned char)*at)}, 1);
            const char *other = ac_json_get_text(seen, ac_buffer_text(&plain));
            if (*other) {
                AC_BUFFER title = {0};
                ac_csv_append_column(&title, reader->layout, reader->columns->values[i].column);
                ac_warn("%s has both '%.40s' and '%.40s', which count as different categories",
                        ac_buffer_text(&title), other, text);
                break;
            }
            ac_json_set_text(seen, ac_buffer_text(&plain), text);
        }
    }
}

void ac_cell_values_free(ac_cell_values *reader) {
    ac_strings_free(&reader->spelled);
    ac_buffer_free(&reader->faults);
    json_decref(reader->units);
    json_decref(reader->faulty_columns);
}
