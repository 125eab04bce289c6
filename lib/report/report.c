#include "report/report.h"

#include "base/log.h"
#include "coding/coding_settings.h"
#include "dataset/side_table.h"
#include "kinds/dictionary_decoding.h"
#include "model/atom_names.h"
#include "report/coded_rows.h"
#include "report/page.h"
#include "report/page_data.h"

#include <math.h>
#include <string.h>

/* The header that says most about the features. A plain matrix knows no shape, and maybe no names.
 */
static ac_header describe_features(const ac_report_request *request) {
    ac_header features = request->dictionary->input;
    const ac_header *data = &request->data->header;
    if (data->cols != features.cols)
        return features;
    if (features.content == AC_ROWS)
        features.content = data->content;
    if (!features.shape.height)
        features.shape = data->shape;
    if (!ac_has_column_names(features.columns))
        features.columns = data->columns;
    return features;
}

static bool read_known_atoms(const ac_report_request *request, const ac_header *features,
                             ac_table *known, ac_error *error) {
    ac_read_options options = ac_atom_table_options(request->dictionary->config);
    options.reference = features;
    if (!ac_table_read(known, request->match_path, &options, error))
        return ac_fail_in(error, "--match");
    return known->rows.cols == features->cols ||
           ac_fail(error, AC_BAD_DATA,
                   "--match: the atoms of %s have %zu values, but the dictionary's have %zu",
                   request->match_path, known->rows.cols, features->cols);
}

/* What ac-discover stored, as a copy that the arena owns. NULL if no atom's stability is known. */
static const float *read_stability(const ac_model *dictionary, size_t atoms, ac_arena *arena) {
    const ac_tensor *tensor = ac_tensors_find(&dictionary->file.tensors, "stability");
    if (!tensor || strcmp(tensor->type, "F32") != 0 || tensor->bytes != atoms * sizeof(float))
        return NULL;
    const float *stability = ac_arena_copy(arena, tensor->data, tensor->bytes);
    for (size_t atom = 0; stability && atom < atoms; atom++)
        if (!isnan(stability[atom]))
            return stability;
    return NULL;
}

static bool keeps_sample_pictures(ac_picture picture, ac_matrix atoms) {
    return (picture.kind == AC_PATCH || picture.kind == AC_GRADIENTS) &&
           ac_matrix_size(atoms) * ac_top_sample_count(atoms.rows) <= AC_PICTURE_BUDGET;
}

/* Adds what the coder counted or estimated to the summary. */
static bool survey_samples(const ac_report_request *request, ac_survey *survey, json_t *summary,
                           ac_error *error) {
    AC_CHAIN chain = {.reader = request->data};
    if (!ac_survey_start(survey, error) ||
        !ac_add_rows_and_codes(request->dictionary, &chain, error) ||
        !ac_chain_run(&chain, ac_survey_sink(survey), error))
        return false;
    ac_chain_report(&chain, summary);
    json_object_del(summary, "rows"); /* here each row is a sample, even a patch of an image */
    return true;
}

static bool write_page(const ac_findings *findings, ac_output *output, ac_error *error) {
    json_auto_t *data = ac_page_data(findings, error);
    if (!data)
        return false;
    AC_BUFFER page = {0};
    ac_append_report_page(&page, data);
    return ac_output_write_buffer(output, &page, error);
}

bool ac_write_report(const ac_report_request *request, json_t *summary, ac_error *error) {
    ac_model *dictionary = request->dictionary;
    ac_header features = describe_features(request);
    ac_coding_settings coding = {0};
    ac_config_read(dictionary->config, &ac_coding_section, &coding);
    json_auto_t *coding_json = ac_coding_to_json(&coding);
    AC_SURVEY survey = {.is_counts = coding.noise_model == AC_COUNT_NOISE};
    AC_STRINGS atom_names = {0};
    AC_TABLE known = {0};
    if (!ac_get_atoms(dictionary, &survey.atoms, error) ||
        !ac_atom_names(dictionary, &atom_names, error) ||
        (request->match_path && !read_known_atoms(request, &features, &known, error)))
        return false;
    ac_matrix atoms = survey.atoms;
    ac_picture picture = ac_choose_picture(&features, atoms);
    if (request->picture && !ac_parse_picture(request->picture, atoms.cols, &picture, error))
        return false;
    survey.keeps_top_values = keeps_sample_pictures(picture, atoms);
    if (!survey_samples(request, &survey, summary, error))
        return false;
    /* The coder may have estimated the noise's level. */
    const char *level = ac_noise_level_name(&coding);
    if (json_object_get(summary, level))
        json_object_set(coding_json, level, json_object_get(summary, level));

    AC_SCRATCH arena = {0};
    ac_findings findings = {.dictionary_name = request->dictionary_name,
                            .data_name = request->data_name,
                            .coding = coding_json,
                            .normalization = ac_normalization_names[dictionary->normalizer.method],
                            .warnings = request->warnings,
                            .atom_names = &atom_names,
                            .features = features.columns,
                            .picture = picture,
                            .survey = &survey,
                            .totals = ac_survey_finish(&survey),
                            .stability = read_stability(dictionary, atoms.rows, &arena),
                            .nearest = ac_find_neighbours(atoms, atoms, &arena, error),
                            .known_name = request->match_path,
                            .known = known.rows,
                            .known_names = &known.row_names,
                            .matches = request->match_path
                                           ? ac_find_neighbours(atoms, known.rows, &arena, error)
                                           : NULL,
                            .match_cosine = request->match_cosine};
    if (!findings.nearest || (request->match_path && !findings.matches))
        return false;
    if (findings.totals.explained < 0.25)
        ac_warn("the codes explain only %.0f%% of the data, so the atoms or the coding settings "
                "may not suit these samples",
                100 * fmax(findings.totals.explained, 0));
    ac_report_findings(&findings, summary);
    return write_page(&findings, request->output, error);
}
