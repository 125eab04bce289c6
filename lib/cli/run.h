/* A tool, and what it gets to work with while it runs. */
#ifndef AC_CLI_RUN_H
#define AC_CLI_RUN_H

#include "cli/option.h"
#include "config/config.h"
#include "dataset/source.h"
#include "io/output.h"

typedef struct ac_run ac_run;

typedef enum {
    AC_LOGS_SUMMARY,  /* its result is a file, and a short summary goes to standard error */
    AC_PRINTS_REPORT, /* its report is its result, and goes to standard output or -o */
    AC_PRINTS_TEXT,   /* it fills the run's `text` for standard output */
} ac_report_style;

typedef struct {
    const char *name;
    const char *summary;     /* one line */
    const char *description; /* a paragraph */
    const char *examples;    /* lines */
    /* The config keys that it reads, beside the seed and those for reading input. Both may
     * be NULL. */
    ac_keys keys, model_keys;
    const ac_option *const *options; /* beyond the common ones */
    ac_report_style report_style;
    bool may_replace_input; /* -o holds the input in another form, so it may have the same name */
    bool needs_no_blas;     /* it multiplies no matrices, so it can run in less memory */
    bool can_mask;          /* it takes input.missing=mask */
    /* Optional, for --print-config: adds the settings that the run would take from a file. */
    bool (*adopt_settings)(ac_run *run, ac_error *error);
    bool (*run)(ac_run *run, ac_error *error);
} ac_tool;

/* The options that every tool has. */
typedef struct {
    const char *labels_path, *report_path, *description_form;
    const char *printed_path; /* the -o of a tool that prints its report */
    ac_option_list config_paths, assignments;
    ac_option_number threads;
    bool has_tau;
    bool raw_text;
    bool json;
    bool quiet;
    bool verbose;
    bool print_config;
    bool help;
    bool version;
} ac_common_options;

enum { AC_MAX_OUTPUTS = 8 };

struct ac_run {
    const ac_tool *tool;
    const ac_common_options *options;
    ac_config config;
    const char *const *inputs;
    size_t input_count;
    bool has_inputs; /* false if standard input stands in */
    json_t *report;
    ac_buffer text;
    ac_output *outputs[AC_MAX_OUTPUTS];
    size_t output_count;
    bool stdout_taken;
    ac_arena arena;
};

/* Opens an output that the run owns and commits. A NULL path gives a NULL output. */
bool ac_run_output(ac_run *run, const char *path, ac_output **output, ac_error *error);

/* Reserves standard output, which only one thing may use. */
bool ac_run_take_stdout(ac_run *run, ac_error *error);

/* The inputs, with --labels and the config's reading options. */
ac_source ac_run_source(const ac_run *run);

/* An input that an option names, such as --test with --test-labels. */
typedef struct {
    const char *path, *labels_path;
} ac_extra_input;

/* The same for such an input, which it borrows. The source has no paths if none was given. */
ac_source ac_run_extra_source(const ac_run *run, const ac_extra_input *input);

/* Opens the inputs. `reference` describes a model's training data, or is NULL. */
ac_reader *ac_run_open(const ac_run *run, const ac_header *reference, ac_error *error);

#endif
