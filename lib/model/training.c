#include "model/training.h"

#include "base/log.h"
#include "dataset/encoding.h"
#include "dataset/sparse_table.h"
#include "io/bytes.h"
#include "model/input.h"
#include "model/matrices.h"
#include "record/label.h"

#include <string.h>

bool ac_check_settings(const ac_model_kind *kind, const ac_config *config, ac_error *error) {
    return !kind->check || kind->check(config, error);
}

static bool verify_matrices(const ac_model *model, ac_training_result *result, ac_error *error) {
    size_t count;
    const ac_matrix_part *parts =
        ac_matrix_parts(&model->file, model->kind, &result->arena, &count, error);
    if (!parts)
        return false;
    result->matrices = AC_NEW(&result->arena, ac_trained_matrix, count);
    if (!result->matrices)
        return ac_fail_memory(error);
    for (const ac_matrix_part *part = parts; part < parts + count; part++) {
        AC_SCRATCH scratch = {0};
        ac_matrix rows;
        if (!ac_matrix_part_load(part, &scratch, &rows, error))
            return false;
        if (part->tau == AC_NO_TAU)
            continue;
        ac_trained_matrix *matrix = &result->matrices[result->matrix_count++];
        matrix->reached_tau = ac_strings_contain(&result->reached_tau, part->name);
        if (!ac_measure_matrix(part->name, rows, part->tau, &matrix->measured, error) ||
            !ac_require_tau(&matrix->measured, error))
            return false;
    }
    return true;
}

bool ac_train(const ac_training *training, ac_model *model, ac_training_result *result,
              ac_error *error) {
    const ac_model_kind *kind = training->kind;
    *model = (ac_model){kind, ac_model_file_new(kind->name), .force = training->force};
    result->details = ac_arena_alloc(&result->arena, 1, kind->details_size);
    if (!ac_arena_check(&result->arena, error) ||
        !ac_check_mask(kind, training->config, &training->data->header, error) ||
        !ac_require_input_form(kind, &training->data->header, error) ||
        !kind->train(training, &model->file, result, error) ||
        !verify_matrices(model, result, error))
        return false;
    ac_model_file_seal(&model->file);
    return true;
}

json_t *ac_trained_matrices_to_json(const ac_trained_matrix *matrices, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *entry = ac_matrix_angles_to_json(&matrices[i].measured);
        ac_json_set_flag(entry, "tau_bound", matrices[i].reached_tau);
        json_array_append_new(list, entry);
    }
    return list;
}

void ac_report_training(const ac_model_kind *kind, const ac_training_result *result,
                        json_t *report) {
    ac_json_set_text(report, "kind", kind->name);
    kind->report_details(result->details, report);
    if (result->matrix_count)
        json_object_set_new(report, "matrices",
                            ac_trained_matrices_to_json(result->matrices, result->matrix_count));
}

void ac_training_result_free(ac_training_result *result) {
    ac_strings_free(&result->reached_tau);
    ac_arena_free(&result->arena);
}

void ac_store_constraints(ac_model_file *file, const ac_diversity_settings *diversity,
                          const ac_strings *names) {
    json_t *taus = json_object();
    for (size_t i = 0; i < names->count; i++)
        ac_json_set_number(taus, ac_strings_at(names, i),
                           ac_tau_for(diversity, ac_strings_at(names, i)));
    json_object_set_new(file->metadata, "constraints", taus);
}

bool ac_encode_tables(ac_table *table, ac_table *held_out, ac_model_file *file, ac_error *error) {
    if (!ac_needs_encoding(&table->header))
        return true;
    json_auto_t *encoding = ac_fit_encoding(table, error);
    AC_ENCODER encoder = {0};
    AC_ENCODER held_out_encoder = {0};
    ac_encoding_counts counts = {0};
    if (!encoding || !ac_encoder_init(&encoder, encoding, &table->header, error) ||
        !ac_encode_table(&encoder, table, &counts, error))
        return false;
    if (held_out && held_out->rows.rows &&
        (!ac_encoder_init(&held_out_encoder, encoding, &held_out->header, error) ||
         !ac_encode_table(&held_out_encoder, held_out, &counts, error)))
        return false;
    json_object_set(file->metadata, "encoding", encoding);
    if (!encoder.widens && !counts.filled)
        return true;
    ac_info("the encoding gives %zu features; missing cells filled in: %zu; cells with a rare "
            "category: %zu",
            encoder.width, counts.filled, counts.others);
    if (!ac_keep_encoded_levels(&table->header, encoding, error))
        return false;
    if (encoder.widens)
        table->is_bounded = ac_arena_copy(&file->tensors.arena, encoder.is_bounded, encoder.width);
    return ac_arena_check(&file->tensors.arena, error);
}

bool ac_prepare_table(const ac_training *training, ac_normalization preset, ac_table *table,
                      ac_normalizer *normalizer, ac_model_file *file, ac_error *error) {
    ac_normalization method = preset;
    ac_config_read(training->config, &ac_normalize_section, &method);
    if (ac_is_derived(table->header.content))
        method = AC_NORMALIZE_NONE;
    json_t *config = ac_config_resolve(training->config, training->kind->training_keys);
    ac_config_put(config, "input.normalize", json_string(ac_normalization_names[method]));
    json_object_set_new(file->metadata, "config", config);
    json_object_set_new(file->metadata, "input", ac_header_to_json(&table->header));
    size_t channels = training->kind->input == AC_TAKES_PICTURES ? table->header.shape.channels
                                                                 : table->rows.cols;
    if (!ac_normalizer_fit(normalizer, method, table, channels, &file->tensors.arena, error))
        return false;
    ac_normalizer_apply(normalizer, table->rows);
    return ac_normalizer_save(normalizer, &file->tensors, error);
}

void ac_store_hash(ac_model_file *file, const char *key, const char *checksum) {
    ac_config_put(json_object_get(file->metadata, "config"), key, json_string(checksum));
}

static json_t *table_checksum(const ac_table *table) {
    if (!table)
        return json_null();
    return ac_checksum_json(ac_checksum_labels(
        ac_checksum(0, table->rows.data, ac_matrix_bytes(table->rows)), &table->labels));
}

bool ac_open_journal_on(ac_journal *journal, const ac_training *training, const ac_model_file *file,
                        json_t *data, json_t *held_out, ac_error *error) {
    json_t *identity =
        json_pack("{sssOsoso}", "kind", file->kind, "config",
                  json_object_get(file->metadata, "config"), "data", data, "validation", held_out);
    return ac_journal_open(journal, &training->journal, identity, error);
}

bool ac_open_journal(ac_journal *journal, const ac_training *training, const ac_model_file *file,
                     const ac_table *table, const ac_table *held_out, ac_error *error) {
    bool needed = training->journal.checkpoint_path;
    return ac_open_journal_on(journal, training, file, table_checksum(needed ? table : NULL),
                              table_checksum(needed ? held_out : NULL), error);
}

bool ac_open_sparse_journal(ac_journal *journal, const ac_training *training,
                            const ac_model_file *file, const ac_table *table, const ac_csr *sparse,
                            ac_error *error) {
    uint32_t rows =
        training->journal.checkpoint_path ? ac_checksum_as_dense(0, sparse, table->rows.cols) : 0;
    json_t *data = ac_checksum_json(ac_checksum_labels(rows, &table->labels));
    return ac_open_journal_on(journal, training, file, data, json_null(), error);
}
