#include "base/log.h"
#include "cli/streaming.h"
#include "cli/tool.h"
#include "kinds/kinds.h"
#include "model/model.h"
#include "report/report.h"

static const char *output_path;
static const char *match_path;
static ac_option_number match_cosine = {0, 1, .value = 0.9};
static const char *picture;

static const ac_option options[] = {
    {"output", 'o', "FILE.html", "Where the page goes", .text = &output_path,
     .file_use = AC_WRITES_FILE, .extensions = "html or htm"},
    {"match", 0, "FILE", "Known atoms; each atom is shown with the one that is most like it",
     .text = &match_path, .file_use = AC_READS_FILE},
    {"match-cosine", 0, "X", "The |cos| from which such a pair counts as a match. Default: 0.9",
     .number = &match_cosine},
    {"picture", 0, "KIND",
     "How to draw an atom: bars, top (bars for its largest features), curve, or a patch's size "
     "such as 8x8 or 8x8x3. Default: what suits the data",
     .text = &picture},
    {0},
};

/* The page is often read by someone who never saw the terminal, so it repeats the warnings. */
static void keep_warning(const char *message, void *warnings) {
    ac_error ignored;
    ac_strings_add(warnings, message, &ignored);
    ac_log_divert_warnings(NULL, NULL);
    ac_warn("%s", message);
    ac_log_divert_warnings(keep_warning, warnings);
}

static const char *name_inputs(ac_run *run) {
    ac_source source = ac_run_source(run);
    if (source.count == 1)
        return ac_source_name(&source);
    return ac_arena_printf(&run->arena, "%s and %zu more", ac_source_name(&source),
                           source.count - 1);
}

static bool write_report(ac_run *run, const ac_strings *warnings, ac_error *error) {
    ac_output *output;
    if (!ac_run_output(run, output_path, &output, error))
        return false;
    AC_MODEL model = {0};
    AC_READER *reader = ac_run_open_for_model(run, &model, error);
    if (model.kind && model.kind != &ac_dictionary_kind)
        return ac_fail(error, AC_BAD_DATA, "%s is %s, but a report is about a dictionary",
                       ac_given_model_path(), model.kind->noun);
    ac_report_request request = {.dictionary = &model,
                                 .data = reader,
                                 .match_path = match_path,
                                 .match_cosine = match_cosine.value,
                                 .picture = picture,
                                 .dictionary_name = ac_given_model_path(),
                                 .data_name = name_inputs(run),
                                 .warnings = warnings,
                                 .output = output};
    return reader && ac_write_report(&request, run->report, error);
}

static bool run_report(ac_run *run, ac_error *error) {
    if (!output_path)
        return ac_fail(error, AC_BAD_USAGE, "give -o FILE.html for the page");
    AC_STRINGS warnings = {0};
    ac_log_divert_warnings(keep_warning, &warnings);
    bool ok = write_report(run, &warnings, error);
    ac_log_divert_warnings(NULL, NULL);
    return ok;
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-report",
        .summary = "a web page that shows what each atom is, and how far to trust it",
        .description =
            "Codes the samples as ac-encode does, and writes one HTML file that needs no network. "
            "For each atom it shows a picture, its top features and samples by name, its uses, its "
            "nearest neighbour, its stability if that is known, and its best match in --match. It "
            "also shows the samples that fit worst.",
        .examples =
            "ac-report -m dict.safetensors x.npy -o report.html\n"
            "ac-patches photos/ | ac-report -m dict.safetensors -o report.html\n"
            "ac-report -s input.samples=columns -m parts.safetensors --match known.csv catalog.csv "
            "-o report.html",
        .keys = AC_KEYS("input.normalize", "image.skip_bad", "coding"),
        .options = AC_OPTIONS(ac_model_options, options),
        .adopt_settings = ac_adopt_model_settings,
        .can_mask = true,
        .run = run_report,
    };
    return ac_tool_main(&tool, argc, argv);
}
