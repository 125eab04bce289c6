/* A libFuzzer target for each parser. The program's name chooses which: tests/fuzz/run links one
 * for each folder of tests/fuzz/seeds. A refusal is fine; a crash, a leak or a hang is a finding.
 */
#include "cli/schema.h"
#include "config/print.h"
#include "dataset/source.h"
#include "format/acs.h"
#include "format/cifar.h"
#include "format/csv.h"
#include "format/formats.h"
#include "format/glove.h"
#include "format/idx.h"
#include "format/kaldi.h"
#include "format/labels.h"
#include "format/libsvm.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/questions.h"
#include "format/tensor.h"
#include "kinds/kinds.h"
#include "media/alignment.h"
#include "media/audio.h"
#include "media/image.h"
#include "media/image_file.h"
#include "model/model.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The input, as bytes and as a file. */
static const char *bytes;
static size_t size;
static char path[64];
static ac_error error;

/* What a reader hands on must be safe for every later stage. */
static bool check_record(void *context, const ac_record *record, ac_error *unused) {
    (void)unused;
    const ac_header *header = context;
    size_t labels = record->labels.count;
    if (record->rows == 0 || record->cols != header->cols ||
        (labels > 1 && labels != record->rows) ||
        (record->sparse &&
         (record->csr.rows != record->rows || !ac_csr_is_valid(&record->csr, record->cols))))
        abort();
    return true;
}

static void drain(ac_reader *reader) {
    if (reader)
        ac_reader_drain(reader, (ac_sink){check_record, &reader->header}, &error);
    ac_reader_close(&reader);
}

static void read_rows(const ac_format *format, ac_read_options options) {
    AC_INPUT *input = ac_input_open(path, &error);
    drain(input ? format->open(input, &options, &error) : NULL);
}

static void read_table_in_other_ways(void) {
    read_rows(&ac_csv_format, (ac_read_options){.label_column = "-1", .encodes = true});
    read_rows(&ac_csv_format, (ac_read_options){.keeps_text = '\t'});
    json_auto_t *words = json_pack("[s]", "none,-9");
    read_rows(&ac_csv_format, (ac_read_options){.header_rows = 2,
                                                .date_format = "%d/%m/%Y",
                                                .missing_words = words,
                                                .encodes = true,
                                                .describes = true});
    AC_INPUT *input = ac_input_open(path, &error);
    ac_read_options in_columns = {.format = "csv", .samples = AC_SAMPLES_IN_COLUMNS};
    drain(input ? ac_rows_open(input, &in_columns, &error) : NULL);
    json_auto_t *stored = json_pack("{s[ss]ss}", "names", "a", "b", "label", "kind");
    AC_COLUMN_INFO *columns = ac_column_info_from_json(stored, 2, &error);
    read_rows(&ac_csv_format,
              (ac_read_options){.reference = &(ac_header){.cols = 2, .columns = columns}});
}

static void read_narrower(void) {
    read_rows(&ac_libsvm_format, (ac_read_options){.reference = &(ac_header){.cols = 2}});
}

static void read_kaldi_table(void) {
    AC_INPUT *input = ac_input_open(path, &error);
    json_auto_t *table = json_object();
    if (input)
        ac_kaldi_read_table(input, table, &error);
}

static void read_question_file(void) {
    AC_INPUT *input = ac_input_open(path, &error);
    AC_RECORD record = {0};
    if (input)
        ac_question_file_read(input, &record, &error);
}

/* Parsing every default anew would take most of a run's time. */
static ac_config *empty_config(void) {
    static ac_config config;
    if (!config.presets && !ac_config_init(&config, ac_all_sections(), &error))
        abort();
    json_object_clear(config.adopted);
    json_object_clear(config.from_files);
    return &config;
}

static void load_model(void) {
    AC_MODEL model = {0};
    ac_model_load(&model, path, ac_kinds, empty_config(), &error);
}

static void parse_config(void) {
    ac_config *config = empty_config();
    AC_BUFFER printed = {0};
    if (!ac_config_add_file(config, bytes, size, &error))
        return;
    json_auto_t *resolved = ac_config_resolve(config, NULL);
    ac_config_print(resolved, &printed);
}

static void decode_media(void) {
    AC_IMAGE image = {0};

    if (ac_audio_matches(bytes, size))
        ac_audio_decode(&image, bytes, size, size % 2, &error);
    else
        ac_image_decode(&image, bytes, size, size % 2 ? 1 : 3, &error);
}

static bool take_vector(void *context, const char *word, const float *vector, size_t count,
                        ac_error *unused) {
    (void)context, (void)unused;
    return strlen(word) + count > 0 && vector[count - 1] == vector[count - 1];
}

/* The three small parsers of lines each get every input. */
static void read_words(void) {
    AC_INPUT *input = ac_input_open(path, &error);
    AC_STRINGS labels = {0};
    AC_SCOPED(ac_alignment_free) ac_alignment alignment = {0};
    if (input)
        ac_labels_read(input, &labels, &error);
    ac_glove_read(path, take_vector, NULL, &error);
    ac_alignment_read(&alignment, path, 16000, &error);
}

static void read_other_arrays(void) {
    read_rows(&ac_idx_format, (ac_read_options){0});
    read_rows(&ac_cifar_format, (ac_read_options){0});
}

/* Detection, gzip and lists of files. */
static void read_anything(void) {
    drain(ac_source_open(&(ac_source){&(const char *){path}, .count = 1}, &error));
}

static const struct target {
    const char *name;
    const ac_format *format;
    void (*also)(void);
} targets[] = {
    {"acs", &ac_acs_format, NULL},
    {"arrays", &ac_npy_format, read_other_arrays},
    {"config", NULL, parse_config},
    {"csv", &ac_csv_format, read_table_in_other_ways},
    {"detect", NULL, read_anything},
    {"kaldi", &ac_kaldi_format, read_kaldi_table},
    {"libsvm", &ac_libsvm_format, read_narrower},
    {"media", NULL, decode_media},
    {"npz", &ac_npz_format, NULL},
    {"questions", &ac_question_lines_format, read_question_file},
    {"safetensors", &ac_tensor_format, load_model},
    {"words", NULL, read_words},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
    static int file = -1;
    if (file < 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    if (ftruncate(file, 0) != 0 || pwrite(file, data, length, 0) != (ssize_t)length)
        abort();
    bytes = (const char *)data;
    size = length;
    for (const struct target *target = targets; target < targets + AC_COUNT(targets); target++) {
        if (strcmp(target->name, program_invocation_short_name) != 0)
            continue;
        if (target->format)
            read_rows(target->format, (ac_read_options){0});
        if (target->also)
            target->also();
        return 0;
    }
    abort();
}
