#include "format/npy.h"

#include "format/array_reader.h"
#include "io/bytes.h"
#include "record/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_SIZE = 6, MAX_HEADER_BYTES = 1 << 20 };
static const char magic[] = "\x93NUMPY";

bool ac_npy_matches(const char *head, size_t size) {
    return size > 0 && memcmp(head, magic, ac_min(size, MAGIC_SIZE)) == 0;
}

/* The header is a Python dict. Returns where a key's value starts, or NULL. */
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at)
        return NULL;
    at += strlen(key);
    return at + strspn(at, "'\": ");
}

static bool parse_type(const char *text, ac_element *type, ac_error *error) {
    if (*text == '[')
        return ac_fail(error, AC_BAD_DATA,
                       "holds records with named fields; save a plain array of numbers");
    const char *code = text + strspn(text, "<>|=");
    size_t size = *code ? strtoul(code + 1, NULL, 10) : 0;
    bool word = size == 1 || size == 2 || size == 4 || size == 8;
    *type = (ac_element){AC_UNSIGNED, size, *text == '>'};
    if (*code == 'c')
        return ac_fail(error, AC_BAD_DATA,
                       "holds complex numbers; save their real part or magnitude");
    if (*code == 'O')
        return ac_fail(
            error, AC_BAD_DATA,
            "holds pickled Python objects; save it after astype(float), or astype(str) for labels");
    if ((*code == 'u' || *code == 'b') && word)
        return true;
    if (*code == 'i' && word)
        type->kind = AC_SIGNED;
    else if (*code == 'f' && word && size > 1)
        type->kind = AC_FLOAT;
    else if (*code == 'S' && size > 0 && size < MAX_HEADER_BYTES)
        type->kind = AC_BYTE_TEXT;
    else if (*code == 'U' && size > 0 && size < MAX_HEADER_BYTES)
        *type = (ac_element){AC_WIDE_TEXT, 4 * size, type->big_endian};
    else
        return ac_fail(error, AC_BAD_DATA, "holds the unsupported type '%.*s'; save it as float32",
                       (int)ac_min(strcspn(text, "'\""), 16), text);
    return true;
}

static bool parse_shape(const char *text, ac_array *array) {
    if (*text++ != '(')
        return false;
    for (text += strspn(text, " "); isdigit((unsigned char)*text) && array->rank < AC_MAX_RANK;) {
        char *end;
        array->shape[array->rank++] = strtoull(text, &end, 10);
        text = end + strspn(end, "L, "); /* Python 2 wrote 3L */
    }
    return *text == ')';
}

bool ac_npy_read_header(ac_input *input, ac_array *array, ac_error *error) {
    unsigned char start[MAGIC_SIZE + 2];
    unsigned char length[4] = {0};
    if (!ac_input_read(input, start, sizeof start, error))
        return false;
    if (!ac_npy_matches((const char *)start, sizeof start))
        return ac_fail(error, AC_BAD_DATA, "not a .npy array");
    int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return ac_fail(error, AC_BAD_DATA, "has .npy version %d, and this toolkit reads 1 to 3",
                       version);
    if (!ac_input_read(input, length, version == 1 ? 2 : 4, error))
        return false;
    size_t size = ac_little_endian(length, sizeof length);
    if (size > MAX_HEADER_BYTES)
        return ac_fail(error, AC_BAD_DATA, "its .npy header claims %zu bytes; the limit is %d",
                       size, MAX_HEADER_BYTES);
    AC_BUFFER header = {0};
    if (!ac_input_append(input, &header, size, error))
        return false;

    const char *type = find_value(header.data, "descr");
    const char *order = find_value(header.data, "fortran_order");
    const char *shape = find_value(header.data, "shape");
    *array = (ac_array){.column_major = order && strncmp(order, "True", 4) == 0};
    if (type && !parse_type(type, &array->type, error))
        return false;
    return (type && order && shape && (array->column_major || strncmp(order, "False", 5) == 0) &&
            parse_shape(shape, array)) ||
           ac_fail(error, AC_BAD_DATA, "its .npy header is corrupt");
}

static ac_reader *open_array(ac_input *input, const ac_read_options *options, ac_error *error) {
    ac_array array;
    ac_reader *reader =
        ac_npy_read_header(input, &array, error) ? ac_array_open(input, &array, error) : NULL;
    return reader ? ac_reader_if(ac_array_find_offsets(reader, options, error), reader) : NULL;
}

void ac_npy_append_header(ac_buffer *out, const char *type, size_t rank, const size_t *shape) {
    size_t bytes = AC_NPY_HEADER_BYTES * (rank <= 4 ? 1 : 4);
    size_t end = out->size + bytes;
    size_t length = bytes - MAGIC_SIZE - 4;
    const unsigned char version_and_length[] = {1, 0, length % 256, length / 256};
    ac_buffer_append(out, magic, MAGIC_SIZE);
    ac_buffer_append(out, version_and_length, sizeof version_and_length);
    ac_buffer_printf(out, "{'descr': '%s', 'fortran_order': False, 'shape': (", type);
    for (size_t axis = 0; axis < rank; axis++)
        ac_buffer_printf(out, "%zu,", shape[axis]);
    ac_buffer_printf(out, ")}");
    if (!out->failed)
        ac_buffer_printf(out, "%*s", (int)(end - out->size), "\n");
}

static void append_writer_header(ac_writer *writer) {
    ac_shape picture = writer->header.shape;
    size_t rank = 2;
    size_t shape[4] = {writer->rows, writer->header.cols};
    /* Whole images keep their axes, so that ac-split's parts are still images. */
    if (writer->header.content == AC_ROWS && picture.height) {
        rank = picture.channels == 1 ? 3 : 4;
        shape[1] = picture.height;
        shape[2] = picture.width;
        shape[3] = picture.channels;
    }
    ac_npy_append_header(&writer->scratch, "<f4", rank, shape);
}

static bool write_start(ac_writer *writer, ac_error *error) {
    append_writer_header(writer);
    return ac_output_allow_rewrite(writer->output, error) &&
           ac_output_write_buffer(writer->output, &writer->scratch, error);
}

static bool write_end(ac_writer *writer, ac_error *error) {
    append_writer_header(writer);
    return ac_buffer_check(&writer->scratch, error) &&
           ac_output_rewrite(writer->output, 0, writer->scratch.data, writer->scratch.size, error);
}

const ac_format ac_npy_format = {
    .name = "npy",
    .title = "NumPy's .npy",
    .matches_binary = ac_npy_matches,
    .can_transpose = true,
    .open = open_array,
    .start = write_start,
    .put = ac_write_dense_rows,
    .finish = write_end,
};
