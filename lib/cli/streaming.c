#include "cli/streaming.h"

#include "base/log.h"
#include "format/formats.h"
#include "format/labelled_writer.h"
#include "kinds/kinds.h"
#include "model/input.h"
#include "model/model.h"
#include "record/writer.h"

static const char *output_path;
static const char *format_name;
static const char *labels_path;
static bool shows_names;

const ac_option ac_data_output_options[] = {
    {"output", 'o', "FILE",
     "The output, in the format of its extension. Default: an .acs stream on standard output",
     .text = &output_path, .file_use = AC_WRITES_FILE, .format = &format_name},
    {"format", 0, "NAME", "The output's format: ", ac_append_write_formats, .text = &format_name},
    {"labels-out", 0, "FILE", "Write a label for each row, as .npy or text", .text = &labels_path,
     .file_use = AC_WRITES_FILE, .extensions = AC_LABEL_EXTENSIONS},
    {"names", 0, NULL, "Write the names of samples, features and atoms, in CSV or .acs",
     .flag = &shows_names},
    {0},
};

static const char *model_path;
static bool force;

const ac_option ac_model_options[] = {
    {"model", 'm', "FILE", "The model, or a plain matrix as a dictionary", .text = &model_path,
     .file_use = AC_READS_FILE},
    {"force", 0, NULL, "Accept data that was made differently from the model's training data",
     .flag = &force},
    {0},
};

bool ac_open_data_output(ac_run *run, ac_data_output *output, ac_error *error) {
    const char *path = output_path ? output_path : "-";
    output->format = ac_write_format_for(path, format_name, error);
    output->shows_names = shows_names;
    return output->format && ac_run_output(run, path, &output->data, error) &&
           ac_require_writable_as(output->data, output->format, error) &&
           ac_run_output(run, labels_path, &output->labels, error);
}

static bool can_show_names(const ac_header *header, const ac_format *format) {
    if (!format->holds_names)
        ac_warn("--names has no effect, since a .%s file holds no names", format->name);
    else if (format->is_text && !header->has_row_names && !header->grouped)
        ac_info("the samples have no names. In a table, input.name_columns says which columns hold "
                "them; a stream has them if it was written with --names");
    return format->holds_names;
}

bool ac_write_chain(ac_chain *chain, const ac_data_output *output, json_t *report,
                    ac_error *error) {
    ac_header header = *ac_chain_header(chain);
    header.shows_names = output->shows_names && can_show_names(&header, output->format);
    AC_WRITER *writer = ac_writer_open(output->data, output->format, &header, error);
    AC_LABELLED_WRITER labelled = {writer, .labels_output = output->labels};
    if (!writer || !ac_chain_run_to_writer(chain, ac_labelled_writer_sink(&labelled), error))
        return false;
    ac_chain_report(chain, report);
    ac_json_set_count(report, "cols", header.cols);
    return ac_labelled_writer_finish(&labelled, error);
}

bool ac_run_stage(ac_run *run, ac_reader *(*wrap)(ac_reader *, ac_error *), ac_stage_adder *add,
                  ac_error *error) {
    ac_data_output output;
    if (!ac_open_data_output(run, &output, error))
        return false;
    AC_READER *reader = ac_run_open(run, NULL, error);
    if (wrap)
        reader = wrap(reader, error);
    AC_CHAIN chain = {.reader = reader};
    return reader && add(&chain, &run->config, error) &&
           ac_write_chain(&chain, &output, run->report, error);
}

const char *ac_given_model_path(void) {
    return model_path;
}

bool ac_run_load_model(ac_run *run, ac_model *model, ac_error *error) {
    if (!model_path)
        return ac_fail(error, AC_BAD_USAGE, "there is no model; give -m FILE");
    model->force = force;
    return ac_model_load(model, model_path, ac_kinds, &run->config, error);
}

ac_reader *ac_run_open_for_model(ac_run *run, ac_model *model, ac_error *error) {
    if (!ac_run_load_model(run, model, error))
        return NULL;
    return ac_adapt_input(model->kind, ac_run_open(run, &model->input, error), &run->config,
                          &model->input, error);
}

bool ac_adopt_model_settings(ac_run *run, ac_error *error) {
    AC_MODEL model = {0};
    return !model_path || ac_model_load(&model, model_path, ac_kinds, &run->config, error);
}
