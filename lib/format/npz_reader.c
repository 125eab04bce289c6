#include "base/text.h"
#include "format/foreign.h"
#include "format/labels.h"
#include "format/npy.h"
#include "format/npz.h"
#include "io/spool.h"
#include "io/zip.h"
#include "record/label.h"

#include <math.h>
#include <string.h>

/* An array that is read number by number. */
typedef struct {
    ac_input *input;
    ac_element type;
    size_t left;
} number_stream;

typedef struct {
    ac_reader base;
    FILE *archive;
    ac_strings names, labels;
    number_stream ends, columns, values; /* a dense array uses only `values.input` */
    ac_reader *dense;
    size_t rows_read, entries_read;
} npz_reader;

/* The member that holds the array of this name, or NULL. */
static const char *find_member(const npz_reader *reader, const char *array) {
    for (size_t i = 0; i < reader->names.count; i++) {
        const char *name = ac_strings_at(&reader->names, i);
        if (strncmp(name, array, strlen(array)) == 0 && strcmp(name + strlen(array), ".npy") == 0)
            return name;
    }
    return NULL;
}

static ac_input *open_array(const npz_reader *reader, const char *array, ac_error *error) {
    const char *member = find_member(reader, array);
    if (member)
        return ac_zip_member(reader->archive, member, error);
    ac_error_set(error, AC_BAD_DATA, "has no array '%s'", array);
    return NULL;
}

static bool open_numbers(const npz_reader *reader, const char *name, number_stream *stream,
                         ac_error *error) {
    ac_array array;
    stream->input = open_array(reader, name, error);
    if (!stream->input)
        return false;
    if (!ac_npy_read_header(stream->input, &array, error))
        return ac_fail_in(error, "array '%s'", name);
    stream->type = array.type;
    stream->left = ac_array_rows(&array);
    return (array.rank == 1 && !ac_element_is_text(array.type) &&
            ac_array_bytes(&array) == ac_input_remaining(stream->input)) ||
           ac_fail(error, AC_BAD_DATA, "array '%s' is not a whole list of numbers", name);
}

static bool fail_corrupt(ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "the arrays of its CSR matrix do not fit together");
}

static bool next_number(number_stream *stream, double *value, ac_error *error) {
    char bytes[sizeof(uint64_t)];
    if (stream->left == 0)
        return fail_corrupt(error);
    stream->left--;
    if (!ac_input_read(stream->input, bytes, stream->type.size, error))
        return false;
    *value = ac_element_value(stream->type, bytes);
    return true;
}

static bool next_index(number_stream *stream, size_t low, size_t high, size_t *index,
                       ac_error *error) {
    double value;
    if (!next_number(stream, &value, error))
        return false;
    if (!(value >= (double)low && value <= (double)high && value == floor(value)))
        return fail_corrupt(error);
    *index = (size_t)value;
    return true;
}

static bool read_sparse_row(npz_reader *reader, ac_csr *csr, ac_error *error) {
    size_t end;
    size_t column;
    if (!next_index(&reader->ends, reader->entries_read,
                    reader->entries_read + reader->columns.left, &end, error))
        return false;
    for (double value; reader->entries_read < end; reader->entries_read++)
        if (!next_index(&reader->columns, 0, reader->base.header.cols - 1, &column, error) ||
            !next_number(&reader->values, &value, error) ||
            !ac_csr_add_entry(csr, column, (float)value, error))
            return false;
    bool repeated; /* SciPy sums such entries too */
    return ac_csr_end_row(csr, &repeated, error);
}

static bool next_sparse(npz_reader *reader, ac_record *record, ac_error *error) {
    record->sparse = true;
    record->cols = reader->base.header.cols;
    for (; reader->ends.left > 0 && !ac_is_full_block(record); record->rows++)
        if (!read_sparse_row(reader, &record->csr, error))
            return ac_fail_in(error, "row %zu", reader->rows_read + record->rows + 1);
    return record->rows > 0 || ac_reader_end(&reader->base);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    npz_reader *reader = (npz_reader *)base;
    if (reader->dense && !ac_reader_next(reader->dense, record, error))
        return reader->dense->ended && ac_reader_end(base);
    if (!reader->dense && !next_sparse(reader, record, error))
        return false;
    for (size_t row = 0; reader->labels.count && row < record->rows; row++)
        if (!ac_strings_add(&record->labels,
                            ac_strings_at(&reader->labels, reader->rows_read + row), error))
            return false;
    reader->rows_read += record->rows;
    return true;
}

static void release(ac_reader *base) {
    npz_reader *reader = (npz_reader *)base;
    ac_reader_close(&reader->dense);
    ac_input_close(&reader->ends.input);
    ac_input_close(&reader->columns.input);
    ac_input_close(&reader->values.input);
    ac_strings_free(&reader->names);
    ac_strings_free(&reader->labels);
    ac_spool_close(&reader->archive);
}

