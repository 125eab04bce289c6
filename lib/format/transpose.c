#include "format/transpose.h"

#include "base/log.h"
#include "record/name_index.h"

#include <string.h>

typedef struct {
    ac_reader base;
    ac_record file;               /* with a row for each feature */
    ac_column_info *sample_names; /* may be NULL */
    ac_csr by_sample;             /* the transpose, if the file is sparse */
    size_t next_sample;
} transposing_reader;

static bool keep_rows(void *context, const ac_record *record, ac_error *error) {
    ac_record *file = context;
    for (size_t row = 0; row < record->rows; row++)
        if (!ac_record_append_row(file, record, row, error))
            return false;
    return ac_strings_add_all(&file->row_keys, &record->row_keys, 0, error);
}

static bool copy_samples(const transposing_reader *reader, size_t first, size_t count,
                         ac_record *record, ac_error *error) {
    const ac_record *file = &reader->file;
    if (file->sparse) {
        ac_record whole = {.cols = file->rows, .sparse = true, .csr = reader->by_sample};
        for (size_t i = 0; i < count; i++)
            if (!ac_record_append_row(record, &whole, first + i, error))
                return false;
        return true;
    }
    if (!ac_record_resize(record, count, file->rows, error))
        return false;
    for (size_t feature = 0; feature < file->rows; feature++) {
        const float *values = ac_row(ac_record_matrix(file), feature) + first;
        for (size_t i = 0; i < count; i++)
            record->values[i * record->cols + feature] = values[i];
    }
    return true;
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    transposing_reader *reader = (transposing_reader *)base;
    size_t first = reader->next_sample;
    size_t count = ac_min(ac_block_rows(base->header.cols), base->header.expected - first);
    if (count == 0)
        return ac_reader_end(base);
    reader->next_sample += count;
    for (size_t i = 0; base->header.has_row_names && i < count; i++)
        if (!ac_strings_add(&record->row_keys, ac_value_name(reader->sample_names, first + i),
                            error))
            return false;
    return copy_samples(reader, first, count, record, error);
}

static void release(ac_reader *base) {
    transposing_reader *reader = (transposing_reader *)base;
    ac_record_free(&reader->file);
    ac_csr_free(&reader->by_sample);
    ac_column_info_release(&reader->sample_names);
}

static bool check_options(const ac_read_options *options, ac_error *error) {
    if (options->label_column && strcmp(options->label_column, "none") != 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "with input.samples=columns, each column is a sample, so none can be "
                       "input.label_column; give the labels with --labels FILE");
    return !options->key_column ||
           ac_fail(error, AC_BAD_USAGE,
                   "with input.samples=columns, each column is a sample, so none can be "
                   "input.key_column; --names writes the names that the header gives them");
}

static bool name_features(ac_header *header, const ac_strings *names, ac_error *error) {
    const char *repeated = ac_repeated_name(names);
    if (repeated)
        ac_warn("a feature's name, '%s', is empty or occurs twice, so the features go by position; "
                "input.name_columns says how many leading columns make a name",
                repeated);
    if (repeated || names->count == 0)
        return true;
    header->columns = ac_column_info_of_names(names, error);
    return header->columns != NULL;
}

static bool start(transposing_reader *reader, ac_reader *inner, ac_error *error) {
    const ac_header *own = &inner->header;
    ac_record *file = &reader->file;
    if (own->rank > 2)
        return ac_fail(error, AC_BAD_DATA,
                       "input.samples=columns needs a matrix, and this array has %zu axes",
                       own->rank);
    if (!ac_reader_drain(inner, (ac_sink){keep_rows, file}, error) ||
        !ac_check_cols(file->rows, error))
        return false;
    reader->sample_names = ac_column_info_share(own->columns);
    reader->base.header = (ac_header){AC_ROWS,
                                      file->rows,
                                      .expected = own->cols,
                                      .has_gaps = own->has_gaps,
                                      .has_row_names = ac_has_column_names(own->columns),
                                      .names_on_request = true,
                                      .streams_names = true};
    if (file->sparse && !ac_csr_transpose(&reader->by_sample, &file->csr, own->cols, error))
        return false;
    ac_csr_free(&file->csr);
    return name_features(&reader->base.header, &file->row_keys, error);
}

ac_reader *ac_transpose_open(const ac_format *format, ac_input *input,
                             const ac_read_options *options, ac_error *error) {
    if (!check_options(options, error))
        return NULL;
    /* What is known about features does not apply to the file's columns, which are samples. */
    ac_read_options own = *options;
    own.label_column = "none";
    own.announces &= !options->reference;
    own.missing_words = ac_missing_words(options);
    own.reference = NULL;
    own.encodes = false;
    own.keeps_text = '\0';
    AC_READER *inner = format->open(input, &own, error);
    transposing_reader *reader = inner ? ac_reader_new(sizeof *reader, next, release, error) : NULL;
    return reader ? ac_reader_if(start(reader, inner, error), &reader->base) : NULL;
}
