#include "cli/arguments.h"

#include "base/text.h"
#include "base/threads.h"
#include "cli/schema.h"
#include "coding/coding_settings.h"
#include "config/yaml_tree.h"
#include "csv/delimited.h"
#include "format/kaldi.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPTIONS = 64, MAX_KEYS = 192, FIRST_LONG_CODE = 256 };

static ac_common_options common = {.threads = {1, AC_MAX_THREADS, .whole = true}};

static const ac_option common_options[] = {
    {"labels", 0, "FILE", "Labels or targets, one for each sample of the input",
     .text = &common.labels_path, .file_use = AC_READS_FILE},
    {"config", 'c', "FILE", "A YAML config; may be repeated", .list = &common.config_paths,
     .file_use = AC_READS_FILE},
    {"set", 's', "KEY=VALUE", "Override a config key; a later value wins",
     .list = &common.assignments},
    {"tau", 0, "X", "Short for -s diversity.tau=X", .flag = &common.has_tau,
     .list = &common.assignments, .key = "diversity.tau"},
    {"seed", 0, "N", "Short for -s seed=N", .list = &common.assignments, .key = "seed"},
    {"threads", 'j', "N", "Threads. Default: OMP_NUM_THREADS, else the CPUs available",
     .number = &common.threads},
    {"raw-text", 0, NULL,
     "Write CSV text without the apostrophe that keeps a spreadsheet from running it",
     .flag = &common.raw_text},
    {"json", 0, NULL, "Print the report as JSON on standard output", .flag = &common.json},
    {"report", 0, "FILE", "Write the report as JSON to a file", .text = &common.report_path,
     .file_use = AC_WRITES_FILE, .extensions = AC_JSON_EXTENSIONS},
    {"quiet", 'q', NULL, "Show only warnings and errors", .flag = &common.quiet},
    {"verbose", 'v', NULL, "Show more detail", .flag = &common.verbose},
    {"print-config", 0, NULL, "Print the settings in force, and stop",
     .flag = &common.print_config},
    {"help", 'h', NULL, "Print this help, and stop", .flag = &common.help},
    {"describe", 0, "FORM",
     "Print the man page (man), bash completion (bash) or all keys (keys), and stop",
     .text = &common.description_form},
    {"version", 0, NULL, "Print the version, and stop", .flag = &common.version},
    {0},
};

static const ac_option printed_report_options[] = {
    {"output", 'o', "FILE", "Write the report here, as JSON if the name ends in .json",
     .text = &common.printed_path, .file_use = AC_WRITES_FILE, .extensions = AC_JSON_EXTENSIONS},
    {0},
};

/* Returns the table's option at `*index`, or else lowers that by the table's length. */
static const ac_option *option_in(const ac_option *table, size_t *index) {
    for (const ac_option *option = table; option->name; option++) {
        if (*index == 0)
            return option;
        --*index;
    }
    return NULL;
}

const ac_option *ac_tool_option(const ac_tool *tool, size_t index) {
    const ac_option *option = NULL;
    for (size_t table = 0; !option && tool->options[table]; table++)
        option = option_in(tool->options[table], &index);
    if (!option && tool->report_style == AC_PRINTS_REPORT)
        option = option_in(printed_report_options, &index);
    return option ? option : option_in(common_options, &index);
}

const char *ac_option_path(const ac_option *option) {
    return option->file_use != AC_NO_FILE && option->text ? *option->text : NULL;
}

ac_keys ac_tool_keys(const ac_tool *tool, ac_arena *arena) {
    const char **keys = AC_NEW(arena, const char *, MAX_KEYS + 1);
    ac_keys reading_keys =
        AC_KEYS("seed", "input.label_column", "input.ignore_columns", "input.first_index",
                "input.features", "input.header", "input.decimal", "input.missing", "input.columns",
                "input.key_column", "input.samples", "input.name_columns", "input.format",
                "input.header_rows", "input.date_format", "input.missing_words", "input.rules",
                "input.tensor", "input.skip_unaligned");
    ac_keys lists[] = {reading_keys, tool->keys, tool->model_keys};
    size_t count = 0;
    for (size_t list = 0; keys && list < AC_COUNT(lists); list++)
        for (ac_keys key = lists[list]; key && *key && count < MAX_KEYS; key++)
            keys[count++] = *key;
    return keys;
}

static bool fail_unknown(const ac_tool *tool, const char *argument, ac_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    const ac_option *option;
    const ac_option *nearest = common_options;
    for (size_t i = 0; (option = ac_tool_option(tool, i)); i++)
        if (ac_spelling_distance(name + 2, option->name) <
            ac_spelling_distance(name + 2, nearest->name))
            nearest = option;
    return ac_fail(error, AC_BAD_USAGE,
                   "unknown option '%s'; the nearest is --%s, and --help lists them all", argument,
                   nearest->name);
}

/* getopt accepts any unique prefix, but a script that relied on one would break as soon as another
 * option shared it. */
static bool is_spelled_out(const char *argument, const char *name) {
    return strcspn(argument + 2, "=") == strlen(name);
}

static bool read_number(const ac_option *option, const char *text, ac_error *error) {
    ac_option_number *number = option->number;
    number->is_given = true;
    if (ac_parse_number(text, &number->value) && number->value >= number->min &&
        number->value <= number->max && (!number->whole || number->value == floor(number->value)))
        return true;
    return ac_fail(error, AC_BAD_USAGE, "--%s must be a %snumber from %g to %g, not '%s'",
                   option->name, number->whole ? "whole " : "", number->min, number->max, text);
}

