#include "cli/tool.h"
#include "dataset/folder.h"
#include "jobs/unpatch.h"

static const char *output_path;
static const char *format_name;

static const ac_option options[] = {
    {"output", 'o', "FILE",
     "The output, in the format of its extension, or FOLDER/ for a file for each signal. Default: "
     "standard output",
     .text = &output_path, .file_use = AC_WRITES_FILE, .format = &format_name},
    {"format", 0, "NAME", "The output's format: " AC_SIGNAL_FORMATS, .text = &format_name},
    {0},
};

static bool run_unpatch(ac_run *run, ac_error *error) {
    const char *path = output_path ? output_path : "-";
    ac_unpatch_request request = {.folder = ac_names_folder(path) ? path : NULL};
    if (!ac_signal_format_for(request.folder ? "" : path, format_name, &request.format, error))
        return false;
    if (!request.folder && !ac_run_output(run, path, &request.output, error))
        return false;
    AC_READER *patches = ac_run_open(run, NULL, error);
    request.patches = patches;
    size_t count;
    if (!patches || !ac_unpatch_stream(&request, &count, error))
        return false;
    ac_json_set_count(run->report, "samples", count);
    return true;
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-unpatch",
        .summary = "the images or sounds that patches were cut from",
        .description =
            "Gives each patch its mean back, puts it in its place, and averages patches where they "
            "overlap. The result has the units and the depth of the original. Every pixel needs a "
            "patch, so unless the step is 1, cut them with patches.cover=true.",
        .examples = "ac-patches -s patches.cover=true photo.png | ac-encode -m dict.safetensors | "
                    "ac-decode -m dict.safetensors | ac-unpatch -o rebuilt.png\nac-unpatch "
                    "patches.acs -o rebuilt/",
        .options = AC_OPTIONS(options),
        .needs_no_blas = true,
        .run = run_unpatch,
    };
    return ac_tool_main(&tool, argc, argv);
}
