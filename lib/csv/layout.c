#include "csv/layout.h"

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "csv/decimal_mark.h"
#include "csv/header_rows.h"
#include "csv/line_fit.h"
#include "csv/numeric_header.h"
#include "record/label.h"

#include <stdlib.h>
#include <string.h>

/* The header is searched for in this many lines, not counting comments at the top. */
enum { TOP_LINES = 1000 };

typedef struct {
    ac_csv_layout *layout;
    const ac_csv_row *lines;
    size_t count;
    char separator;
    const ac_read_options *options;
    size_t top_end;
    size_t quantity_columns;
} survey;

/* Whether a line that starts with "# " is a row of data: it is below the header or the first row,
 * and fills several cells. */
static bool is_among_rows(const ac_csv_layout *layout, const ac_csv_row *line, ac_line_fit fit) {
    const ac_csv_row *top = layout->count ? layout->rows[0] : NULL;
    if (layout->header)
        top = layout->header;
    return top && line->line > top->line && fit.filled > 1 && !layout->syntax.is_of_0_2 &&
           strspn(ac_csv_cell(line, 0), "#") < strlen(ac_csv_cell(line, 0));
}

ac_line_role ac_csv_line_role(const ac_csv_layout *layout, const ac_csv_row *line) {
    if (!line->has_hash)
        return line->cells.count ? AC_DATA_LINE : AC_EMPTY_LINE;
    if (line->width < layout->end_column || line->cells.count > layout->end_column)
        return AC_COMMENT_LINE;
    ac_line_fit fit = ac_fit_line(layout, line);
    if (!*ac_csv_cell(line, 0)) /* the # comes after a tab */
        return fit.clashes == 0 ? AC_DATA_LINE : AC_COMMENT_LINE;
    if (layout->holds_quantities[0])
        return fit.clashes == 1 && fit.quantities > 0 ? AC_DISABLED_LINE : AC_COMMENT_LINE;
    bool is_data = ac_is_remark(line) ? fit.clashes == 0 &&
                                            (fit.quantities > 0 || is_among_rows(layout, line, fit))
                                      : fit.clashes == 0 || fit.quantities > 0;
    return is_data ? AC_DATA_LINE : AC_COMMENT_LINE;
}

static bool may_be_data(const survey *state, size_t index) {
    return ac_csv_line_role(state->layout, &state->lines[index]) == AC_DATA_LINE;
}

/* Whether one of the line's text cells recurs in its column further down. Classes and categories
 * do, and headings do not. */
static bool shares_text(const survey *state, size_t index) {
    const ac_csv_layout *layout = state->layout;
    const ac_csv_row *line = &state->lines[index];
    for (size_t column = 0; column < layout->end_column; column++) {
        const char *cell = ac_csv_cell(line, column);
        if (layout->holds_quantities[column] || ac_syntax_is_missing(&layout->syntax, cell))
            continue;
        for (size_t i = index + 1; i < state->count; i++)
            if (strcmp(cell, ac_csv_cell(&state->lines[i], column)) == 0 &&
                ac_fit_line(layout, &state->lines[i]).clashes == 0)
                return true;
    }
    return false;
}

/* Whether a line is a title, a note, column names or units. A row of numbers with one bad cell is
 * not, since taking it for a heading would lose a sample. */
static bool is_heading(const survey *state, size_t index) {
    const ac_csv_layout *layout = state->layout;
    const ac_csv_row *line = &state->lines[index];
    ac_line_fit fit = ac_fit_line(layout, line);
    bool is_short = line->cells.count < layout->end_column;
    if (fit.quantities > 0)
        return is_short && fit.clashes > 0 && 2 * fit.quantities < state->quantity_columns;
    if (line->width < layout->end_column)
        return true;
    if (fit.clashes > 0 && !layout->header)
        return true;
    bool is_padded_title = is_short && fit.filled == 1 && ac_cell_is_text(ac_csv_cell(line, 0));
    return (fit.clashes > 0 || is_padded_title || state->quantity_columns == 0) &&
           !shares_text(state, index);
}

static bool has_cell(const ac_csv_row *line, const char *text) {
    for (size_t column = 0; text && column < line->cells.count; column++)
        if (strcasecmp(ac_csv_cell(line, column), text) == 0)
            return true;
    return false;
}

