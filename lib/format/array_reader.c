#include "format/array_reader.h"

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
    ac_elements_to_float(reader->array.type,
                         reader->bytes.data + (reader->loaded ? reader->next_row * row_bytes : 0),
                         rows * cols, record->values);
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
