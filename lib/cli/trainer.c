#include "cli/trainer.h"

#include "base/log.h"
#include "base/text.h"
#include "format/formats.h"
#include "model/input.h"
#include "model/model.h"
#include "model/training.h"
#include "record/writer.h"

#include <string.h>
#include <sys/stat.h>

ac_extra_input ac_validation_input;
ac_extra_input ac_test_input;

const ac_option ac_held_out_options[] = {
    {"validation", 0, "INPUT", "Held-out data to watch during training",
     .text = &ac_validation_input.path, .file_use = AC_READS_FILE},
    {"validation-labels", 0, "FILE", "The labels of that data",
     .text = &ac_validation_input.labels_path, .file_use = AC_READS_FILE},
    {"test", 0, "INPUT", "Held-out data to score at the end", .text = &ac_test_input.path,
     .file_use = AC_READS_FILE},
    {"test-labels", 0, "FILE", "The labels of that data", .text = &ac_test_input.labels_path,
     .file_use = AC_READS_FILE},
    {0},
};

static const char *output_path;
static const char *format_name;
static ac_journal_options journal;
static ac_option_number checkpoint_seconds = {0, 1e9, .value = 30};
static bool force;

const ac_option ac_trainer_options[] = {
    {"output", 'o', "FILE", "The model, as safetensors. Default: standard output",
     .text = &output_path, .file_use = AC_WRITES_FILE, .format = &format_name},
    {"format", 0, "NAME", "The model's format: safetensors, or for a dictionary's atoms alone ",
     ac_append_write_formats, .text = &format_name},
    {"log", 0, "FILE", "Write progress as JSON Lines", .text = &journal.log_path,
     .file_use = AC_WRITES_FILE, .extensions = AC_JSON_EXTENSIONS},
    {"checkpoint", 0, "FILE", "Save the run's state here, also on SIGINT and SIGTERM",
     .text = &journal.checkpoint_path, .file_use = AC_UPDATES_FILE, .extensions = "safetensors"},
    {"checkpoint-every", 0, "SECONDS", "The time between checkpoints. Default: 30",
     .number = &checkpoint_seconds},
    {"resume", 0, NULL, "Continue from the checkpoint, if it exists", .flag = &journal.resume},
    {"force", 0, NULL,
     "Accept held-out data or starting weights that were made differently from the training data",
     .flag = &force},
    {0},
};

