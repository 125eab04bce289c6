#include "format/array_reader.h"

#include "base/log.h"
#include "record/offset.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    ac_reader base;
    ac_array array;
    ac_input *input;
    bool loaded; /* `bytes` holds the whole body, not one block */
    ac_buffer bytes;
    ac_strings row_names; /* one for each row, or none */
    size_t next_row;
} array_reader;

/* Reading to the end also makes zlib check a gzip file's CRC. */
static bool require_end(ac_input *input, ac_error *error) {
    bool at_end;
    return ac_input_at_end(input, &at_end, error) &&
           (at_end ||
            ac_fail(error, AC_BAD_DATA, "more data follows the array that its header describes"));
}

static void subtract_offsets(const array_reader *reader, const char *bytes, ac_matrix rows) {
    ac_element type = reader->array.type;
    const double *offsets = reader->base.header.columns->offsets;
    for (size_t k = 0; k < rows.cols; k++)
        for (size_t row = 0; offsets[k] != 0 && row < rows.rows; row++)
            ac_row(rows, row)[k] =
                (float)(ac_element_value(type, bytes + (row * rows.cols + k) * type.size) -
                        offsets[k]);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    array_reader *reader = (array_reader *)base;
    size_t cols = base->header.cols;
    size_t row_bytes = cols * reader->array.type.size;
    size_t rows = ac_min(ac_block_rows(cols), ac_array_rows(&reader->array) - reader->next_row);
    if (rows == 0)
        return (!reader->input || require_end(reader->input, error)) && ac_reader_end(base);
    if (!reader->loaded) {
        ac_buffer_truncate(&reader->bytes, 0);
        if (!ac_input_append(reader->input, &reader->bytes, rows * row_bytes, error))
            return ac_fail_in(error, "after row %zu of %zu", reader->next_row,
                              ac_array_rows(&reader->array));
    }
    if (!ac_record_resize(record, rows, cols, error))
        return false;
    const char *bytes = reader->bytes.data + (reader->loaded ? reader->next_row * row_bytes : 0);
    ac_elements_to_float(reader->array.type, bytes, rows * cols, record->values);
    if (ac_has_offsets(base->header.columns))
        subtract_offsets(reader, bytes, ac_record_matrix(record));
    for (size_t row = 0; reader->row_names.count && row < rows; row++)
        if (!ac_strings_add(&record->row_keys,
                            ac_strings_at(&reader->row_names, reader->next_row + row), error))
            return false;
    reader->next_row += rows;
    return true;
}

static void release(ac_reader *base) {
    ac_buffer_free(&((array_reader *)base)->bytes);
    ac_strings_free(&((array_reader *)base)->row_names);
}

static array_reader *new_reader(const ac_array *array, ac_error *error) {
    size_t cols = ac_array_cols(array);
    if (ac_element_is_text(array->type)) {
        ac_error_set(error, AC_BAD_DATA, "holds text, not numbers");
        return NULL;
    }
    if (!ac_check_cols(cols, error))
        return NULL;
    array_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return NULL;
    reader->array = *array;
    reader->base.header = (ac_header){AC_ROWS, cols, .expected = ac_array_rows(array)};
    reader->base.header.rank = array->rank;
    reader->base.header.element = array->type;
    memcpy(reader->base.header.axes, array->shape, sizeof array->shape);
    if (array->rank == 3 || array->rank == 4) {
        reader->base.header.shape =
            (ac_shape){array->shape[1], array->shape[2], array->rank == 4 ? array->shape[3] : 1};
        reader->base.header.white = ac_white_of(array->type);
    }
    return reader;
}

ac_reader *ac_array_open(ac_input *input, const ac_array *array, ac_error *error) {
    array_reader *reader =
        ac_array_check_claim(input, array, error) ? new_reader(array, error) : NULL;
    if (!reader)
        return NULL;
    reader->input = input;
    reader->loaded = array->column_major;
    return ac_reader_if(!reader->loaded || ac_array_load(input, array, &reader->bytes, error),
                        &reader->base);
}

static bool choose_offsets(array_reader *reader, bool only_warns, ac_error *error) {
    ac_header *header = &reader->base.header;
    ac_element type = reader->array.type;
    size_t row_bytes = header->cols * type.size;
    size_t size = ac_min(header->expected, ac_block_rows(header->cols)) * row_bytes;
    const char *bytes =
        reader->loaded ? reader->bytes.data : ac_input_peek(reader->input, size, &size, error);
    if (!bytes && !reader->loaded)
        return false;
    for (size_t k = 0; k < header->cols && size >= 2 * row_bytes; k++) {
        ac_value_range range = {0};
        size_t at = k * type.size;
        while (at + type.size <= size &&
               ac_value_range_add(&range, ac_element_value(type, bytes + at)))
            at += row_bytes;
        double offset = ac_offset_for(range);
        if (offset == 0)
            continue;
        char title[32];
        snprintf(title, sizeof title, "column %zu", k + 1);
        if (only_warns && ac_warn_of_rounding(range, title))
            break;
        if (!only_warns && !header->columns)
            ac_info("%.15g is subtracted from %s, as float32 would lose its last digits", offset,
                    title);
        if (!only_warns && !ac_header_set_offset(header, k, offset, error))
            return false;
    }
    return true;
}

bool ac_array_find_offsets(ac_reader *reader, const ac_read_options *options, ac_error *error) {
    ac_header *header = &reader->header;
    const ac_column_info *earlier = ac_reference_columns(options);
    for (size_t k = 0; ac_has_offsets(earlier) && k < header->cols; k++)
        if (!ac_header_set_offset(header, k, ac_value_offset(earlier, k), error))
            return false;
    bool is_finer_than_float = header->element.size > (header->element.kind == AC_FLOAT ? 4 : 2);
    if (options->reference || !is_finer_than_float || header->rank > 2 ||
        (options->encodes && !ac_chooses_offsets(options)))
        return true;
    return choose_offsets((array_reader *)reader, !options->encodes, error);
}

bool ac_array_name_rows(ac_reader *reader, const ac_strings *names, ac_error *error) {
    reader->header.has_row_names = true;
    return ac_strings_add_all(&((array_reader *)reader)->row_names, names, 0, error);
}

ac_reader *ac_array_open_memory(const void *body, const ac_array *array, ac_error *error) {
    array_reader *reader = new_reader(array, error);
    if (!reader)
        return NULL;
    reader->loaded = true;
    ac_buffer_append(&reader->bytes, body, ac_array_bytes(array));
    return ac_reader_if(ac_buffer_check(&reader->bytes, error), &reader->base);
}