/* Whether the line contains the label or key column that the settings name, or the first names of
 * the earlier data. */
static bool has_wanted_name(const survey *state, const ac_csv_row *line) {
    enum { NAMES_TRIED = 20 };
    const ac_read_options *options = state->options;
    const char *keys[] = {options->label_column, options->key_column};
    for (size_t i = 0; i < AC_COUNT(keys); i++)
        if (keys[i] && strcmp(keys[i], "none") != 0 && ac_cell_is_text(keys[i]) &&
            has_cell(line, keys[i]))
            return true;
    const ac_column_info *earlier = ac_reference_columns(options);
    size_t count = earlier ? ac_min(earlier->names.count, NAMES_TRIED) : 0;
    for (size_t i = 0; i < count; i++)
        if (!has_cell(line, ac_value_name(earlier, i)))
            return false;
    /* A row of small whole numbers may hold the names 0, 1 and 2 by chance. */
    return count > 2 && !has_cell(line, "1");
}

/* Whether a cell is label, class or the like. "y" does not count, since it may mean yes. */
static bool has_label_heading(const ac_csv_row *line) {
    for (size_t column = 0; column < line->cells.count; column++)
        if (ac_is_label_heading(ac_csv_cell(line, column)) && strlen(ac_csv_cell(line, column)) > 1)
            return true;
    return false;
}

/* Returns the index of the header line, or SIZE_MAX. Among the headings above the first certain row
 * of data, the one with the most cells wins, a known name counts for two cells, and ties go to the
 * first. */
static size_t find_header_line(const survey *state) {
    const ac_csv_layout *layout = state->layout;
    size_t best = SIZE_MAX;
    size_t best_score = 0;
    for (size_t i = 0; i < state->top_end; i++) {
        const ac_csv_row *line = &state->lines[i];
        if (!may_be_data(state, i))
            continue;
        ac_line_fit fit = ac_fit_line(layout, line);
        bool is_full = line->width >= layout->end_column && 2 * fit.filled > layout->end_column;
        bool is_wanted = has_wanted_name(state, line);
        bool is_name_line = is_heading(state, i) || (is_wanted && fit.quantities == 0);
        bool is_known = is_wanted || has_label_heading(line);
        size_t score = ac_min(line->cells.count, layout->end_column) + (is_known ? 2 : 0);
        bool is_title = fit.filled == 1 && line->cells.count == 1 &&
                        ac_min(line->width, layout->end_column) > 1;
        if (is_name_line && !is_title && fit.quantities == 0 &&
            line->width + 1 >= layout->end_column && 2 * fit.filled >= layout->end_column - 1 &&
            score > best_score) {
            best = i;
            best_score = score;
        }
        if (state->quantity_columns
                ? !is_name_line && fit.quantities > 0 && line->width >= layout->end_column
                : is_full)
            break;
    }
    return best;
}

/* Collects the rows of data from the line `first` on, skipping headings at the top. In a table of
 * text alone, only a short line can be recognized as a heading. */
static void collect_rows(survey *state, size_t first) {
    ac_csv_layout *layout = state->layout;
    bool skips_headings = state->options->header != AC_NO;
    layout->count = 0;
    for (size_t i = first; i < state->count; i++) {
        const ac_csv_row *line = &state->lines[i];
        if (!may_be_data(state, i))
            continue;
        if (layout->count == 0 && skips_headings && i < state->top_end &&
            (state->quantity_columns || !layout->header) && is_heading(state, i)) {
            if (layout->header)
                ac_warn("line %zu, below the header, is taken for units or a note and left out; "
                        "input.header_rows can make it part of the names",
                        line->line);
            else
                layout->titles++;
            continue;
        }
        if (layout->count == 0)
            layout->first_line = i;
        layout->rows[layout->count++] = line;
    }
}

/* Whether the first column can be R's row names, which have no cell in the header: they all differ,
 * and are quoted, or text, or count from 1. */
