#include "csv/line_fit.h"

#include "csv/date_text.h"
#include "csv/number_text.h"
#include "record/label.h"

#include <string.h>

/* Titles, names and units: so many full lines of text at the top may not be data. */
enum { HEADING_LINES = 3 };

bool ac_cell_is_quantity(const char *cell) {
    return ac_cell_is_numeric(cell) || ac_cell_moment(cell, &(ac_moment){0});
}

bool ac_cell_is_text(const char *cell) {
    return !ac_is_missing(cell) && !ac_cell_is_quantity(cell);
}

bool ac_is_remark(const ac_csv_row *line) {
    const char *first = ac_csv_cell(line, 0);
    return line->has_hash && strchr(" \t", first[strspn(first, "#")]);
}

ac_line_fit ac_fit_line(const ac_csv_layout *layout, const ac_csv_row *line) {
    ac_line_fit fit = {0};
    for (size_t column = 0; column < line->cells.count; column++) {
        const char *cell = ac_csv_cell(line, column);
        fit.filled += *cell != '\0';
        if (column >= layout->width || !layout->holds_quantities[column] || ac_is_missing(cell))
            continue;
        if (ac_cell_is_quantity(cell))
            fit.quantities++;
        else
            fit.clashes++;
    }
    return fit;
}

static bool has_quantity(const ac_csv_row *line) {
    for (size_t column = 0; column < line->cells.count; column++)
        if (ac_cell_is_quantity(ac_csv_cell(line, column)))
            return true;
    return false;
}

/* Marks the lines that show best what the data is like: those with a quantity and no #, else those
 * with a quantity, else all that are not remarks. */
static void choose_evidence(const ac_csv_row *lines, size_t count, bool *is_evidence) {
    for (int round = 0, found = 0; round < 3 && found == 0; round++) {
        for (size_t i = 0; i < count; i++) {
            const ac_csv_row *line = &lines[i];
            is_evidence[i] = line->cells.count > 0 && !ac_is_remark(line) &&
                             (round > 0 || !line->has_hash) && (round > 1 || has_quantity(line));
            found += is_evidence[i];
        }
    }
}

/* Of equally common widths, the greatest. */
static size_t commonest_width(const ac_csv_row *lines, size_t count, const bool *is_evidence) {
    size_t width = 0;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t k = i; is_evidence[i] && lines[i].width != width && k < count; k++)
            same += is_evidence[k] && lines[k].width == lines[i].width;
        if (same > most || (same > 0 && same == most && lines[i].width > width)) {
            most = same;
            width = lines[i].width;
        }
    }
    return width;
}

bool ac_profile_body(ac_csv_layout *layout, const ac_csv_row *lines, size_t count,
                     ac_error *error) {
    AC_SCRATCH scratch = {0};
    bool *is_evidence = AC_NEW(&scratch, bool, count);
    if (!ac_arena_check(&scratch, error))
        return false;
    choose_evidence(lines, count, is_evidence);
    layout->width = commonest_width(lines, count, is_evidence);
    layout->holds_quantities = AC_NEW(&layout->arena, bool, layout->width);
    long *leads = AC_NEW(&scratch, long, layout->width); /* quantities less texts */
    if (!ac_arena_check(&scratch, error) || !ac_arena_check(&layout->arena, error))
        return false;
    for (size_t i = 0, text_lines = 0; i < count; i++) {
        const ac_csv_row *line = &lines[i];
        bool is_full = !line->has_hash && 2 * line->cells.count > layout->width;
        if (line->width != layout->width ||
            (!is_evidence[i] && (!is_full || text_lines++ < HEADING_LINES)))
            continue;
        layout->end_column = ac_max(layout->end_column, line->cells.count);
        for (size_t column = 0; column < line->cells.count; column++)
            if (!ac_is_missing(ac_csv_cell(line, column)))
                leads[column] += ac_cell_is_quantity(ac_csv_cell(line, column)) ? 1 : -1;
    }
    for (size_t column = 0; column < layout->width; column++)
        layout->holds_quantities[column] = leads[column] > 0;
    return true;
}

size_t ac_csv_distinct_cells(const ac_csv_layout *layout, size_t column) {
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < layout->count; i++)
        if (!ac_is_missing(ac_csv_cell(layout->rows[i], column)))
            json_object_set_new(seen, ac_csv_cell(layout->rows[i], column), json_null());
    return json_object_size(seen);
}
