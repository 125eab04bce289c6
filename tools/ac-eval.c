#include "cli/streaming.h"
#include "cli/tool.h"
#include "model/model.h"

static const char *predictions_path;
static bool writes_probabilities;
static bool shows_names;

static const ac_option options[] = {
    {"predictions", 0, "FILE",
     "Write a table of key, label, predicted class and score; .npy holds the classes alone",
     .text = &predictions_path, .file_use = AC_WRITES_FILE},
    {"probabilities", 0, NULL, "Add a column p:CLASS for each class to a network's predictions",
     .flag = &writes_probabilities},
    {"names", 0, NULL, "Use the names of the samples as the keys of the predictions",
     .flag = &shows_names},
    {0},
};

static bool run_eval(ac_run *run, ac_error *error) {
    ac_output *predictions;
    if (writes_probabilities && !predictions_path)
        return ac_fail(error, AC_BAD_USAGE, "--probabilities needs --predictions FILE");
    if (!ac_run_output(run, predictions_path, &predictions, error))
        return false;
    AC_MODEL model = {0};
    AC_READER *reader = ac_run_open_for_model(run, &model, error);
    if (reader && shows_names)
        reader->header.has_keys = reader->header.has_row_names;
    model.writes_probabilities = writes_probabilities;
    AC_CHAIN chain = {.reader = reader};
    AC_SCORES scores = {0};
    if (!reader || !ac_model_evaluate(&model, &chain, predictions, &scores, error))
        return false;
    ac_warn_if_trivial(&scores, "measured");
    ac_report_evaluation(&model, &chain, &scores, run->report);
    return true;
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-eval",
        .summary = "measure a model on data",
        .description = "For a classifier, gives the accuracy, the accuracy of each class and the "
                       "confusion matrix; classes are matched by name. For a regression, gives the "
                       "root mean squared error and r2. For a dictionary, gives the "
                       "objective and the sparsity. A network adds its share of active units, and "
                       "on aligned speech the phone error rate.",
        .examples = "ac-eval -m svm.safetensors pooled.acs --json --predictions predicted.tsv\n"
                    "ac-eval -m mlp.safetensors -s input.key_column=id new.csv --predictions "
                    "out.csv --probabilities\n"
                    "ac-eval -m dict.safetensors heldout.npy",
        .keys = AC_KEYS("input.normalize", "image.skip_bad", "coding", "sparsity.k", "decode"),
        .options = AC_OPTIONS(ac_model_options, options),
        .report_style = AC_PRINTS_REPORT,
        .adopt_settings = ac_adopt_model_settings,
        .can_mask = true,
        .run = run_eval,
    };
    return ac_tool_main(&tool, argc, argv);
}