static bool has_row_names(const ac_csv_layout *layout) {
    bool is_quoted = layout->rows[0]->text.data[0] == '"';
    for (size_t i = 0; !is_quoted && layout->holds_quantities[0] && i < layout->count; i++)
        if (layout->count < 5 || strtod(ac_csv_cell(layout->rows[i], 0), NULL) != (double)(i + 1))
            return false;
    return (is_quoted || layout->end_column > 2) &&
           ac_csv_distinct_cells(layout, 0) == layout->count;
}

/* numpy.savetxt writes its header as a comment: the last one above the data, if it has a name for
 * each column. */
static const ac_csv_row *find_comment_header(const survey *state) {
    const ac_csv_layout *layout = state->layout;
    const ac_csv_row *line = layout->first_line ? &state->lines[layout->first_line - 1] : NULL;
    if (!line || !line->has_hash)
        return NULL;
    size_t skipped = state->separator == ' ' && ac_is_remark(line);
    for (size_t column = skipped; column < line->cells.count && !has_label_heading(line); column++)
        if (!ac_cell_is_text(ac_csv_cell(line, column)) ||
            ac_has_suffix(ac_csv_cell(line, column), ":"))
            return NULL;
    bool is_prose = layout->end_column == 1 && !state->quantity_columns;
    return line->cells.count == layout->end_column + skipped && !is_prose ? line : NULL;
}

static bool set_names(survey *state, ac_error *error) {
    ac_csv_layout *layout = state->layout;
    const ac_csv_row *header = layout->header;
    size_t first = header->has_hash && state->separator == ' ' && ac_is_remark(header);
    bool is_short = header->width - first < layout->end_column;
    bool is_long = state->separator == ' ' && header->width - first > layout->end_column;
    if (is_long || (is_short && !has_row_names(layout))) {
        if (header->cells.count == 1 && state->separator == ',')
            ac_warn("line %zu has one cell above two columns, and is read as a title; if the "
                    "commas are decimal marks, set input.decimal=comma",
                    header->line);
        else if (header->cells.count > 1)
            ac_warn("line %zu has %zu cells above %zu columns, so it is read as a title and not as "
                    "their names",
                    header->line, header->cells.count, layout->end_column);
        layout->header = NULL;
        layout->titles++;
        return true;
    }
    if (is_short && !ac_strings_add(&layout->names, "", error))
        return false;
    for (size_t column = first; column < header->cells.count; column++) {
        const char *name = ac_csv_cell(header, column);
        if (column == 0 && header->has_hash)
            name += strspn(name, "# ");
        if (!ac_strings_add(&layout->names, name, error))
            return false;
    }
    return true;
}

/* Whether the first row is a header although it holds numbers. */
static bool starts_with_names(const survey *state) {
    const ac_csv_layout *layout = state->layout;
    const ac_csv_row *row = layout->rows[0];
    if (state->options->header == AC_YES || has_wanted_name(state, row))
        return true;
    if (has_label_heading(row) && layout->count > 2 && !shares_text(state, layout->first_line))
        return ac_fit_line(layout, row).clashes > 0 ||
               ac_say_header_doubt(row, "has a usual name of the label", true);
    return ac_first_row_is_header(layout);
}

static bool take_given_header(survey *state, ac_error *error) {
    ac_csv_layout *layout = state->layout;
    size_t end;
    if (!ac_take_header_rows(layout, state->lines, state->count, state->options->header_rows, &end,
                             error))
        return false;
    collect_rows(state, end);
    if (layout->count == 0)
        return true;
    return layout->header_count > 1 ? ac_join_header_rows(layout, error) : set_names(state, error);
}

static bool find_header(survey *state, ac_error *error) {
    ac_csv_layout *layout = state->layout;
    ac_tristate has_header = state->options->header;
    if (state->options->header_rows > 0)
        return has_header == AC_NO ? ac_fail(error, AC_BAD_USAGE,
                                             "input.header is false, but input.header_rows is %zu",
                                             state->options->header_rows)
                                   : take_given_header(state, error);
    size_t index = has_header == AC_NO ? SIZE_MAX : find_header_line(state);
    for (size_t i = 0; index != SIZE_MAX && i < index; i++)
        layout->titles += may_be_data(state, i);
    layout->header = index == SIZE_MAX ? NULL : &state->lines[index];
    if (layout->header && has_header == AC_AUTO && !has_wanted_name(state, layout->header) &&
        shares_text(state, index))
        ac_say_header_doubt(layout->header, "has text that comes again below it", true);
    collect_rows(state, layout->header ? index + 1 : 0);
    if (layout->count == 0 || has_header == AC_NO)
        return true;
    if (layout->header && !set_names(state, error))
        return false;
    if (layout->header)
        return true;
    layout->header = find_comment_header(state);
    if (!layout->header && starts_with_names(state)) {
        layout->header = layout->rows[0];
        collect_rows(state, layout->first_line + 1);
    }
    return !layout->header || layout->count == 0 || set_names(state, error);
}

