#include "cli/tensor_options.h"
#include "cli/tool.h"
#include "jobs/inspect.h"

static const char *plot_path;
static const char *atoms_path;
static bool wants_bounds;
static const char *match_path;
static ac_option_number match_cosine = {0, 1, .value = 0.95};

static const ac_option options[] = {
    {"plot", 0, "FILE.svg", "Draw a histogram of each matrix's angles, with tau marked",
     .text = &plot_path, .file_use = AC_WRITES_FILE, .extensions = "svg or html"},
    {"atoms", 0, "FILE.png", "Draw the rows of the first matrix", .text = &atoms_path,
     .file_use = AC_WRITES_FILE, .extensions = "png"},
    {"bounds", 0, NULL,
     "Evaluate the paper's Theorems 1 to 3 for the model. With bounds.m and no input, evaluate "
     "them for the keys bounds.*",
     .flag = &wants_bounds},
    {"match", 0, "FILE",
     "Pair the rows one to one with those of another dictionary or matrix, whatever their order, "
     "signs and lengths, and count the close pairs",
     .text = &match_path, .file_use = AC_READS_FILE},
    {"match-cosine", 0, "X", "The |cos| from which such a pair counts. Default: 0.95",
     .number = &match_cosine},
    {0},
};

static bool run_inspect(ac_run *run, ac_error *error) {
    if (wants_bounds && !run->has_inputs && ac_config_is_set(&run->config, "bounds.m"))
        return ac_inspect_bounds(NULL, NULL, &run->config, run->report, error);
    if (match_cosine.is_given && !match_path)
        return ac_fail(error, AC_BAD_USAGE, "--match-cosine needs --match FILE");
    ac_inspection inspection = {.config = &run->config,
                                .source = ac_run_source(run),
                                .choice = ac_chosen_tensors(),
                                .wants_bounds = wants_bounds,
                                .match = {match_path, match_cosine.value},
                                .report = run->report};
    if (!ac_run_output(run, plot_path, &inspection.plot, error) ||
        !ac_run_output(run, atoms_path, &inspection.atoms, error))
        return false;
    if (inspection.atoms && !ac_output_require_binary(inspection.atoms, error))
        return false;
    return ac_inspect(&inspection, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-inspect",
        .summary = "describe a model, a stream or a matrix",
        .description =
            "Checks a file or a model folder, and gives its shapes, its settings and its lineage, "
            "which is the stages that made it. For each matrix it gives the coherence, the largest "
            "|cos| between two units, and counts the pairs at tau. It also gives the number of "
            "nonzeros up to which that coherence guarantees that codes are recovered exactly. "
            "--tau "
            "applies to matrices that have none of their own.",
        .examples = "ac-inspect dict.safetensors --plot angles.svg --atoms atoms.png\n"
                    "ac-inspect --tau 0.3 weights.npy --json\n"
                    "ac-inspect seed1.safetensors --match seed2.safetensors\n"
                    "ac-inspect distilgpt2/ --tensor '*.c_fc.weight'\n"
                    "ac-inspect --bounds --tau 0.1 -s 'bounds={n: 1e9, m: 256, d: 128, k: 5}'",
        .keys = AC_KEYS("diversity.tau", "diversity.layer_tau", "project", "bounds"),
        .options = AC_OPTIONS(ac_tensor_options, options),
        .report_style = AC_PRINTS_REPORT,
        .can_mask = true,
        .run = run_inspect,
    };
    return ac_tool_main(&tool, argc, argv);
}
