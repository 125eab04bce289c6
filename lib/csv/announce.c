#include "csv/announce.h"

#include "base/log.h"
#include "csv/line_fit.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 8 };

/* Appends a column as item number `index` of a list, which is cut off after NAMES_SHOWN. */
static void append_item(ac_buffer *list, size_t index, const ac_csv_layout *layout, size_t column) {
    if (index <= NAMES_SHOWN && index > 0)
        ac_buffer_printf(list, ", ");
    if (index == NAMES_SHOWN)
        ac_buffer_printf(list, "...");
    if (index < NAMES_SHOWN)
        ac_csv_append_column(list, layout, column);
}

static void say_features(const ac_csv_layout *layout, const ac_csv_columns *columns,
                         ac_log_level level) {
    static const char *const kinds[] = {"numbers", "categories", "dates", "times of day"};
    for (size_t type = 0; type < AC_COLUMN_TYPES; type++) {
        AC_BUFFER list = {0};
        size_t count = 0;
        for (size_t i = 0; i < columns->count; i++)
            if (columns->values[i].type == type)
                append_item(&list, count++, layout, columns->values[i].column);
        if (count)
            ac_log(level, "%s in %zu column%s%s%s", kinds[type], count, count > 1 ? "s" : "",
                   layout->header ? ": " : "", layout->header ? ac_buffer_text(&list) : "");
    }
}

/* Reports the columns that are left out, in one message for each reason. */
static void say_left_out(const ac_csv_layout *layout, const ac_csv_columns *columns,
                         ac_log_level level) {
    AC_STRINGS said = {0};
    ac_error ignored;
    for (size_t first = 0; first < layout->end_column; first++) {
        const char *reason = columns->left_out_as[first];
        if (!reason || ac_strings_contain(&said, reason) ||
            !ac_strings_add(&said, reason, &ignored))
            continue;
        AC_BUFFER list = {0};
        for (size_t column = first, count = 0; column < layout->end_column; column++)
            if (columns->left_out_as[column] == reason)
                append_item(&list, count++, layout, column);
        bool is_asked = strcmp(reason, AC_AS_ASKED) == 0;
        ac_log(is_asked ? level : AC_LOG_INFO, "left out (%s): %s%s", reason, ac_buffer_text(&list),
               columns->has_unfit && !is_asked ? "; input.columns overrides the guess" : "");
    }
}

static void say_label(const ac_csv_layout *layout, const ac_csv_columns *columns,
                      const ac_read_options *options) {
    AC_BUFFER title = {0};
    ac_csv_append_column(&title, layout, columns->label);
    bool is_at_edge =
        columns->label == layout->first_column || columns->label + 1 == layout->end_column;
    bool is_by_heading = columns->is_label_named && !options->label_column && !options->reference;
    if (options->has_labels_file)
        ac_info("%s is taken for labels, which --labels replaces; input.label_column=none makes it "
                "a feature",
                ac_buffer_text(&title));
    else if (is_by_heading && !is_at_edge && columns->label < layout->width &&
             layout->holds_quantities[columns->label] && !options->encodes && !options->keeps_text)
        ac_warn("%s is taken as the label because of its name, and so is no feature; "
                "input.label_column=none makes it one",
                ac_buffer_text(&title));
    else if (columns->is_label_guessed)
        ac_log(is_at_edge ? AC_LOG_INFO : AC_LOG_WARNING,
               "%s is taken as the label because it holds text; input.label_column names another",
               ac_buffer_text(&title));
}

/* Whether a column's numbers rise all the way, as wavelengths or times do. */
static bool rises_steadily(const ac_csv_layout *layout, size_t column) {
    enum { ENOUGH_ROWS = 8 };
    for (size_t i = 1; i < layout->count; i++)
        if (strtod(ac_csv_cell(layout->rows[i], column), NULL) <=
            strtod(ac_csv_cell(layout->rows[i - 1], column), NULL))
            return false;
    return layout->count >= ENOUGH_ROWS;
}

static void say_samples_in_columns(const ac_csv_layout *layout, const ac_csv_columns *columns,
                                   const ac_read_options *options, ac_log_level level) {
    AC_BUFFER samples = {0};
    AC_BUFFER names = {0};
    for (size_t i = 0; i < ac_min(columns->count, 3); i++)
        append_item(&samples, i, layout, columns->values[i].column);
    for (size_t column = columns->names.first; column < columns->names.end; column++)
        append_item(&names, column - columns->names.first, layout, column);
    ac_log(level, "samples in %zu columns: %s%s%s%s", columns->count, ac_buffer_text(&samples),
           columns->count > 3 ? ", ..." : "", names.size ? "; features are named by " : "",
           ac_buffer_text(&names));
    const char *last = ac_csv_name(layout, columns->values[columns->count - 1].column);
    if (ac_names_a_total(last))
        ac_warn(
            "the last column, '%s', is read as a sample; -s input.ignore_columns=-1 leaves it out",
            last);
    if (!names.size && !ac_has_name_columns(options) &&
        rises_steadily(layout, layout->first_column))
        ac_warn("the first column rises from row to row, but is read as a sample; if it names the "
                "features, set input.name_columns=1");
}

void ac_announce_table(const ac_csv_layout *layout, const ac_csv_columns *columns,
                       const ac_read_options *options) {
    ac_log_level level = options->announces && !options->reference ? AC_LOG_INFO : AC_LOG_DETAIL;
    AC_BUFFER line = {0};
    if (layout->header)
        ac_buffer_printf(&line, "the header is line %zu", layout->header->line);
    else
        ac_buffer_printf(&line, "the table has no header");
    ac_buffer_printf(&line, ", and data starts on line %zu", layout->rows[0]->line);
    if (columns && columns->label != AC_NO_COLUMN && !options->has_labels_file) {
        ac_buffer_printf(&line, "; the label is ");
        ac_csv_append_column(&line, layout, columns->label);
    }
    if (columns && columns->key != AC_NO_COLUMN) {
        ac_buffer_printf(&line, "; the key is ");
        ac_csv_append_column(&line, layout, columns->key);
    }
    if (layout->titles)
        ac_buffer_printf(&line, "; left out as titles: %zu line%s", layout->titles,
                         layout->titles > 1 ? "s" : "");
    bool rows_are_features = options->samples == AC_SAMPLES_IN_COLUMNS;
    bool has_row_names = layout->row_names && !rows_are_features;
    if (has_row_names && !options->keeps_text)
        ac_buffer_printf(&line, "; row names: %zu unnamed column%s", layout->row_names,
                         layout->row_names > 1 ? "s" : "");
    ac_log(layout->titles || has_row_names ? AC_LOG_INFO : level, "%s", ac_buffer_text(&line));
    if (layout->names.count > layout->end_column)
        ac_info("left out (empty): '%s'%s", ac_csv_name(layout, layout->end_column),
                layout->names.count > layout->end_column + 1 ? " and the columns after it" : "");
    if (!columns)
        return;
    if (rows_are_features) {
        say_samples_in_columns(layout, columns, options, level);
        return;
    }
    if (columns->label != AC_NO_COLUMN)
        say_label(layout, columns, options);
    say_features(layout, columns, level);
    if (!options->keeps_text)
        say_left_out(layout, columns, level);
}
