/* For tools that turn records into records. */
#ifndef AC_CLI_STREAMING_H
#define AC_CLI_STREAMING_H

#include "cli/run.h"
#include "features/lineage.h"
#include "model/kind.h"
#include "record/format.h"

/* -o, --format, --labels-out and --names. */
extern const ac_option ac_data_output_options[];

/* -m and --force. */
extern const ac_option ac_model_options[];

typedef struct {
    ac_output *data, *labels;
    const ac_format *format;
    bool shows_names;
} ac_data_output;

/* Opens the outputs that those options name. Call it before any work. */
bool ac_open_data_output(ac_run *run, ac_data_output *output, ac_error *error);

/* Runs the chain into them, and fills the report. */
bool ac_write_chain(ac_chain *chain, const ac_data_output *output, json_t *report, ac_error *error);

/* The whole run of a tool with one stage. `wrap` adapts the input, as ac_images_open() does, and
 * may be NULL. */
bool ac_run_stage(ac_run *run, ac_reader *(*wrap)(ac_reader *, ac_error *), ac_stage_adder *add,
                  ac_error *error);

/* The argument of -m, or NULL. */
const char *ac_given_model_path(void);

/* Loads the model that -m names. */
bool ac_run_load_model(ac_run *run, ac_model *model, ac_error *error);

/* Does that, and opens the inputs for it. */
ac_reader *ac_run_open_for_model(ac_run *run, ac_model *model, ac_error *error);

/* The `adopt_settings` of a tool with those options. */
bool ac_adopt_model_settings(ac_run *run, ac_error *error);

#endif