/* The log and the checkpoint are written later, but an unwritable one should stop the run now. */
static bool check_writable(const char *path, ac_error *error) {
    struct stat status;
    if (!path || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        return true;
    AC_OUTPUT *trial = ac_output_open(path, error);
    return trial != NULL;
}

static bool read_journal_options(ac_run *run, ac_journal_options *options, ac_error *error) {
    *options = journal;
    options->checkpoint_seconds = checkpoint_seconds.value;
    options->config = &run->config;
    const char *checkpoint = options->checkpoint_path;
    if (options->resume && !checkpoint)
        return ac_fail(error, AC_BAD_USAGE, "--resume needs --checkpoint FILE");
    if (checkpoint && strcmp(checkpoint, "-") == 0)
        return ac_fail(error, AC_BAD_USAGE, "--checkpoint needs a file of its own");
    if (options->log_path && strcmp(options->log_path, "-") == 0 && !ac_run_take_stdout(run, error))
        return false;
    return check_writable(options->log_path, error) && check_writable(checkpoint, error);
}

/* Sets `format` to NULL for safetensors, the format of any name that asks for no other. */
static bool choose_format(const ac_model_kind *kind, const ac_format **format, ac_error *error) {
    const char *path = output_path ? output_path : "-";
    if (!ac_weights_format_for(path, format_name, NULL, format, error))
        return false;
    /* Users name models so, and mean no data format by it. */
    bool names_model =
        ac_has_suffix(path, ".acs") || (!kind->main_tensor && ac_has_suffix(path, ".svm"));
    if (!format_name && names_model)
        *format = NULL;
    return !*format || kind->main_tensor ||
           ac_fail(error, AC_BAD_USAGE, "%s is saved as safetensors, not as %s", kind->noun,
                   (*format)->name);
}

static bool write_model(ac_model *model, const ac_format *format, ac_output *output,
                        ac_error *error) {
    if (!format)
        return ac_model_file_write(&model->file, output, error);
    ac_matrix matrix;
    ac_info("a .%s file keeps neither the settings nor how the data was made, so give ac-encode "
            "the same config",
            format->name);
    return ac_tensors_get_matrix(&model->file.tensors, model->kind->main_tensor, &model->arena,
                                 &matrix, error) &&
           ac_write_matrix(output, format, matrix, error);
}

static bool open_held_out(const ac_run *run, const ac_training *training,
                          const ac_extra_input *input, const char *option, ac_reader **reader,
                          ac_error *error) {
    if (!input->path)
        return !input->labels_path ||
               ac_fail(error, AC_BAD_USAGE, "%s-labels needs %s", option, option);
    const ac_header *trained_on = &training->data->header;
    ac_source source = ac_training_source(training->kind, ac_run_extra_source(run, input));
    source.options.reference = trained_on;
    *reader = ac_adapt_input(training->kind, ac_source_open(&source, error), &run->config,
                             trained_on, error);
    if (!*reader)
        return false;
    return ac_require_compatible(&(*reader)->header, trained_on, force, error) ||
           ac_fail_in(error, "%s", option);
}

static bool score(ac_run *run, ac_model *model, const char *name, ac_reader *reader,
                  ac_error *error) {
    if (!reader)
        return true;
    AC_CHAIN chain = {.reader = reader};
    AC_SCORES scores = {0};
    if (!ac_model_evaluate(model, &chain, NULL, &scores, error))
        return false;
    ac_warn_if_trivial(&scores, name);
    json_t *report = json_object();
    ac_report_evaluation(model, &chain, &scores, report);
    json_object_set_new(run->report, name, report);
    return true;
}

bool ac_run_trainer(ac_run *run, const ac_model_kind *kind, ac_error *error) {
    ac_training training = {kind, &run->config, .force = force};
    const ac_format *format;
    ac_output *output;
    if (!ac_check_settings(kind, &run->config, error) || !choose_format(kind, &format, error) ||
        !ac_run_output(run, output_path ? output_path : "-", &output, error) ||
        !ac_require_writable_as(output, format, error) ||
        !read_journal_options(run, &training.journal, error))
        return false;
    if (journal.resume &&
        !ac_keep_former_values(&run->config, kind->training_keys, journal.checkpoint_path, error))
        return false;

    ac_source source = ac_training_source(kind, ac_run_source(run));
    AC_READER *data =
        ac_adapt_input(kind, ac_source_open(&source, error), &run->config, NULL, error);
    AC_READER *validation = NULL;
    AC_READER *test = NULL;
    training.data = data;
    if (!data ||
        !open_held_out(run, &training, &ac_validation_input, "--validation", &validation, error) ||
        !open_held_out(run, &training, &ac_test_input, "--test", &test, error))
        return false;
    training.validation = kind->trains_with_validation ? validation : NULL;

    AC_MODEL model = {0};
    AC_TRAINING_RESULT result = {0};
    if (!ac_train(&training, &model, &result, error) ||
        !ac_model_prepare(&model, &run->config, error) ||
        !write_model(&model, format, output, error))
        return false;
    ac_report_training(kind, &result, run->report);

    ac_reader *unscored_validation = training.validation ? NULL : validation;
    if (score(run, &model, "validation", unscored_validation, error) &&
        score(run, &model, "test", test, error))
        return true;
    /* A fault in the held-out data must not cost the training: the model is whole, so keep it. */
    ac_error ignored;
    if (ac_output_commit(output, &ignored))
        ac_error_prefix(error, "the model was saved, but it could not be scored");
    return false;
}
