#include "csv/numeric_header.h"

#include "base/log.h"
#include "csv/line_fit.h"
#include "csv/number_text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Fewer rows than this say nothing about what is usual in a column. */
enum { ENOUGH_ROWS = 6 };

/* How many cells count 0, 1, 2..., as pandas names the columns of a bare array; 0 if any other
 * number is in the row. */
static size_t counting_cells(const ac_csv_row *row) {
    size_t next = 0;
    for (size_t i = 0; i < row->cells.count; i++) {
        char expected[24];
        snprintf(expected, sizeof expected, "%zu", next);
        if (strcmp(ac_csv_cell(row, i), expected) == 0)
            next++;
        else if (ac_cell_is_numeric(ac_csv_cell(row, i)))
            return 0;
    }
    return next;
}

static bool has_fractions(const ac_csv_row *row) {
    for (size_t i = 0; i < row->cells.count; i++)
        if (strpbrk(ac_csv_cell(row, i), ".,") && ac_cell_is_numeric(ac_csv_cell(row, i)))
            return true;
    return false;
}

/* pandas and R leave the corner above the row names empty. */
static bool has_empty_corner(const ac_csv_layout *layout) {
    const ac_csv_row *row = layout->rows[0];
    size_t corner = 0;
    while (!*ac_csv_cell(row, corner))
        corner++;
    if (corner == 0 || corner > 2 || ac_fit_line(layout, row).filled + corner < layout->end_column)
        return false;
    const char *below = ac_csv_cell(layout->rows[1], corner - 1);
    bool are_names =
        !strpbrk(below, ".,") && ac_csv_distinct_cells(layout, corner - 1) + 1 == layout->count;
    return *below && (counting_cells(row) > 1 || are_names);
}

/* Whether only the first row is quoted. R quotes names, but not numbers. */
static bool is_quoted_alone(const ac_csv_layout *layout) {
    return layout->holds_quantities[0] && layout->rows[0]->text.data[0] == '"' &&
           layout->rows[1]->text.data[0] != '"' && !strpbrk(ac_csv_cell(layout->rows[0], 0), ",; ");
}

/* Whether the first row has a text that occurs nowhere else in a column whose other cells repeat.
 */
static bool has_lone_text(const ac_csv_layout *layout) {
    for (size_t column = 0; column < layout->end_column; column++) {
        const char *cell = ac_csv_cell(layout->rows[0], column);
        bool is_lone = !ac_syntax_is_missing(&layout->syntax, cell) &&
                       !ac_is_quantity_in(layout, column, cell);
        for (size_t i = 1; is_lone && i < layout->count; i++)
            is_lone = strcmp(cell, ac_csv_cell(layout->rows[i], column)) != 0;
        if (is_lone && (layout->holds_quantities[column] ||
                        3 * (ac_csv_distinct_cells(layout, column) - 1) <= layout->count))
            return true;
    }
    return false;
}

/* Whether a number is unlike those below it: far outside their range, or whole among fractions. */
static bool stands_out(const ac_csv_layout *layout, size_t column, double first) {
    double low = INFINITY;
    double high = -INFINITY;
    size_t fractions = 0;
    for (size_t i = 1; i < layout->count; i++) {
        double value;
        if (!ac_cell_number(ac_csv_cell(layout->rows[i], column), layout->decimal, &value))
            continue;
        low = fmin(low, value);
        high = fmax(high, value);
        fractions += value != floor(value);
    }
    return first > 2 * high - low || first < 2 * low - high ||
           (first == floor(first) && 4 * fractions > 3 * layout->count);
}

/* Whether the first row looks like an axis: its numbers are monotonic, and either all stand out
 * from their columns, or are evenly spaced with at least one that does. */
static bool is_axis(const ac_csv_layout *layout) {
    size_t numbers = 0;
    size_t unusual = 0;
    bool is_even = true;
    double before = 0;
    double first_step = 0;
    for (size_t column = 0; column < layout->end_column; column++) {
        double value;
        if (!ac_cell_number(ac_csv_cell(layout->rows[0], column), layout->decimal, &value))
            continue;
        double step = value - before;
        if (numbers == 1)
            first_step = step;
        if (numbers > 0 && step * first_step <= 0)
            return false;
        is_even &= numbers == 0 || fabs(step - first_step) < 1e-6 * fabs(step);
        unusual += stands_out(layout, column, value);
        before = value;
        numbers++;
    }
    return (numbers >= 2 && unusual == numbers) || (numbers >= 3 && is_even && unusual > 0);
}

bool ac_say_header_doubt(const ac_csv_row *row, const char *sign, bool is_header) {
    ac_warn("line %zu %s and is read as %s; if that is wrong, set input.header=%s", row->line, sign,
            is_header ? "column names" : "data", is_header ? "false" : "true");
    return is_header;
}

bool ac_first_row_is_header(const ac_csv_layout *layout) {
    if (layout->count < 2)
        return false;
    const ac_csv_row *row = layout->rows[0];
    size_t counted = counting_cells(row);
    if (has_empty_corner(layout))
        return counted > 0 || !layout->holds_quantities[0] || has_lone_text(layout) ||
               ac_say_header_doubt(row, "starts with an empty cell", true);
    if (is_quoted_alone(layout))
        return ac_say_header_doubt(row, "has numbers in quotes", true);
    if (counted >= 3)
        return ac_say_header_doubt(row, "counts 0, 1, 2...",
                                   counted > 8 || has_fractions(layout->rows[1]));
    if (layout->count < ENOUGH_ROWS)
        return false;
    bool is_lone = has_lone_text(layout);
    bool has_axis = is_axis(layout);
    if (has_axis)
        return ac_say_header_doubt(row, "has numbers that are unlike those below them", is_lone);
    if (is_lone && ac_fit_line(layout, row).clashes == 0)
        ac_say_header_doubt(row, "has text that no other line has", false);
    return false;
}
