#include "cli/streaming.h"
#include "cli/tool.h"
#include "features/fbank_stage.h"

static bool run_fbank(ac_run *run, ac_error *error) {
    ac_data_output output;
    if (!ac_open_data_output(run, &output, error))
        return false;
    ac_source source = ac_run_source(run);
    const char *alignments = ac_source_take_label_folder(&source);
    AC_READER *reader = ac_source_open(&source, error);
    AC_CHAIN chain = {.reader = reader};
    return reader && ac_add_fbank(&chain, &run->config, alignments, error) &&
           ac_write_chain(&chain, &output, run->report, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-fbank",
        .summary = "log mel filter banks of speech",
        .description =
            "Reads WAV, FLAC and SPHERE files, folders or lists, and writes an utterance of frames "
            "for each. With --labels DIR, each frame gets the phone of the .phn or .lab file of "
            "the same name, and frames outside the alignment are left out.",
        .examples = "ac-fbank wav/ --labels lab/ -o train.acs\n"
                    "ac-fbank speech.flac -o frames.ark",
        .keys = AC_KEYS("fbank"),
        .options = AC_OPTIONS(ac_data_output_options),
        .run = run_fbank,
    };
    return ac_tool_main(&tool, argc, argv);
}
