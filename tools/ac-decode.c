#include "cli/streaming.h"
#include "cli/tool.h"
#include "kinds/kinds.h"
#include "model/atom_names.h"
#include "model/model.h"

static bool run_decode(ac_run *run, ac_error *error) {
    ac_data_output output;
    AC_MODEL model = {0};
    if (!ac_open_data_output(run, &output, error) || !ac_run_load_model(run, &model, error) ||
        !ac_require_decoder(model.kind, error))
        return false;
    AC_SCOPED(ac_header_free) ac_header codes = {AC_CODES, .cols = ac_model_code_size(&model)};
    if (!ac_name_codes(&model, &codes, error))
        return false;
    AC_READER *reader = ac_run_open(run, &codes, error);
    AC_CHAIN chain = {.reader = reader};
    return reader && model.kind->add_decoder(&model, &chain, error) &&
           ac_write_chain(&chain, &output, run->report, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-decode",
        .summary = "the rows that sparse codes stand for",
        .description =
            "Multiplies codes by the dictionary's atoms, and undoes the centring and scaling that "
            "the rows had before they were coded. Only an .acs stream carries each patch's mean "
            "and each row's length; for any other file a warning says what was lost.",
        .examples = "ac-encode -m dict.safetensors signals.npy | ac-decode -m dict.safetensors -o "
                    "rebuilt.npy",
        .keys = AC_KEYS("input.normalize"),
        .options = AC_OPTIONS(ac_model_options, ac_data_output_options),
        .adopt_settings = ac_adopt_model_settings,
        .run = run_decode,
    };
    return ac_tool_main(&tool, argc, argv);
}
