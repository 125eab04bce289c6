#include "csv/row_names.h"

#include "csv/number_text.h"

#include <string.h>

void ac_append_row_name(ac_buffer *out, const ac_csv_row *row, ac_name_columns columns) {
    size_t start = out->size;
    for (size_t column = columns.first; column < columns.end; column++) {
        const char *cell = ac_csv_cell(row, column);
        ac_buffer_append(out, " ", out->size > start && *cell);
        ac_buffer_append(out, cell, strlen(cell));
    }
}

size_t ac_distinct_row_names(const ac_csv_layout *layout, ac_name_columns columns) {
    json_auto_t *seen = json_object();
    AC_BUFFER name = {0};
    for (size_t i = 0; i < layout->count; i++) {
        ac_buffer_truncate(&name, 0);
        ac_append_row_name(&name, layout->rows[i], columns);
        json_object_set_new(seen, ac_buffer_text(&name), json_null());
    }
    return json_object_size(seen);
}

static bool continues_name(const ac_csv_layout *layout, ac_name_columns so_far) {
    size_t numbers = 0;
    size_t texts = 0;
    for (size_t i = 0; i < layout->count; i++) {
        const char *cell = ac_csv_cell(layout->rows[i], so_far.end);
        if (ac_cell_is_numeric(cell) || ac_syntax_amount(&layout->syntax, cell, &(ac_amount){0}) ||
            ac_cell_truth(cell, &(double){0}))
            numbers++;
        else
            texts += !ac_syntax_is_missing(&layout->syntax, cell);
    }
    return texts > numbers || (texts > 0 && so_far.end > so_far.first &&
                               ac_distinct_row_names(layout, so_far) < layout->count);
}

ac_name_columns ac_leading_text_columns(const ac_csv_layout *layout, size_t limit) {
    ac_name_columns columns = ac_unnamed_columns(layout);
    while (columns.end < limit && continues_name(layout, columns))
        columns.end++;
    return columns;
}
