#include "format/label_table.h"

#include "base/log.h"
#include "csv/columns.h"
#include "format/label_lines.h"
#include "record/label.h"

#include <string.h>

enum { HEAD_BYTES = 1 << 18 };

static bool is_word(const ac_cell_syntax *syntax, const char *label) {
    return ac_label_numbers(label, NULL, 0) == 0 && !ac_syntax_is_missing(syntax, label) &&
           !ac_syntax_amount(syntax, label, &(ac_amount){0});
}

/* Whether the first line of a one-column file is a heading. It must be text that never recurs, and
 * one of these must hold: it is a usual name such as `label`, all other lines are numbers, the file
 * has one line more than the data, or the data has a header and every other label recurs. */
static bool starts_with_heading(const ac_strings *lines, const ac_cell_syntax *syntax,
                                const ac_header *data) {
    if (lines->count < 2)
        return false;
    const char *first = ac_strings_at(lines, 0);
    bool is_text = is_word(syntax, first);
    bool only_text = is_text;
    json_auto_t *counts = json_object();
    for (size_t i = 1; is_text && i < lines->count; i++) {
        const char *line = ac_strings_at(lines, i);
        if (strcmp(line, first) == 0)
            return false;
        if (!is_word(syntax, line))
            continue;
        only_text = false;
        ac_json_set_count(counts, line, ac_json_get_count(counts, line) + 1);
    }
    bool others_repeat = ac_has_column_names(data->columns);
    const char *line;
    json_t *count;
    json_object_foreach (counts, line, count)
        others_repeat &= json_integer_value(count) > 1;
    bool is_extra = data->expected + 1 == lines->count;
    return is_text && (only_text || ac_is_label_heading(first) || others_repeat || is_extra);
}

/* Marks the columns that make the label: the one with a usual heading such as `label`, or else all
 * but ids. */
static void choose_columns(const ac_csv_layout *layout, bool *is_used) {
    size_t named = SIZE_MAX;
    for (size_t column = layout->first_column; column < layout->end_column; column++) {
        const char *name = ac_csv_name(layout, column);
        if (ac_is_label_heading(name) && strcasecmp(name, "y") != 0)
            named = column;
    }
    for (size_t column = layout->first_column; column < layout->end_column; column++) {
        ac_column_guess guess = ac_guess_column(layout, column);
        bool is_id =
            ac_is_id_name(ac_csv_name(layout, column)) ||
            (column == layout->first_column &&
             (guess.type == AC_NUMBER_COLUMN ? guess.unfit_as != NULL : guess.never_repeats));
        is_used[column] =
            named == SIZE_MAX ? !is_id || column + 1 == layout->end_column : column == named;
        AC_BUFFER title = {0};
        ac_csv_append_column(&title, layout, column);
        if (!is_used[column])
            ac_info("in the file of labels, %s is left out%s", ac_buffer_text(&title),
                    is_id ? " as ids; the labels are taken in the order of their lines" : "");
    }
}

static bool add_row(const ac_csv_layout *layout, const bool *is_used, const ac_csv_row *row,
                    ac_strings *labels, ac_error *error) {
    AC_STRINGS cells = {0};
    AC_BUFFER label = {0};
    size_t used = 0;
    for (size_t column = 0; column < layout->end_column; column++)
        used += is_used[column];
    for (size_t column = 0; column < layout->end_column; column++) {
        const char *cell = ac_csv_cell(row, column);
        if (is_used[column] && ac_syntax_is_missing(&layout->syntax, cell))
            return ac_csv_add_label_cell(labels, layout, cell, error);
        /* In a target of several numbers, a space separates them and does not group thousands. */
        bool has_spaces =
            strchr(cell, ' ') && !ac_syntax_amount(&layout->syntax, cell, &(ac_amount){0});
        bool stays = (used > 1 && layout->decimal != AC_DECIMAL_COMMA) || has_spaces;
        if (is_used[column] && !(stays ? ac_strings_add(&cells, cell, error)
                                       : ac_csv_add_label_cell(&cells, layout, cell, error)))
            return false;
    }
    for (size_t i = 0; i < cells.count; i++) {
        const char *cell = ac_strings_at(&cells, i);
        if (cells.count > 1 && ac_label_numbers(cell, NULL, 0) != 1)
            return ac_fail(error, AC_BAD_DATA,
                           "line %zu: several columns must all be numbers, but one is '%.40s'; "
                           "give one label to a line, or name its column `label`",
                           row->line, cell);
        ac_buffer_printf(&label, "%s%s", i ? " " : "", cell);
    }
    return ac_buffer_check(&label, error) && ac_strings_add(labels, ac_buffer_text(&label), error);
}

bool ac_read_label_table(ac_input *input, const ac_header *data, const ac_read_options *options,
                         ac_strings *labels, ac_error *error) {
    AC_CSV_TABLE table = {0};
    AC_STRINGS lines = {0};
    size_t size;
    const char *head =
        ac_input_as_text(input, error) ? ac_input_peek(input, HEAD_BYTES, &size, error) : NULL;
    if (!head)
        return false;
    /* A label may hold spaces, so they part cells only where R has quoted them. */
    const char *separators = options->decimal == AC_DECIMAL_COMMA ? "\t;" : "\t;,";
    if (*head == '"' && memmem(head, ac_min(size, 256), "\" ", 2))
        separators = "\t;, ";
    ac_read_options own = {.decimal = options->decimal,
                           .missing = AC_MISSING_FILL,
                           .missing_words = data->missing_words,
                           .rules = options->rules,
                           .lists_labels = true,
                           .is_prose = ac_labels_are_prose(head, size, size < HEAD_BYTES)};
    if (own.is_prose)
        separators = "";
    if (!ac_csv_table_open(&table, input, separators, &own, error))
        return false;
    const ac_csv_layout *layout = &table.layout;
    bool *is_used = AC_NEW(&table.layout.arena, bool, layout->end_column);
    if (!is_used)
        return ac_fail_memory(error);
    choose_columns(layout, is_used);
    table.empty_rows = table.lines.separator ? AC_SKIP_EMPTY_ROWS : AC_KEEP_EMPTY_ROWS;
    for (const ac_csv_row *row; ac_csv_table_next(&table, &row, error);) {
        if (!row)
            return ac_strings_add_all(labels, &lines,
                                      !table.lines.separator &&
                                          starts_with_heading(&lines, &layout->syntax, data),
                                      error);
        if (!add_row(layout, is_used, row, &lines, error))
            return false;
    }
    return false;
}
