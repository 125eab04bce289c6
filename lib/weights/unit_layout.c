#include "weights/unit_layout.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const form_names[] = {"rows",         "columns",         "transposed_conv",
                                         "stacked_rows", "stacked_columns", NULL};

static bool is_stack(ac_unit_form form) {
    return form == AC_UNITS_ARE_STACKED_ROWS || form == AC_UNITS_ARE_STACKED_COLUMNS;
}

static bool parse_count(const char *text, size_t length, size_t *count) {
    char digits[64];
    double value;
    snprintf(digits, sizeof digits, "%.*s", (int)ac_min(length, sizeof digits - 1), text);
    if (length >= sizeof digits || !ac_parse_number(digits, &value) || value < 1 ||
        value > INT32_MAX || value != floor(value))
        return false;
    *count = (size_t)value;
    return true;
}

/* Reads "3", a number of equal blocks, or "8+2+2", the size of each block. */
static bool parse_blocks(const char *text, ac_unit_layout *layout) {
    if (parse_count(text, strlen(text), &layout->blocks))
        return true;
    for (layout->blocks = 0; layout->blocks < AC_MAX_UNEQUAL_BLOCKS;) {
        size_t length = strcspn(text, "+");
        if (!parse_count(text, length, &layout->sizes[layout->blocks++]))
            return false;
        if (!text[length])
            return true;
        text += length + 1;
    }
    return false;
}

bool ac_parse_unit_layout(const char *text, ac_unit_layout *layout, ac_error *error) {
    *layout = AC_PLAIN_LAYOUT;
    if (parse_count(text, strlen(text), &layout->blocks))
        return true;
    char name[32];
    size_t length = strcspn(text, "/");
    snprintf(name, sizeof name, "%.*s", (int)ac_min(length, sizeof name - 1), text);
    int form = ac_find_word(form_names, name);
    if (form >= 0) {
        layout->form = (ac_unit_form)form;
        if (!text[length] || (!is_stack(layout->form) && parse_blocks(text + length + 1, layout)))
            return true;
    }
    return ac_fail(error, AC_BAD_USAGE,
                   "a layout is rows, columns or transposed_conv, with /N after it for N equal "
                   "blocks or /A+B+C for up to %d blocks of those sizes; or else stacked_rows or "
                   "stacked_columns; not '%s'",
                   AC_MAX_UNEQUAL_BLOCKS, text);
}

const char *ac_unit_layout_name(ac_unit_layout layout, ac_arena *arena) {
    const char *name = form_names[layout.form];
    if (layout.blocks == 1 || is_stack(layout.form))
        return name;
    if (!layout.sizes[0])
        return ac_arena_printf(arena, "%s/%zu", name, layout.blocks);
    for (size_t block = 0; block < layout.blocks; block++)
        name = ac_arena_printf(arena, "%s%c%zu", name, block ? '+' : '/', layout.sizes[block]);
    return name;
}

/* Where a block starts on an axis of this length. The block past the last gives the end. */
static size_t block_start(const ac_unit_layout *layout, size_t length, size_t block) {
    if (!layout->sizes[0])
        return length / layout->blocks * block;
    size_t start = 0;
    for (size_t i = 0; i < block; i++)
        start += layout->sizes[i];
    return start;
}

bool ac_fit_unit_layout(ac_unit_layout *layout, const ac_tensor *tensor, ac_error *error) {
    if (is_stack(layout->form)) {
        layout->blocks = tensor->array.shape[0];
        return tensor->array.rank == 3 ||
               ac_fail(error, AC_BAD_USAGE, "%s needs three axes, and '%s' has %zu",
                       form_names[layout->form], tensor->name, tensor->array.rank);
    }
    bool divides_columns = layout->form == AC_UNITS_ARE_COLUMNS;
    size_t length = divides_columns ? ac_array_cols(&tensor->array) : ac_array_rows(&tensor->array);
    return block_start(layout, length, layout->blocks) == length ||
           ac_fail(error, AC_BAD_USAGE, "the %zu %s of '%s' do not make %zu %s", length,
                   divides_columns ? "columns" : "rows", tensor->name, layout->blocks,
                   layout->sizes[0] ? "blocks of those sizes" : "equal blocks");
}

static ac_block_place as_rows(size_t first, size_t units, size_t inputs) {
    return (ac_block_place){first, units, .unit_stride = inputs, .runs = 1, .run_length = inputs};
}

/* `width` is the length of the stored rows, of which the block may take only some columns. */
static ac_block_place as_columns(size_t first, size_t units, size_t inputs, size_t width) {
    return (ac_block_place){
        first, units, .unit_stride = 1, .runs = inputs, .run_stride = width, .run_length = 1};
}

ac_block_place ac_place_block(ac_unit_layout layout, const ac_array *array, size_t block) {
    const size_t *shape = array->shape;
    size_t rows = ac_array_rows(array);
    size_t cols = ac_array_cols(array);
    size_t length = layout.form == AC_UNITS_ARE_COLUMNS ? cols : rows;
    size_t start = block_start(&layout, length, block);
    size_t size = block_start(&layout, length, block + 1) - start;
    switch (layout.form) {
    case AC_UNITS_ARE_ROWS:
        return as_rows(start * cols, size, cols);
    case AC_UNITS_ARE_COLUMNS:
        return as_columns(start, size, rows, cols);
    case AC_UNITS_ARE_STACKED_ROWS:
        return as_rows(start * cols, shape[1], shape[2]);
    case AC_UNITS_ARE_STACKED_COLUMNS:
        return as_columns(start * cols, shape[2], shape[1], shape[2]);
    default:
        return (ac_block_place){.first = start * cols,
                                .units = shape[1],
                                .unit_stride = cols / shape[1],
                                .runs = size,
                                .run_stride = cols,
                                .run_length = cols / shape[1]};
    }
}
