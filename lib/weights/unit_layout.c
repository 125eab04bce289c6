#include "weights/unit_layout.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const form_names[] = {"rows", "columns", "transposed_conv", NULL};

bool ac_parse_unit_layout(const char *text, ac_unit_layout *layout, ac_error *error) {
    double blocks = 1;
    int form = AC_UNITS_ARE_ROWS;
    if (!ac_parse_number(text, &blocks)) {
        char name[32];
        size_t length = strcspn(text, "/");
        snprintf(name, sizeof name, "%.*s", (int)ac_min(length, sizeof name - 1), text);
        form = ac_find_word(form_names, name);
        if (text[length] && !ac_parse_number(text + length + 1, &blocks))
            blocks = 0;
    }
    if (form < 0 || blocks < 1 || blocks > INT32_MAX || blocks != floor(blocks))
        return ac_fail(error, AC_BAD_USAGE,
                       "a layout is rows, columns or transposed_conv, with /N after it for N equal "
                       "blocks, not '%s'",
                       text);
    *layout = (ac_unit_layout){(ac_unit_form)form, (size_t)blocks, NULL};
    return true;
}

const char *ac_unit_layout_name(ac_unit_layout layout, ac_arena *arena) {
    if (layout.blocks == 1)
        return form_names[layout.form];
    return ac_arena_printf(arena, "%s/%zu", form_names[layout.form], layout.blocks);
}

bool ac_check_unit_layout(ac_unit_layout layout, const ac_tensor *tensor, ac_error *error) {
    bool divides_columns = layout.form == AC_UNITS_ARE_COLUMNS;
    size_t length = divides_columns ? ac_array_cols(&tensor->array) : ac_array_rows(&tensor->array);
    return length % layout.blocks == 0 ||
           ac_fail(error, AC_BAD_USAGE, "the %zu %s of '%s' do not make %zu equal blocks", length,
                   divides_columns ? "columns" : "rows", tensor->name, layout.blocks);
}

ac_block_place ac_place_block(ac_unit_layout layout, const ac_array *array, size_t block) {
    size_t rows = ac_array_rows(array);
    size_t cols = ac_array_cols(array);
    if (layout.form == AC_UNITS_ARE_COLUMNS) {
        size_t units = cols / layout.blocks;
        return (ac_block_place){.first = block * units,
                                .units = units,
                                .unit_stride = 1,
                                .runs = rows,
                                .run_stride = cols,
                                .run_length = 1};
    }
    size_t block_rows = rows / layout.blocks;
    size_t first = block * block_rows * cols;
    if (layout.form == AC_UNITS_ARE_ROWS)
        return (ac_block_place){.first = first,
                                .units = block_rows,
                                .unit_stride = cols,
                                .runs = 1,
                                .run_length = cols};
    size_t kernel = cols / array->shape[1];
    return (ac_block_place){.first = first,
                            .units = array->shape[1],
                            .unit_stride = kernel,
                            .runs = block_rows,
                            .run_stride = cols,
                            .run_length = kernel};
}
