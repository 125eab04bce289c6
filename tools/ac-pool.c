#include "cli/streaming.h"
#include "cli/tool.h"
#include "features/pool_stage.h"

static bool run_pool(ac_run *run, ac_error *error) {
    return ac_run_stage(run, NULL, ac_add_pool, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-pool",
        .summary = "one spatial-pyramid vector for each image",
        .description =
            "Takes the largest or the mean |code| of each atom in each cell of a pyramid, for each "
            "patch size apart, and scales the result to length 1.",
        .examples = "ac-sift train.tsv | ac-encode -m dict.safetensors | ac-pool -o pooled.acs",
        .keys = AC_KEYS("pool"),
        .options = AC_OPTIONS(ac_data_output_options),
        .needs_no_blas = true,
        .run = run_pool,
    };
    return ac_tool_main(&tool, argc, argv);
}
