#include "dataset/source.h"

#include "base/log.h"
#include "dataset/file_list.h"
#include "dataset/folder.h"
#include "dataset/label_source.h"
#include "format/formats.h"
#include "linalg/vector.h"
#include "record/label.h"

#include <string.h>

typedef struct {
    ac_reader base;
    ac_source source;
    size_t index; /* of the open path */
    ac_input *input;
    ac_reader *inner;
    size_t file_rows, samples;
    bool labelled;
    ac_label_source labels;
    size_t unaligned, unlabelled;
    ac_record labelled_rows;
    char truth_spellings[2][sizeof "false"]; /* how the labels first spelled false and true */
} source_reader;

const char *ac_source_name(const ac_source *source) {
    return ac_input_name(source->paths[0]);
}

const char *ac_source_take_label_folder(ac_source *source) {
    const char *path = source->labels_path;
    if (!path || !ac_is_folder(path))
        return NULL;
    source->labels_path = NULL;
    return path;
}

/* Resolves input.missing. With a model's header as the reference, gaps are filled if the model can
 * fill them. In training, `auto` is left for the format to decide. */
static ac_missing settle_missing(const ac_source *source) {
    const ac_read_options *options = &source->options;
    if (options->missing == AC_MISSING_MASK)
        return source->can_mask ? AC_MISSING_MASK : AC_MISSING_REFUSE;
    if (options->reference && options->missing != AC_MISSING_REFUSE)
        return options->reference->has_gaps ? AC_MISSING_FILL : AC_MISSING_REFUSE;
    return options->encodes ? options->missing : AC_MISSING_REFUSE;
}

static ac_reader *open_rows(source_reader *reader, const char *path, ac_error *error) {
    ac_read_options options = reader->source.options;
    options.missing = settle_missing(&reader->source);
    options.has_labels_file = reader->source.labels_path != NULL;
    ac_reader *rows = ac_rows_open(reader->input, &options, error);
    if (!rows)
        return NULL;
    ac_header *header = &rows->header;
    header->has_gaps |= options.missing == AC_MISSING_FILL || options.missing == AC_MISSING_MASK;
    if (ac_missing_words(&options)) {
        json_decref(header->missing_words);
        header->missing_words = json_incref(ac_missing_words(&options));
    }
    if (options.key_column && !options.keeps_text && !header->has_keys)
        ac_warn("%s is not a text table, so input.key_column gives it no keys",
                ac_input_name(path));
    return rows;
}

static ac_reader *open_content(source_reader *reader, const char *path, ac_error *error) {
    if (ac_is_folder(path))
        return ac_folder_open(path, error);
    if (!reader->input)
        reader->input = ac_input_open(path, error);
    ac_input *input = reader->input;
    if (input && reader->source.options.format)
        return open_rows(reader, path, error);
    size_t size;
    bool is_text;
    const char *head = input ? ac_peek_head(input, &size, &is_text, error) : NULL;
    if (!head)
        return NULL;
    for (const ac_file_type *const *type = ac_file_types; *type; type++) {
        if ((*type)->matches(head, size))
            return ac_single_file_open(input, path, *type, error);
        if (is_text && ac_file_list_matches(head, size, path, *type))
            return ac_file_list_open(input, path, *type, error);
    }
    return open_rows(reader, path, error);
}

static void close_file(source_reader *reader) {
    ac_reader_close(&reader->inner);
    ac_input_close(&reader->input);
}

static bool fail_in_file(const source_reader *reader, ac_error *error) {
    return ac_fail_in(error, "%s", ac_input_name(reader->source.paths[reader->index]));
}

static bool open_file(source_reader *reader, ac_error *error) {
    reader->file_rows = 0;
    reader->inner = open_content(reader, reader->source.paths[reader->index], error);
    return (reader->inner &&
            (reader->index == 0 ||
             ac_header_require_same(&reader->inner->header, &reader->base.header, error))) ||
           fail_in_file(reader, error);
}

static bool check_finite(const ac_record *record, size_t first_row, bool allows_nan,
                         ac_error *error) {
    const float *values = record->sparse ? record->csr.values : record->values;
    size_t count = record->sparse ? record->csr.entries : record->rows * record->cols;
    size_t bad = ac_find_nonfinite(values, count);
    while (allows_nan && bad < count && !isinf(values[bad]))
        bad++;
    size_t row = 0;
    if (bad == count)
        return true;
    if (!record->sparse)
        row = bad / record->cols;
    while (record->sparse && record->csr.ends[row] <= bad)
        row++;
    return ac_fail(error, AC_BAD_DATA, "row %zu, column %zu: %s%s", first_row + row + 1,
                   1 + (record->sparse ? record->csr.columns[bad] : bad % record->cols),
                   isnan(values[bad]) ? "NaN. " : "infinity, or a number too large for float32",
                   isnan(values[bad]) ? ac_missing_value_advice : "");
}

static bool attach_labels(source_reader *reader, ac_record *record, ac_error *error) {
    size_t first = reader->samples;
    reader->samples += ac_record_samples(&reader->base.header, record);
    if (reader->source.labels_path) {
        if (!ac_label_source_attach(&reader->labels, first, reader->samples - first, record, error))
            return false;
        if (record->labels.count || !reader->labels.by_key)
            return true;
        reader->unaligned++;
        return reader->source.options.skip_unaligned ||
               ac_fail(
                   error, AC_BAD_DATA,
                   "%s has no alignment for %s; -s input.skip_unaligned=true skips such utterances",
                   reader->source.labels_path, ac_buffer_text(&record->key));
    }
    if (first == 0)
        reader->labelled = record->labels.count > 0;
    return reader->labelled == (record->labels.count > 0) ||
           ac_fail(error, AC_BAD_DATA, "some samples have labels and others have none");
}

