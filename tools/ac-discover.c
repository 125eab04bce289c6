#include "cli/tool.h"
#include "cli/trainer.h"
#include "kinds/dictionary_discovery.h"

static ac_model_kind kind;

static bool run_discovery(ac_run *run, ac_error *error) {
    return ac_run_trainer(run, &kind, error);
}

int main(int argc, char **argv) {
    kind = ac_discovered_dictionary_kind();
    const ac_tool tool = {
        .name = "ac-discover",
        .summary = "find the atoms that made the data, their number, and the noise",
        .description =
            "Needs no settings. It writes an ordinary dictionary, with each atom's uses, its "
            "nearest "
            "neighbour, and its stability: the share of searches on resampled rows that found it "
            "again. The number of atoms is chosen unless dictionary.atoms is given. It says so "
            "when "
            "the data has no such answer.",
        .examples = "ac-discover x.npy -o dict.safetensors --json\n"
                    "ac-discover -s dictionary.atoms=128 --tau 0.6 x.npy -o dict.safetensors\n"
                    "ac-discover -s input.samples=columns -s coding.noise_model=counts catalog.csv "
                    "-o parts.safetensors",
        .model_keys = kind.training_keys,
        .options = AC_OPTIONS(ac_trainer_options, ac_held_out_options),
        .run = run_discovery,
    };
    return ac_tool_main(&tool, argc, argv);
}
