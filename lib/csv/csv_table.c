#include "csv/csv_table.h"

#include "base/log.h"
#include "csv/line_fit.h"

#include <stdlib.h>

/* Guessing the types of columns takes more rows than finding the layout. */
enum { LAYOUT_ROWS = 200, TYPING_ROWS = 10000, SURVEY_BYTES = 1 << 22, MAX_SURVEY_LINES = 100000 };

static bool survey(ac_csv_table *table, size_t wanted, ac_error *error) {
    size_t bytes = 0;
    size_t rows = 0;
    while (rows < wanted && table->surveyed_count < MAX_SURVEY_LINES &&
           (bytes < SURVEY_BYTES || table->surveyed_count < 8)) {
        if (!AC_GROW(table->surveyed, table->capacity, table->surveyed_count + 1, error))
            return false;
        ac_csv_row *row = &table->surveyed[table->surveyed_count++];
        *row = (ac_csv_row){0};
        if (!ac_delimited_row(&table->lines, row, error))
            return false;
        table->is_whole = row->width == 0;
        if (table->is_whole)
            break;
        bytes += row->text.size;
        rows += !row->has_hash && row->cells.count > 0;
    }
    return true;
}

bool ac_csv_table_open(ac_csv_table *table, ac_input *input, const char *separators,
                       const ac_read_options *options, ac_error *error) {
    if (!separators)
        separators = options->decimal == AC_DECIMAL_COMMA ? "\t;| " : "\t;|, ";
    if (!ac_delimited_start(&table->lines, input, separators, error))
        return false;
    table->lines.is_prose = options->is_prose;
    /* In a plain list of labels, any text may be a class. */
    ac_read_options settled = *options;
    if (options->lists_labels && !table->lines.separator)
        settled.header = AC_NO;
    if (!survey(table, options->encodes ? TYPING_ROWS : LAYOUT_ROWS, error) ||
        !ac_csv_find_layout(&table->layout, table->surveyed,
                            table->surveyed_count - table->is_whole, table->lines.separator,
                            &settled, error))
        return false;
    const ac_csv_row *header = table->layout.header;
    table->next = table->layout.first_line;
    /* Step back over empty and commented-out rows before the first row of data, so that they are
     * counted too. */
    while (header &&
           ac_csv_line_role(&table->layout, &table->surveyed[table->next - 1]) == AC_EMPTY_LINE)
        table->next--;
    while (table->next > 0 && &table->surveyed[table->next - 1] != header &&
           ac_csv_line_role(&table->layout, &table->surveyed[table->next - 1]) == AC_DISABLED_LINE)
        table->next--;
    return true;
}

static bool check_width(const ac_csv_layout *layout, const ac_csv_row *row, ac_error *error) {
    bool is_short = row->width < layout->end_column;
    size_t cells = is_short ? row->width : row->cells.count;
    return (!is_short && cells <= layout->end_column) ||
           ac_fail(error, AC_BAD_DATA,
                   "line %zu, column %zu: %s: the row has %zu cells, and the table %zu columns",
                   row->line, ac_min(cells, layout->end_column) + 1,
                   is_short ? "a missing cell" : "an extra cell", cells, layout->end_column);
}

static void say_skipped(ac_csv_table *table) {
    if (table->skipped_empty)
        ac_info("rows in which every cell is empty are left out: %zu", table->skipped_empty);
    if (table->pending_empty)
        ac_info("rows at the end in which every cell is empty are left out: %zu",
                table->pending_empty);
    if (table->total_line && table->layout.end_column > 1)
        ac_warn("the last row, on line %zu, is called a total, but is read like the others; delete "
                "it if it sums them",
                table->total_line);
    table->total_line = 0;
    table->pending_empty = 0;
    if (table->disabled_lines)
        ac_warn("line %zu looks like a row, but it starts with # in a column of numbers, so it is "
                "left out as a comment; such lines in all: %zu",
                table->first_disabled, table->disabled_lines);
    table->skipped_empty = 0;
    table->disabled_lines = 0;
}

bool ac_csv_table_next(ac_csv_table *table, const ac_csv_row **row, ac_error *error) {
    static const ac_csv_row empty_row = {0};
    for (;;) {
        if (table->waiting && table->pending_empty > 0) {
            table->pending_empty--;
            *row = &empty_row;
            return true;
        }
        if (table->waiting) {
            *row = table->waiting;
            table->waiting = NULL;
            return true;
        }
        const ac_csv_row *line = &table->current;
        if (table->next < table->surveyed_count)
            line = &table->surveyed[table->next++];
        else if (!ac_delimited_row(&table->lines, &table->current, error))
            return false;
        *row = line->width ? line : NULL;
        if (!*row) {
            say_skipped(table);
            return true;
        }
        ac_line_role role = ac_csv_line_role(&table->layout, line);
        bool is_empty_row = role == AC_EMPTY_LINE && line->width >= table->layout.end_column;
        if (role == AC_DATA_LINE || (is_empty_row && table->empty_rows == AC_KEEP_EMPTY_ROWS)) {
            table->skipped_empty = table->empty_lines;
            table->waiting = line;
            table->total_line = ac_names_a_total(ac_csv_cell(line, 0)) ? line->line : 0;
            if (!check_width(&table->layout, line, error))
                return false;
        } else if (is_empty_row && table->empty_rows == AC_KEEP_INNER_EMPTY_ROWS) {
            table->pending_empty++;
        } else {
            table->empty_lines += role == AC_EMPTY_LINE;
        }
        if (role == AC_DISABLED_LINE && table->disabled_lines++ == 0)
            table->first_disabled = line->line;
    }
}

void ac_csv_table_free(ac_csv_table *table) {
    ac_delimited_free(&table->lines);
    ac_csv_layout_free(&table->layout);
    ac_csv_row_free(&table->current);
    for (size_t i = 0; i < table->surveyed_count; i++)
        ac_csv_row_free(&table->surveyed[i]);
    free(table->surveyed);
}