/* The first file decides whether rows have names. */
static bool settle_row_names(const source_reader *reader, ac_record *record, ac_error *error) {
    bool is_named = reader->base.header.has_row_names;
    if (!is_named && reader->inner->header.has_row_names)
        ac_strings_clear(&record->row_keys);
    while (is_named && record->row_keys.count < record->rows)
        if (!ac_strings_add(&record->row_keys, "", error))
            return false;
    return true;
}

/* True and TRUE are one class, which keeps its first spelling. */
static void unify_truth_labels(source_reader *reader, ac_record *record) {
    for (size_t i = 0; i < record->labels.count; i++) {
        char *label = record->labels.text.data + record->labels.starts[i];
        int truth = ac_truth_value(label);
        if (truth < 0)
            continue;
        char *first = reader->truth_spellings[truth];
        /* Both spellings have the same length. */
        memcpy(*first ? label : first, *first ? first : label, strlen(label) + 1);
    }
}

static bool drop_unlabelled(source_reader *reader, ac_record *record, ac_error *error) {
    const json_t *words = reader->base.header.missing_words;
    bool has_missing = false;
    for (size_t i = 0; i < record->labels.count; i++)
        has_missing |= ac_is_missing_by(words, ac_strings_at(&record->labels, i));
    if (!has_missing || reader->base.header.grouped)
        return true;
    ac_record *kept = &reader->labelled_rows;
    ac_record_clear(kept);
    for (size_t row = 0; row < record->rows; row++)
        if (!ac_is_missing_by(words, ac_record_label(record, row)) &&
            !ac_record_append_sample(kept, record, row, error))
            return false;
    reader->unlabelled += record->rows - kept->rows;
    ac_record whole = *record;
    *record = *kept;
    *kept = whole;
    return true;
}

static bool finish(source_reader *reader, ac_error *error) {
    if (reader->unlabelled && reader->unlabelled == reader->samples)
        return ac_fail(error, AC_BAD_DATA, "%s: the label of every row is missing",
                       ac_source_name(&reader->source));
    if (reader->unlabelled)
        ac_warn("%s: left out %zu of %zu rows, whose label is empty or a word such as NA; "
                "input.missing_words says which words those are",
                ac_source_name(&reader->source), reader->unlabelled, reader->samples);
    if (reader->unaligned)
        ac_warn("skipped %zu of %zu utterances, which have no alignment", reader->unaligned,
                reader->samples);
    if (reader->samples == reader->unaligned)
        return ac_fail(error, AC_BAD_DATA, "%s: no samples", ac_source_name(&reader->source));
    if (reader->source.labels_path && !reader->labels.by_key &&
        reader->labels.list.count != reader->samples)
        return ac_fail(error, AC_BAD_DATA, "%s has %zu labels, but %s has %zu samples",
                       reader->source.labels_path, reader->labels.list.count,
                       ac_source_name(&reader->source), reader->samples);
    return ac_reader_end(&reader->base);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    source_reader *reader = (source_reader *)base;
    for (;;) {
        if (ac_reader_next(reader->inner, record, error)) {
            if (!check_finite(record, reader->file_rows,
                              reader->source.allows_nan || base->header.has_gaps, error) ||
                !attach_labels(reader, record, error) || !settle_row_names(reader, record, error))
                return fail_in_file(reader, error);
            reader->file_rows += record->rows;
            /* The labels have run out. Keep counting, so that the error can give both totals. */
            if (reader->source.labels_path && !record->labels.count)
                continue;
            if (reader->source.drops_unlabelled && reader->source.options.rules == AC_CURRENT_RULES)
                unify_truth_labels(reader, record);
            if (reader->source.drops_unlabelled && !drop_unlabelled(reader, record, error))
                return false;
            if (record->rows)
                return true;
        } else if (!reader->inner->ended) {
            return fail_in_file(reader, error);
        } else if (reader->index + 1 == reader->source.count) {
            return finish(reader, error);
        } else {
            close_file(reader);
            reader->index++;
            if (!open_file(reader, error))
                return false;
        }
    }
}

static void release(ac_reader *base) {
    source_reader *reader = (source_reader *)base;
    close_file(reader);
    ac_label_source_free(&reader->labels);
    ac_record_free(&reader->labelled_rows);
}

static bool start(source_reader *reader, ac_error *error) {
    const char *labels_path = reader->source.labels_path;
    if (!open_file(reader, error) ||
        (labels_path && !ac_label_source_read(&reader->labels, labels_path, &reader->inner->header,
                                              &reader->source.options, error)))
        return false;
    reader->base.header = ac_header_copy(&reader->inner->header);

    reader->source.options.continues = !reader->source.options.reference;
    reader->source.options.reference = &reader->base.header;
    if (reader->source.count > 1)
        reader->base.header.expected = reader->labels.list.count;
    return true;
}

ac_reader *ac_source_open_with(const ac_source *source, ac_input **input, ac_error *error) {
    source_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return NULL;
    reader->source = *source;
    reader->input = *input;
    *input = NULL;
    return ac_reader_if(start(reader, error), &reader->base);
}

ac_reader *ac_source_open(const ac_source *source, ac_error *error) {
    return ac_source_open_with(source, &(ac_input *){NULL}, error);
}
