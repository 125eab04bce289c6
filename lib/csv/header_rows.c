#include "csv/header_rows.h"

#include "base/log.h"
#include "csv/line_fit.h"

#include <string.h>

bool ac_take_header_rows(ac_csv_layout *layout, const ac_csv_row *lines, size_t count,
                         size_t wanted, size_t *end, ac_error *error) {
    layout->header_lines = AC_NEW(&layout->arena, const ac_csv_row *, wanted);
    if (!layout->header_lines)
        return ac_fail_memory(error);
    for (*end = 0; *end < count && layout->header_count < wanted; ++*end) {
        const ac_csv_row *line = &lines[*end];
        bool is_first = layout->header_count == 0;
        /* R leaves out the heading of its row names, so a header may be one cell short. */
        bool is_short =
            line->width + 1 < layout->end_column || (line->width == 1 && layout->end_column > 1);
        if (ac_is_remark(line) || (is_first && line->cells.count == 0))
            continue;
        if (is_first && is_short)
            layout->titles++;
        else
            layout->header_lines[layout->header_count++] = line;
    }
    layout->header = layout->header_lines[0];
    return true;
}

bool ac_join_header_rows(ac_csv_layout *layout, ac_error *error) {
    size_t width = 0;
    for (size_t i = 0; i < layout->header_count; i++)
        width = ac_max(width, layout->header_lines[i]->cells.count);
    for (size_t column = 0; column < width; column++) {
        AC_BUFFER name = {0};
        for (size_t i = 0; i < layout->header_count; i++) {
            const char *cell = ac_csv_cell(layout->header_lines[i], column);
            ac_buffer_printf(&name, "%s%s", name.size && *cell ? " " : "", cell);
        }
        if (!ac_buffer_check(&name, error) ||
            !ac_strings_add(&layout->names, ac_buffer_text(&name), error))
            return false;
    }
    return true;
}

static bool recurs_below(const ac_csv_layout *layout, size_t column) {
    const char *cell = ac_csv_cell(layout->rows[0], column);
    for (size_t i = 1; i < layout->count; i++)
        if (strcmp(cell, ac_csv_cell(layout->rows[i], column)) == 0)
            return true;
    return false;
}

void ac_warn_of_second_header(const ac_csv_layout *layout) {
    enum { ENOUGH_ROWS = 6 };
    const ac_csv_row *row = layout->rows[0];
    if (layout->count < ENOUGH_ROWS || ac_fit_line(layout, row).quantities > 0)
        return;
    bool has_categories = false;
    for (size_t column = 0; column < row->cells.count; column++) {
        if (ac_syntax_is_missing(&layout->syntax, ac_csv_cell(row, column)))
            continue;
        if (recurs_below(layout, column))
            return;
        has_categories |= 3 * (ac_csv_distinct_cells(layout, column) - 1) <= layout->count;
    }
    if (has_categories)
        ac_warn("line %zu has only text that no other line has, but is read as a sample; if it is "
                "part of the header, set input.header_rows=2",
                row->line);
}
