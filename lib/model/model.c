#include "model/model.h"

#include "base/list_text.h"
#include "dataset/encoding.h"
#include "dataset/side_table.h"
#include "dataset/source.h"
#include "model/atom_names.h"
#include "model/input.h"

#include <stdio.h>
#include <string.h>

const ac_model_kind *ac_find_kind(ac_kind_list kinds, const char *name) {
    while (*kinds && strcmp((*kinds)->name, name) != 0)
        kinds++;
    return *kinds;
}

/* Makes a model without settings from a plain matrix, keeping its names. */
static bool adopt_matrix(ac_model_file *file, const ac_model_kind *kind, const ac_table *table,
                         ac_error *error) {
    ac_matrix matrix = table->rows;
    ac_header input = {AC_ROWS, .cols = matrix.cols, .names_on_request = true};
    AC_COLUMN_INFO *names = NULL;
    if (ac_has_column_names(table->header.columns)) {
        names = ac_column_info_of_names(&table->header.columns->names, error);
        if (!names)
            return false;
    }
    input.columns = names;
    ac_model_file_free(file);
    *file = ac_model_file_new(kind->name);
    matrix.data = ac_arena_copy(&file->tensors.arena, matrix.data, ac_matrix_bytes(matrix));
    json_object_set_new(file->metadata, "input", ac_header_to_json(&input));
    ac_store_atom_names(file, &table->row_names);
    if (!ac_tensors_add_matrix(&file->tensors, kind->main_tensor, matrix, error))
        return false;
    ac_model_file_seal(file);
    return true;
}

static bool read_tensors(ac_model_file *file, ac_input *input, const ac_model_kind *plain_kind,
                         ac_error *error) {
    if (!ac_model_file_read(file, input, error))
        return false;
    if (file->kind[0])
        return true;
    AC_SCRATCH arena = {0};
    ac_matrix matrix;
    const char *name =
        file->tensors.count == 1 ? file->tensors.items[0].name : plain_kind->main_tensor;
    if (!ac_tensors_find(&file->tensors, name))
        return ac_fail(error, AC_BAD_DATA,
                       "it is not a model of this toolkit, and it has no tensor '%s'", name);
    return ac_tensors_get_matrix(&file->tensors, name, &arena, &matrix, error) &&
           adopt_matrix(file, plain_kind, &(ac_table){.rows = matrix}, error);
}

static bool read_file(ac_model_file *file, const char *path, const ac_model_kind *plain_kind,
                      const ac_read_options *table_options, ac_error *error) {
    bool is_tensors;
    AC_INPUT *input = ac_input_open(path, error);
    if (!input || !ac_peek_safetensors(input, &is_tensors, error))
        return ac_fail_in(error, "%s", ac_input_name(path));
    if (is_tensors)
        return read_tensors(file, input, plain_kind, error) ||
               ac_fail_in(error, "%s", ac_input_name(path));

    ac_source source = {&path, 1, .options = *table_options};
    AC_READER *reader = ac_source_open_with(&source, &input, error);
    if (!reader)
        return false;
    if (reader->header.content != AC_ROWS)
        return ac_fail(error, AC_BAD_DATA, "%s holds %s, not a model", path,
                       ac_content_names[reader->header.content]);
    AC_TABLE table = {0};
    return ac_table_load(&table, reader, error) && adopt_matrix(file, plain_kind, &table, error);
}

static bool choose_kind(ac_model *model, ac_kind_list kinds, ac_error *error) {
    if (!ac_refuse_checkpoint(&model->file, error))
        return false;
    model->kind = ac_find_kind(kinds, model->file.kind);
    if (model->kind)
        return true;
    AC_BUFFER nouns = {0};
    ac_list_text list = {.out = &nouns, .conjunction = "or"};
    for (; *kinds; kinds++)
        ac_list_text_add(&list, (*kinds)->noun);
    ac_list_text_end(&list);
    return ac_fail(error, AC_BAD_DATA, "it is a model of kind '%s', but this needs %s",
                   model->file.kind, ac_buffer_text(&nouns));
}

bool ac_model_prepare(ac_model *model, ac_config *config, ac_error *error) {
    const ac_model_file *file = &model->file;
    const json_t *stored = json_object_get(file->metadata, "config");
    model->config = config;
    if (!ac_header_from_json(&model->input, json_object_get(file->metadata, "input"), error) ||
        !ac_config_adopt(config, stored, model->kind->adopted_keys, error))
        return false;
    AC_ENCODER encoder = {0};
    model->encoding = json_object_get(file->metadata, "encoding");
    model->input.has_gaps = strcmp(ac_json_get_text(model->encoding, "missing"), "fill") == 0;
    if (model->encoding && !ac_encoder_init(&encoder, model->encoding, &model->input, error))
        return false;
    size_t features = model->encoding ? encoder.width : model->input.cols;
    ac_normalization method = AC_NORMALIZE_NONE;
    if (!ac_is_derived(model->input.content) && model->input.content != AC_QUESTIONS) {
        if (!ac_config_adopt(config, stored, AC_KEYS("input.normalize"), error))
            return false;
        ac_config_read(config, &ac_normalize_section, &method);
    }
    return ac_normalizer_load(&model->normalizer, method, features, &file->tensors, &model->arena,
                              error);
}

bool ac_model_load(ac_model *model, const char *path, ac_kind_list kinds, ac_config *config,
                   ac_error *error) {
    ac_read_options table_options = ac_atom_table_options(config);
    return ac_model_load_with(model, path, kinds, config, &table_options, error);
}

bool ac_model_load_with(ac_model *model, const char *path, ac_kind_list kinds, ac_config *config,
                        const ac_read_options *table_options, ac_error *error) {
    ac_kind_list plain_kind = kinds;
    while (!(*plain_kind)->main_tensor)
        plain_kind++;
    if (!read_file(&model->file, path, *plain_kind, table_options, error))
        return false;
    if (!choose_kind(model, kinds, error) || !ac_model_prepare(model, config, error))
        return ac_fail_in(error, "%s", ac_input_name(path));
    return true;
}

bool ac_model_add_encoder(ac_model *model, ac_chain *chain, ac_error *error) {
    if (!ac_add_input_stage(model, chain, error) || !model->kind->add_encoder(model, chain, error))
        return false;
    return !model->kind->main_tensor ||
           ac_name_codes(model, &chain->stages[chain->count - 1]->header, error);
}

bool ac_model_evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                       ac_error *error) {
    if (model->writes_probabilities && !json_object_get(model->file.metadata, "classes"))
        return ac_fail(error, AC_BAD_USAGE,
                       "--probabilities needs a network that tells classes apart, and this model "
                       "has no classes");
    return ac_add_input_stage(model, chain, error) &&
           model->kind->evaluate(model, chain, predictions, scores, error);
}

void ac_report_evaluation(const ac_model *model, const ac_chain *chain, const ac_scores *scores,
                          json_t *report) {
    ac_json_set_text(report, "kind", model->kind->name);
    ac_chain_report(chain, report);
    ac_report_scores(scores, report);
}

void ac_model_free(ac_model *model) {
    ac_model_file_free(&model->file);
    ac_header_free(&model->input);
    ac_arena_free(&model->arena);
}
