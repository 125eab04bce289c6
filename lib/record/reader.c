#include "record/reader.h"

#include "base/cancel.h"
#include "base/progress.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(ac_read_options, member)
static const ac_field fields[] = {
    {"input.format", AC_TEXT_FIELD, AT(format),
     .help = "The inputs' format: csv, libsvm, npy, npz, acs, safetensors, idx, cifar, ark or "
             "questions. Unset: it is found from their first bytes"},
    {"input.label_column", AC_TEXT_FIELD, AT(label_column),
     .help = "The CSV column or .npz array that holds the labels: a name, an index from 0 (-1 is "
             "the last), or none. Unset: a column named label, class, target or y, else the only "
             "text column"},
    {"input.key_column", AC_TEXT_FIELD, AT(key_column),
     .help = "The CSV column whose text names each row in predictions, by name or index; row_names "
             "is an unnamed first column. It is never a feature"},
    {"input.columns", AC_TEXT_MAP_FIELD, AT(columns),
     .choices = AC_WORDS("number", "category", "date", "ignore"),
     .help = "The types of CSV columns, by name, glob or index, where the guess is not wanted: "
             "{zip: category}"},
    {"input.ignore_columns", AC_TEXT_FIELD, AT(ignore_columns),
     .help = "CSV columns to leave out, by name or index, with commas between them"},
    {"input.samples", AC_CHOICE_FIELD, AT(samples), "rows", .choices = AC_WORDS("rows", "columns"),
     .help = "Whether a CSV file, .npy or .npz array has a sample in each row or in each column. "
             "It applies to every such file of the command, a dictionary's too"},
    {"input.name_columns", AC_COUNT_FIELD, AT(name_columns), NULL, 0, 1000,
     .help = "How many leading columns of a CSV file name a row; their texts are joined with "
             "spaces. Unset: the leading columns of text"},
    {"input.header", AC_CHOICE_FIELD, AT(header), "auto",
     .choices = AC_WORDS("auto", "true", "false"),
     .help = "Whether a CSV file has a row of column names"},
    {"input.header_rows", AC_COUNT_FIELD, AT(header_rows), NULL, 0, 100,
     .help = "How many lines the header of a CSV file has; their texts are joined with spaces. "
             "Unset: one or none, as input.header says"},
    {"input.date_format", AC_TEXT_FIELD, AT(date_format),
     .help = "A strptime pattern for a CSV file's dates, such as %d/%m/%Y. ISO dates are read too. "
             "Unset: the model's"},
    {"input.missing_words", AC_TEXTS_FIELD, AT(missing_words),
     .help = "The words for a missing cell or label, in place of NA, N/A, NaN, null, ? and the "
             "like. An empty cell is always missing. Unset: the model's"},
    {"input.decimal", AC_CHOICE_FIELD, AT(decimal), "auto",
     .choices = AC_WORDS("auto", "point", "comma"), .help = "The decimal mark of a CSV file"},
    {"input.missing", AC_CHOICE_FIELD, AT(missing), "auto",
     .choices = AC_WORDS("auto", "refuse", "fill", "mask"),
     .help =
         "What NaN and empty cells mean. With fill, an MLP or SVM fills them in and flags them. "
         "With mask, a dictionary uses only a row's other values. auto is fill where an MLP or "
         "SVM is trained on a table with a header or a named label column, and refuse elsewhere"},
    {"input.rules", AC_CHOICE_FIELD, AT(rules), "current", .choices = AC_WORDS("current", "0.2"),
     .former = "0.2",
     .help = "With 0.2, a table's cells are read as in that release: percentages, currency and "
             "dates such as 2021-1-5 are text, True and TRUE are two classes, and large numbers "
             "get no offset. Checkpoints and sweeps of that release set it by themselves"},
    {"input.first_index", AC_CHOICE_FIELD, AT(first_index), "auto",
     .choices = AC_WORDS("auto", "0", "1"),
     .help = "Where a LIBSVM file's indices start; auto follows the model's training data; without "
             "a model, it is 0 if the file has an index 0, and otherwise 1"},
    {"input.features", AC_COUNT_FIELD, AT(features), NULL, 1, AC_MAX_COLS,
     .help = "The width of a LIBSVM file. Unset: the model's width, or without a model, up to the "
             "file's highest index"},
    {"input.tensor", AC_TEXT_FIELD, AT(tensor),
     .help = "Which array to read from a file that holds several"},
    {"input.skip_unaligned", AC_BOOLEAN_FIELD, AT(skip_unaligned), "false",
     .help = "Skip utterances that have no alignment in --labels"},
};
const ac_section ac_read_section = AC_SECTION(fields);

ac_read_options ac_read_options_from(const ac_config *config) {
    ac_read_options options = {0};
    ac_config_read(config, &ac_read_section, &options);
    options.has_name_columns = json_is_integer(ac_config_get(config, "input.name_columns"));
    if (options.header_rows == 0 && json_is_integer(ac_config_get(config, "input.header_rows")))
        options.header = AC_NO;
    if (options.format && strcmp(options.format, "auto") == 0)
        options.format = NULL;
    return options;
}

const char ac_missing_value_advice[] =
    "With input.missing=fill, an MLP or SVM is trained to fill in missing values, and with "
    "input.missing=mask a dictionary passes over them";

void *ac_reader_new(size_t size, bool (*next)(ac_reader *, ac_record *, ac_error *),
                    void (*release)(ac_reader *), ac_error *error) {
    ac_reader *reader = calloc(1, size);
    if (reader)
        *reader = (ac_reader){.next = next, .release = release};
    else
        ac_report_failed_allocation(error);
    return reader;
}

ac_reader *ac_reader_if(bool started, ac_reader *reader) {
    if (!started)
        ac_reader_close(&reader);
    return reader;
}

bool ac_reader_next(ac_reader *reader, ac_record *record, ac_error *error) {
    ac_record_clear(record);
    return !reader->ended && ac_check_not_cancelled(error) && reader->next(reader, record, error);
}

bool ac_reader_drain(ac_reader *reader, ac_sink sink, ac_error *error) {
    AC_RECORD record = {0};
    AC_PROGRESS *progress = ac_progress_start("samples read", 0, reader->header.expected);
    size_t samples = 0;
    while (ac_reader_next(reader, &record, error)) {
        if (!sink.put(sink.context, &record, error))
            return false;
        samples += ac_record_samples(&reader->header, &record);
        ac_progress_update(progress, samples);
    }
    return reader->ended;
}

void ac_reader_close(ac_reader **reader) {
    if (!*reader)
        return;
    if ((*reader)->release)
        (*reader)->release(*reader);
    ac_header_free(&(*reader)->header);
    free(*reader);
    *reader = NULL;
}
