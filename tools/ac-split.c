#include "cli/streaming.h"
#include "cli/tool.h"
#include "dataset/collection.h"
#include "dataset/file_list.h"
#include "dataset/subset.h"
#include "format/csv.h"
#include "format/csv_lines.h"
#include "format/formats.h"
#include "io/extensions.h"
#include <string.h>

typedef struct {
    const char *name;
    ac_part which;
    const char *path, *labels_path;
    ac_data_output output;
} part;

static part train = {"train", .which = AC_TRAIN_PART};
static part test = {"test", .which = AC_TEST_PART};
static const char *format_name;

static const ac_option options[] = {
    {"train", 0, "FILE", "The training part, in the format of its extension", .text = &train.path,
     .file_use = AC_WRITES_FILE, .format = &format_name},
    {"test", 0, "FILE", "The test part", .text = &test.path, .file_use = AC_WRITES_FILE,
     .format = &format_name},
    {"train-labels-out", 0, "FILE",
     "Where the training labels go, if the format of --train holds none",
     .text = &train.labels_path, .file_use = AC_WRITES_FILE, .extensions = AC_LABEL_EXTENSIONS},
    {"test-labels-out", 0, "FILE", "Where the test labels go, if the format of --test holds none",
     .text = &test.labels_path, .file_use = AC_WRITES_FILE, .extensions = AC_LABEL_EXTENSIONS},
    {"format", 0, "NAME", "The format of both parts: ", ac_append_write_formats,
     .text = &format_name},
    {0},
};

static bool open_part(ac_run *run, part *target, ac_error *error) {
    return ac_run_output(run, target->path, &target->output.data, error) &&
           ac_run_output(run, target->labels_path, &target->output.labels, error);
}

/* The separator of the parts' format, if they are the same kind of text table; otherwise 0. Inputs
 * of several formats can be joined only as numbers, so they give 0 too. */
static char separator_of_parts(const ac_run *run) {
    for (size_t i = 1; i < run->input_count; i++)
        if (strcasecmp(ac_extension(run->inputs[i]), ac_extension(run->inputs[0])) != 0)
            return '\0';
    ac_error ignored;
    const ac_format *first =
        ac_write_format_for(train.path ? train.path : test.path, format_name, &ignored);
    if (first != ac_write_format_for(test.path ? test.path : train.path, format_name, &ignored))
        return '\0';
    if (first == &ac_csv_format)
        return ',';
    return first == &ac_tsv_format ? '\t' : '\0';
}

/* Samples that are files are written as a list of their paths. */
static const ac_format *choose_format(const ac_header *header, const char *path, ac_error *error) {
    if (ac_is_csv_lines(header))
        return &ac_csv_lines_format;
    if (header->cols)
        return ac_write_format_for(path, format_name, error);
    return ac_check_extension(path, "tsv, csv or txt", error) ? &ac_file_list_format : NULL;
}

static bool write_part(ac_run *run, const ac_collection *samples, const uint32_t *parts,
                       part *target, ac_error *error) {
    AC_READER *reader =
        ac_subset_open(ac_collection_open(samples, error),
                       (ac_subset){parts, samples->strata.count, target->which, false}, error);
    if (!reader)
        return false;
    ac_json_set_count(run->report, target->name, reader->header.expected);
    if (!target->output.data)
        return true;
    if (reader->header.expected == 0)
        return ac_fail(error, AC_BAD_DATA, "the %s part would be empty", target->name);
    target->output.format = choose_format(&samples->header, target->path, error);
    /* A table that is not passed on as text would otherwise lose its names. */
    target->output.shows_names = samples->header.streams_names && target->output.format &&
                                 target->output.format->holds_names;
    AC_CHAIN chain = {.reader = reader};
    return target->output.format && ac_write_chain(&chain, &target->output, NULL, error);
}

static bool run_split(ac_run *run, ac_error *error) {
    if (!train.path && !test.path)
        return ac_fail(error, AC_BAD_USAGE, "give --train FILE and --test FILE");
    if (!open_part(run, &train, error) || !open_part(run, &test, error))
        return false;

    ac_source source = ac_run_source(run);
    source.options.keeps_text = separator_of_parts(run);
    AC_READER *reader = ac_source_open(&source, error);
    AC_COLLECTION samples = {0};
    if (!reader || !ac_collection_load(&samples, reader, error))
        return false;
    ac_split_settings settings = {0};
    ac_config_read(&run->config, &ac_split_section, &settings);
    uint32_t *parts = AC_NEW(&run->arena, uint32_t, samples.strata.count);
    ac_json_set_count(run->report, "classes", ac_classes_count(&samples.classes));
    return ac_arena_check(&run->arena, error) &&
           ac_split(&settings, samples.strata, ac_config_seed(&run->config), parts, error) &&
           write_part(run, &samples, parts, &train, error) &&
           write_part(run, &samples, parts, &test, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-split",
        .summary = "split labelled data into a training and a test part",
        .description = "Makes a seeded split with the same share of every class. A folder of "
                       "images, with a subfolder for each class, gives lists of paths and labels. "
                       "Rows keep their order, and those of a text table are written as they were, "
                       "under its header.",
        .examples =
            "ac-split -s split.train_per_class=100 scene15/ --train train.tsv --test test.tsv\n"
            "ac-split -s input.label_column=species table.csv --train train.csv --test test.csv\n"
            "ac-split --seed 3 x.npy --labels y.npy --train train.acs --test test.acs",
        .keys = AC_KEYS("split"),
        .options = AC_OPTIONS(options),
        .needs_no_blas = true,
        .run = run_split,
    };
    return ac_tool_main(&tool, argc, argv);
}