static bool read_texts(const npz_reader *reader, const char *array, ac_strings *texts,
                       ac_error *error) {
    AC_INPUT *input = open_array(reader, array, error);
    return input && (ac_labels_read(input, texts, error) || ac_fail_in(error, "array '%s'", array));
}

static bool start_sparse(npz_reader *reader, ac_error *error) {
    AC_STRINGS format = {0};
    if (!read_texts(reader, "format", &format, error))
        return false;
    if (format.count != 1 || strcmp(ac_strings_at(&format, 0), "csr") != 0)
        return ac_fail(error, AC_BAD_DATA,
                       "holds a sparse matrix of format '%.20s'; save it after tocsr()",
                       format.count ? ac_strings_at(&format, 0) : "");
    number_stream shape = {0};
    size_t rows;
    size_t cols;
    size_t start;
    bool ok = open_numbers(reader, "shape", &shape, error) &&
              next_index(&shape, 0, SIZE_MAX / 4, &rows, error) &&
              next_index(&shape, 1, SIZE_MAX / 4, &cols, error);
    ac_input_close(&shape.input);
    if (!ok || !ac_check_cols(cols, error) ||
        !open_numbers(reader, "indptr", &reader->ends, error) ||
        !open_numbers(reader, "indices", &reader->columns, error) ||
        !open_numbers(reader, "data", &reader->values, error) ||
        !next_index(&reader->ends, 0, 0, &start, error))
        return false;
    reader->base.header = (ac_header){AC_ROWS, cols, .expected = rows};
    return (reader->ends.left == rows && reader->columns.left == reader->values.left) ||
           fail_corrupt(error);
}

/* Opens the array that input.tensor names, or else the only one that is not the labels. */
static bool start_dense(npz_reader *reader, const ac_read_options *options, const char *labels,
                        ac_error *error) {
    AC_BUFFER listed = {0};
    AC_BUFFER only = {0};
    size_t candidates = 0;
    for (size_t i = 0; i < reader->names.count; i++) {
        const char *name = ac_strings_at(&reader->names, i);
        if (!ac_has_suffix(name, ".npy") || (labels && name == find_member(reader, labels)))
            continue;
        int length = (int)(strlen(name) - strlen(".npy"));
        if (candidates++ == 0)
            ac_buffer_printf(&only, "%.*s", length, name);
        ac_buffer_printf(&listed, "%s%.*s", listed.size ? ", " : "", length, name);
    }
    if (candidates == 0)
        return ac_fail_foreign_archive(&reader->names, error);
    if (!options->tensor && candidates > 1)
        return ac_fail(error, AC_BAD_DATA,
                       "choose one of its %zu arrays with -s input.tensor=NAME: %.500s", candidates,
                       ac_buffer_text(&listed));
    const char *name = options->tensor ? options->tensor : ac_buffer_text(&only);
    reader->values.input = open_array(reader, name, error);
    if (!reader->values.input)
        return false;
    reader->dense = ac_npy_format.open(reader->values.input, options, error);
    if (!reader->dense)
        return ac_fail_in(error, "array '%s'", name);
    reader->base.header = ac_header_copy(&reader->dense->header);
    return true;
}

static const char *label_array(const npz_reader *reader, const ac_read_options *options) {
    if (options->label_column)
        return strcmp(options->label_column, "none") == 0 ? NULL : options->label_column;
    for (const char *const *name = ac_label_headings; reader->names.count > 1 && *name; name++)
        if (find_member(reader, *name) && !(options->tensor && strcmp(options->tensor, *name) == 0))
            return *name;
    return NULL;
}

static bool start(npz_reader *reader, ac_input *input, const ac_read_options *options,
                  ac_error *error) {
    reader->archive = ac_spool_of(input, error);
    if (!reader->archive || !ac_zip_names(reader->archive, &reader->names, error))
        return false;
    const char *labels = label_array(reader, options);
    bool sparse =
        !options->tensor && (find_member(reader, "format") || find_member(reader, "indptr"));
    if (!(sparse ? start_sparse(reader, error) : start_dense(reader, options, labels, error)))
        return false;
    return !labels || (read_texts(reader, labels, &reader->labels, error) &&
                       (reader->labels.count == reader->base.header.expected ||
                        ac_fail(error, AC_BAD_DATA,
                                "has %zu rows, but %zu labels in '%s'; input.label_column names "
                                "another array, or none",
                                reader->base.header.expected, reader->labels.count, labels)));
}

ac_reader *ac_npz_open(ac_input *input, const ac_read_options *options, ac_error *error) {
    npz_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    return reader ? ac_reader_if(start(reader, input, options, error), &reader->base) : NULL;
}
