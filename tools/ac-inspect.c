#include "cli/streaming.h"
#include "pipeline/inspect.h"

static bool run_inspect(ac_run *run, ac_error *error) {
    ac_inspection inspection = {ac_run_source(run), -1, .report = run->report};
    if (ac_config_is_set(&run->config, "diversity.tau"))
        inspection.tau = json_number_value(ac_config_get(&run->config, "diversity.tau"));
    return ac_run_output(run, "plot", NULL, &inspection.plot, error) &&
           ac_run_output(run, "atoms", NULL, &inspection.atoms, error) &&
           (!inspection.atoms || ac_output_require_binary(inspection.atoms, error)) &&
           ac_inspect(&inspection, error);
}

static const ac_option options[] = {
    {"plot", 0, "FILE.svg", "Draw a histogram of each matrix's angles, with tau marked"},
    {"atoms", 0, "FILE.png", "Draw the rows of the first matrix"},
    {0},
};

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-inspect",
        .summary = "describe a model, a stream or a matrix",
        .description = "Checks the file and gives its shapes, settings and lineage, and each "
                       "matrix's coherence and tight pairs. --tau applies to matrices that have "
                       "none of their own, and input.tensor picks matrices by name or glob.",
        .examples = "ac-inspect dict.safetensors --plot angles.svg --atoms atoms.png\n"
                    "ac-inspect --tau 0.3 weights.npy --json",
        .keys = AC_KEYS("diversity.tau"),
        .options = AC_OPTIONS(options, ac_report_output_options),
        .report_is_output = true,
        .run = run_inspect,
    };
    return ac_tool_main(&tool, argc, argv);
}
