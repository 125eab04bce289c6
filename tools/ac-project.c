#include "base/text.h"
#include "cli/tensor_options.h"
#include "cli/tool.h"
#include "format/formats.h"
#include "jobs/project.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool read_shape(const char *text, ac_project_request *request, ac_error *error) {
    char *end;
    request->rows = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && *end && strchr("x,", *end) &&
        isdigit((unsigned char)end[1]))
        request->cols = strtoull(end + 1, &end, 10);
    return (request->rows && request->cols && !*end) ||
           ac_fail(error, AC_BAD_USAGE, "--shape takes ROWSxCOLUMNS, such as 16x5, not '%s'", text);
}

static const char *output_path;
static const char *format_name;

static bool minimize;
static const char *shape;

static const ac_option options[] = {
    {"output", 'o', "FILE",
     "The output, in the format of its extension. Without one, a safetensors input stays "
     "safetensors, and any other becomes .npy. A model folder or an index of shards needs a folder",
     .text = &output_path, .file_use = AC_WRITES_FILE, .format = &format_name},
    {"format", 0, "NAME", "The output's format: safetensors, ", ac_append_write_formats,
     .text = &format_name},

    {"minimize", 0, NULL, "Search for the lowest coherence, however far the rows move",
     .flag = &minimize},
    {"shape", 0, "ROWSxCOLUMNS", "Start from random unit rows, in place of an input",
     .text = &shape},
    {0},
};

static bool check_output_folder(const char *input, ac_error *error) {
    bool names_folder = output_path && !format_name && !ac_names_open_stream(output_path) &&
                        !ac_names_weights(output_path) && !ac_has_suffix(output_path, ".npy");
    return names_folder ||
           ac_fail(error, AC_BAD_USAGE,
                   "%s stands for several files, so the output is a folder; give -o FOLDER, and no "
                   "--format",
                   input);
}

static bool run_project(ac_run *run, ac_error *error) {
    ac_project_request request = {.config = &run->config,
                                  .source = ac_run_source(run),
                                  .choice = ac_chosen_tensors(),
                                  .minimize = minimize,
                                  .format = format_name,
                                  .report = run->report};
    if (shape && run->has_inputs)
        return ac_fail(error, AC_BAD_USAGE, "give an input or --shape, not both");
    if (shape && !read_shape(shape, &request, error))
        return false;
    if (ac_is_folder_or_index(run->inputs[0])) {
        request.output_folder = output_path;
        return check_output_folder(run->inputs[0], error) && ac_project_file(&request, error);
    }
    return ac_run_output(run, output_path ? output_path : "-", &request.output, error) &&
           ac_project_file(&request, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-project",
        .summary = "nearby weights that obey tau",
        .description =
            "Turns the units of a matrix, a safetensors file, a sharded checkpoint or a model "
            "folder as little as it can, so that every pair has |cos| <= tau after rounding to the "
            "file's type. Their lengths, and all other tensors, stay as they are. A unit is a row, "
            "unless project.layout says otherwise or the layer is recognized. Without --tensor it "
            "moves the constrained matrices of our models, and every matrix of others except "
            "depthwise filters and a folder's embeddings, masks and tables of biases.",
        .examples = "ac-project --tau 0.3 weights.npy -o spread.npy\n"
                    "ac-project --tau 0.5 --tensor 'encoder.*.weight' model.safetensors -o "
                    "out.safetensors\n"
                    "ac-project --tau 0.5 distilgpt2/ -o capped/\n"
                    "ac-project --minimize --shape 16x6 -o frame.csv",
        .keys = AC_KEYS("diversity.tau", "diversity.layer_tau", "project"),
        .options = AC_OPTIONS(options, ac_tensor_options),
        .may_replace_input = true,
        .run = run_project,
    };
    return ac_tool_main(&tool, argc, argv);
}