static bool is_empty_column(const ac_csv_layout *layout, size_t column) {
    for (size_t i = 0; i < layout->count; i++)
        if (*ac_csv_cell(layout->rows[i], column))
            return false;
    return !*ac_csv_name(layout, column);
}

/* pandas and R write row names under empty headings, which pandas reads back as "Unnamed: 0". */
static bool holds_row_names(const ac_csv_layout *layout, size_t column) {
    const char *name = ac_csv_name(layout, column);
    bool is_measured = layout->row_names > 0 && layout->holds_quantities[column] &&
                       strpbrk(ac_csv_cell(layout->rows[0], column), ".,");
    return layout->header && (!*name || strcmp(name, "Unnamed: 0") == 0) && !is_measured;
}

static void find_columns(ac_csv_layout *layout, const ac_read_options *options) {
    for (size_t i = 0; i < layout->count; i++)
        if (layout->rows[i]->width == layout->width)
            layout->end_column = ac_max(layout->end_column, layout->rows[i]->cells.count);
    /* If cells may be missing, keep named columns that are empty in the first rows. */
    bool allows_gaps = options->missing == AC_MISSING_MASK || options->missing == AC_MISSING_FILL;
    if ((allows_gaps || options->encodes || options->keeps_text) &&
        layout->names.count <= layout->width)
        layout->end_column = ac_max(layout->end_column, layout->names.count);
    bool may_have_margin = layout->header || !allows_gaps;
    while (may_have_margin && layout->first_column + 1 < layout->end_column &&
           is_empty_column(layout, layout->first_column))
        layout->first_column++;
    size_t most = ac_has_name_columns(options) ? options->name_columns : SIZE_MAX;
    while (layout->first_column + 1 < layout->end_column && layout->row_names < most &&
           holds_row_names(layout, layout->first_column)) {
        layout->first_column++;
        layout->row_names++;
    }
}

bool ac_csv_find_layout(ac_csv_layout *layout, const ac_csv_row *lines, size_t count,
                        char separator, const ac_read_options *options, ac_error *error) {
    survey state = {layout, lines, count, separator, .options = options};
    layout->decimal = options->decimal;
    layout->syntax = ac_cell_syntax_of(options);
    layout->rows = AC_NEW(&layout->arena, const ac_csv_row *, count);
    size_t opening = 0;
    while (opening + TOP_LINES < count && lines[opening].has_hash)
        opening++;
    state.top_end = ac_min(count, opening + TOP_LINES);
    if (!ac_profile_body(layout, lines + opening, state.top_end - opening, error))
        return false;
    for (size_t column = 0; column < layout->width; column++)
        state.quantity_columns += layout->holds_quantities[column];
    if (layout->width > 0 && !find_header(&state, error))
        return false;
    if (layout->count == 0)
        return ac_fail(error, AC_BAD_DATA,
                       "no samples: this is text without a row of data; if its first line is one, "
                       "set input.header=false");
    if (layout->header && options->header_rows == 0)
        ac_warn_of_second_header(layout);
    find_columns(layout, options);
    return options->decimal != AC_DECIMAL_AUTO || ac_find_decimal_mark(layout, separator, error);
}

void ac_csv_append_column(ac_buffer *out, const ac_csv_layout *layout, size_t column) {
    if (*ac_csv_name(layout, column))
        ac_buffer_printf(out, "'%s'", ac_csv_name(layout, column));
    else
        ac_buffer_printf(out, "column %zu", column + 1);
}

void ac_csv_layout_free(ac_csv_layout *layout) {
    ac_strings_free(&layout->names);
    ac_arena_free(&layout->arena);
}
