#include "csv/line_fit.h"

#include "base/text.h"
#include "csv/date_text.h"
#include "csv/number_text.h"
#include "record/label.h"

#include <ctype.h>
#include <string.h>

/* This many full lines of text at the top are ignored, as they may be a title, names and units. */
enum { HEADING_LINES = 3 };

bool ac_cell_is_quantity(const char *cell) {
    ac_moment moment;
    return ac_cell_is_numeric(cell) || (ac_cell_moment(cell, &moment) && !moment.is_unpadded);
}

bool ac_is_quantity_in(const ac_csv_layout *layout, size_t column, const char *cell) {
    return ac_cell_is_quantity(cell) || (column < layout->width && layout->is_formatted[column] &&
                                         ac_syntax_is_formatted(&layout->syntax, cell));
}

bool ac_cell_is_text(const char *cell) {
    return !ac_is_missing(cell) && !ac_cell_is_quantity(cell);
}

bool ac_names_a_total(const char *name) {
    /* Every row comes here, and an identifier such as s12 need not be compared. */
    return isalpha((unsigned char)name[0]) && isalpha((unsigned char)name[1]) &&
           ac_find_word_in_any_case(AC_WORDS("total", "totals", "total:", "grand total", "sum"),
                                    name) >= 0;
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
        if (column >= layout->width || !layout->holds_quantities[column] ||
            ac_syntax_is_missing(&layout->syntax, cell))
            continue;
        if (ac_is_quantity_in(layout, column, cell))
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

/* Marks the lines from which the table is profiled. The first of these sets that is not empty is
 * used: lines with a quantity and no #, lines with a quantity, and all lines but remarks. */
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

/* Ties go to the greater width. */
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

typedef struct {
    size_t plain, formatted, texts;
} column_tally;

static void count_cell(column_tally *tally, const ac_cell_syntax *syntax, const char *cell) {
    if (ac_syntax_is_missing(syntax, cell))
        return;
    if (ac_cell_is_quantity(cell))
        tally->plain++;
    else if (ac_syntax_is_formatted(syntax, cell))
        tally->formatted++;
    else
        tally->texts++;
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
    layout->is_formatted = AC_NEW(&layout->arena, bool, layout->width);
    column_tally *tallies = AC_NEW(&scratch, column_tally, layout->width);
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
            count_cell(&tallies[column], &layout->syntax, ac_csv_cell(line, column));
    }
    for (size_t column = 0; column < layout->width; column++) {
        column_tally tally = tallies[column];
        /* A single amount above plain numbers is more likely their heading. */
        layout->is_formatted[column] = tally.formatted > 1 || tally.formatted > tally.plain;
        layout->holds_quantities[column] = layout->is_formatted[column]
                                               ? tally.plain + tally.formatted > tally.texts
                                               : tally.plain > tally.formatted + tally.texts;
    }
    return true;
}

size_t ac_csv_distinct_cells(const ac_csv_layout *layout, size_t column) {
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < layout->count; i++)
        if (!ac_syntax_is_missing(&layout->syntax, ac_csv_cell(layout->rows[i], column)))
            json_object_set_new(seen, ac_csv_cell(layout->rows[i], column), json_null());
    return json_object_size(seen);
}