static bool store_value(ac_run *run, const ac_option *option, const char *value, ac_error *error) {
    if (option->file_use != AC_NO_FILE) {
        const char *typed = value;
        if (!ac_kaldi_strip_specifier(&value, option->file_use != AC_READS_FILE, error))
            return false;
        if (value != typed && option->format)
            *option->format = ac_kaldi_format.name;
    }
    if (option->key)
        value = ac_arena_printf(&run->arena, "%s=%s", option->key, value);
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = value;
    if (option->list)
        option->list->items[option->list->count++] = value;
    return !option->number || read_number(option, value, error);
}

/* The options as getopt_long() takes them. A long option's code is FIRST_LONG_CODE plus
 * its index. */
typedef struct {
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
} getopt_tables;

static void fill_tables(const ac_tool *tool, getopt_tables *tables) {
    /* These two marks keep inputs in their place, and leave the errors to us. */
    *tables = (getopt_tables){.letters = "-:"};
    size_t end = strlen(tables->letters);
    const ac_option *option;
    for (size_t i = 0; i < MAX_OPTIONS && (option = ac_tool_option(tool, i)); i++) {
        tables->long_options[i] =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                            FIRST_LONG_CODE + (int)i};
        if (option->letter)
            tables->letters[end++] = option->letter;
        if (option->letter && option->argument)
            tables->letters[end++] = ':';
    }
}

/* NULL for an unknown or abbreviated option. */
static const ac_option *option_for_code(const ac_tool *tool, int code, const char *argument) {
    const ac_option *option;
    if (code >= FIRST_LONG_CODE) {
        option = ac_tool_option(tool, (size_t)(code - FIRST_LONG_CODE));
        return option && is_spelled_out(argument, option->name) ? option : NULL;
    }
    for (size_t i = 0; (option = ac_tool_option(tool, i)); i++)
        if (option->letter == code)
            break;
    return option;
}

static bool read_options(ac_run *run, int argc, char **argv, const char **inputs, ac_error *error) {
    enum { INPUT = 1, MISSING_VALUE = ':' };
    getopt_tables tables;
    fill_tables(run->tool, &tables);
    for (;;) {
        const char *argument = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.long_options, NULL);
        if (code == -1)
            return true;
        if (code == INPUT) {
            inputs[run->input_count++] = optarg;
            continue;
        }
        if (code == MISSING_VALUE)
            return ac_fail(error, AC_BAD_USAGE, "option '%s' needs a value", argument);
        const ac_option *option = option_for_code(run->tool, code, argument);
        if (!option)
            return fail_unknown(run->tool, argument, error);
        if (!store_value(run, option, option->argument ? optarg : "", error))
            return false;
    }
}

bool ac_parse_arguments(ac_run *run, int argc, char **argv, ac_error *error) {
    const char **inputs = AC_NEW(&run->arena, const char *, (size_t)argc + 1);
    run->inputs = inputs;
    run->options = &common;
    const ac_option *option;
    for (size_t i = 0; (option = ac_tool_option(run->tool, i)); i++)
        if (option->list)
            option->list->items = AC_NEW(&run->arena, const char *, (size_t)argc + 1);
    if (!ac_arena_check(&run->arena, error) || !read_options(run, argc, argv, inputs, error))
        return false;

    ac_delimited_guard_formulas(!common.raw_text);
    while (optind < argc) /* after "--" */
        inputs[run->input_count++] = argv[optind++];
    run->has_inputs = run->input_count > 0;
    if (!run->has_inputs)
        inputs[run->input_count++] = "-";
    for (size_t i = 0; i < run->input_count; i++)
        if (!ac_kaldi_strip_specifier(&inputs[i], false, error))
            return false;
    return true;
}

static bool add_file(ac_config *config, const char *path, ac_error *error) {
    AC_BUFFER text = {0};
    bool ok = ac_read_file(path, &text, AC_YAML_MAX_BYTES, error) &&
              (ac_config_add_file(config, text.data, text.size, error) ||
               ac_fail_in(error, "%s", ac_input_name(path)));
    if (!ok)
        error->status = AC_BAD_USAGE;
    return ok;
}

static bool add_override(ac_config *config, const char *assignment, ac_keys allowed,
                         ac_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return ac_fail(error, AC_BAD_USAGE, "-s takes KEY=VALUE, not '%s'", assignment);
    char key[256];
    snprintf(key, sizeof key, "%.*s", (int)(equals - assignment), assignment);
    return ac_config_override(config, ac_trim(key), equals + 1, allowed, error) ||
           ac_fail_in(error, "%.200s", assignment);
}

bool ac_build_config(ac_run *run, ac_error *error) {
    ac_keys allowed = ac_tool_keys(run->tool, &run->arena);
    if (!ac_arena_check(&run->arena, error) ||
        !ac_config_init(&run->config, ac_all_sections(), error))
        return false;
    for (size_t i = 0; i < common.config_paths.count; i++)
        if (!add_file(&run->config, common.config_paths.items[i], error))
            return false;
    for (size_t i = 0; i < common.assignments.count; i++)
        if (!add_override(&run->config, common.assignments.items[i], allowed, error))
            return false;
    ac_lift_default_k(&run->config);
    return true;
}
