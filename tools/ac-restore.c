#include "cli/tool.h"
#include "dataset/folder.h"
#include "jobs/restore_folder.h"
#include "kinds/kinds.h"
#include "model/model.h"

static const char *output_path;
static const char *format_name;
static const char *model_path;
static ac_extra_input mask;
static ac_extra_input holes;
static ac_extra_input reference;

static const ac_option options[] = {
    {"output", 'o', "FILE",
     "The output, in the format of its extension, or FOLDER/ for a file for each input. Default: "
     "standard output",
     .text = &output_path, .file_use = AC_WRITES_FILE, .format = &format_name},
    {"format", 0, "NAME", "The output's format: " AC_SIGNAL_FORMATS, .text = &format_name},
    {"model", 'm', "FILE", "A dictionary of patches to use, in place of one learned from the input",
     .text = &model_path, .file_use = AC_READS_FILE},
    {"mask", 0, "FILE",
     "An image or array of the input's size that is black, transparent or 0 where the input is "
     "missing",
     .text = &mask.path, .file_use = AC_READS_FILE},
    {"holes", 0, "FILE",
     "The opposite of --mask: it is white, or not 0, where the input is missing",
     .text = &holes.path, .file_use = AC_READS_FILE},
    {"reference", 0, "FILE", "The clean signal, against which the report gives the result's psnr",
     .text = &reference.path, .file_use = AC_READS_FILE},
    {0},
};

static bool run_restore(ac_run *run, ac_error *error) {
    if (mask.path && holes.path)
        return ac_fail(error, AC_BAD_USAGE, "give --mask or --holes, not both");
    const char *path = output_path ? output_path : "-";
    bool is_folder = ac_names_folder(path);
    const ac_model_kind *const kinds[] = {&ac_dictionary_kind, NULL};
    AC_MODEL model = {0};
    ac_output *output = NULL;
    ac_restore_request request = {
        .config = &run->config,
        .source = ac_run_source(run),
        .mask = ac_run_extra_source(run, holes.path ? &holes : &mask),
        .reference = ac_run_extra_source(run, &reference),
        .mask_sense = holes.path ? AC_WHITE_MARKS_HOLES : AC_BLACK_MARKS_HOLES,
        .dictionary = model_path ? &model : NULL,
    };
    if (!ac_signal_format_for(is_folder ? "" : path, format_name, &request.format, error) ||
        (!is_folder && !ac_run_output(run, path, &output, error)))
        return false;
    if (model_path && !ac_model_load(&model, model_path, kinds, &run->config, error))
        return false;
    return is_folder ? ac_restore_into_folder(&request, path, model_path, run->report, error)
                     : ac_restore_file(&request, output, run->report, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-restore",
        .summary = "remove noise from an image or a sound, or fill in what is missing",
        .description = "Takes a grey or colour image, a stack of pages, a sound, an array, or a "
                       "folder of these. It estimates the noise (white, growing with the signal, "
                       "or correlated), learns a dictionary from the "
                       "input's own patches, and rebuilds each patch from a few atoms. Values that "
                       "are NaN, or that a mask marks, are filled in.",
        .examples = "ac-restore noisy.png -o clean.png\nac-restore stack.tif -o clean.tif\n"
                    "ac-restore photos/ -o clean/\nac-restore -s restore.noise=25 noisy.npy -o "
                    "clean.npy\nac-restore --mask known.png holes.png -o filled.png",
        .keys = AC_KEYS("restore", "diversity.tau", "image.skip_bad"),
        .options = AC_OPTIONS(options),
        .run = run_restore,
    };
    return ac_tool_main(&tool, argc, argv);
}
