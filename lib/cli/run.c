
#include "cli/run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool ac_run_take_stdout(ac_run *run, ac_error *error) {
    if (run->stdout_taken)
        return ac_fail(error, AC_BAD_USAGE,
                       "both the data and another output would go to standard output; send the "
                       "data to a file with -o, or the report with --report");
    run->stdout_taken = true;
    return true;
}

bool ac_run_output(ac_run *run, const char *path, ac_output **output, ac_error *error) {
    *output = NULL;
    if (!path)
        return true;
    if (ac_names_stdout(path) && !ac_run_take_stdout(run, error))
        return false;

    if (run->output_count == AC_MAX_OUTPUTS)
        return ac_fail(error, AC_BAD_USAGE, "too many outputs");
    *output = ac_output_open(path, error);
    if (!*output)
        return false;
    run->outputs[run->output_count++] = *output;
    return true;
}

ac_source ac_run_source(const ac_run *run) {
    ac_source source = {run->inputs, run->input_count, .labels_path = run->options->labels_path,
                        .can_mask = run->tool->can_mask};
    source.options = ac_read_options_from(&run->config);
    return source;
}

ac_source ac_run_extra_source(const ac_run *run, const ac_extra_input *input) {
    ac_source source = ac_run_source(run);
    source.paths = &input->path;
    source.count = input->path ? 1 : 0;
    source.labels_path = input->labels_path;
    return source;
}

ac_reader *ac_run_open(const ac_run *run, const ac_header *reference, ac_error *error) {
    ac_source source = ac_run_source(run);
    source.options.reference = reference;
    return ac_source_open(&source, error);
}
