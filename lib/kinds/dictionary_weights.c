#include "kinds/dictionary_weights.h"

#include "dataset/source.h"
#include "dataset/table.h"
#include "io/bytes.h"
#include "kinds/dictionary_candidates.h"

#define KEY "coding.weights"
#define TENSOR "l1_weights"

bool ac_read_weights(ac_coding_settings *settings, ac_arena *arena, ac_error *error) {
    if (!settings->weights_path)
        return true;
    AC_READER *reader = ac_source_open(&(ac_source){&settings->weights_path, .count = 1}, error);
    AC_TABLE table = {0};
    if (!reader || !ac_table_load(&table, reader, error))
        return ac_fail_in(error, KEY);
    ac_matrix weights = table.rows;
    /* A 1-D array, or a number to a line, is read as a column. */
    if (weights.cols == 1)
        weights = (ac_matrix){weights.data, 1, weights.rows};
    weights.data = ac_arena_copy(arena, weights.data, ac_matrix_bytes(weights));
    settings->weights = weights;
    return ac_arena_check(arena, error);
}

json_t *ac_weights_checksum(ac_matrix weights) {
    return ac_checksum_json(ac_checksum(0, weights.data, ac_matrix_bytes(weights)));
}

bool ac_store_weights(const ac_coding_settings *settings, ac_model_file *file, ac_error *error) {
    ac_matrix weights = settings->weights;
    if (weights.rows == 0)
        return true;
    ac_config_put(json_object_get(file->metadata, "config"), KEY, ac_weights_checksum(weights));
    weights.data = ac_arena_copy(&file->tensors.arena, weights.data, ac_matrix_bytes(weights));
    return ac_tensors_add_matrix(&file->tensors, TENSOR, weights, error);
}

static bool read_shares(const ac_model *model, ac_coding_settings *settings, ac_arena *arena,
                        ac_error *error) {
    const ac_tensors *tensors = &model->file.tensors;
    size_t samples = ac_json_get_count(model->file.metadata, "samples");
    if (!settings->method->uses_noise || samples == 0 || !ac_tensors_find(tensors, AC_USES_NAME))
        return true;
    ac_matrix uses;
    ac_matrix atoms;
    if (!ac_tensors_get_matrix(tensors, AC_USES_NAME, arena, &uses, error) ||
        !ac_tensors_get_matrix(tensors, model->kind->main_tensor, arena, &atoms, error))
        return false;
    if (ac_matrix_size(uses) != atoms.rows)
        return ac_fail(error, AC_BAD_DATA, "the dictionary has %zu atoms, but uses for %zu",
                       atoms.rows, ac_matrix_size(uses));
    float *shares = AC_NEW(arena, float, atoms.rows);
    for (size_t j = 0; shares && j < atoms.rows; j++)
        shares[j] = uses.data[j] / (float)samples;
    settings->shares = shares;
    return ac_arena_check(arena, error);
}

bool ac_weights_for_model(const ac_model *model, ac_coding_settings *settings, ac_arena *arena,
                          ac_error *error) {
    const ac_tensors *tensors = &model->file.tensors;
    if (!read_shares(model, settings, arena, error) ||
        !ac_read_candidates(model, settings, NULL, arena, error))
        return false;
    if (settings->weights_path || json_object_get(model->config->overrides, KEY) ||
        !ac_tensors_find(tensors, TENSOR))
        return ac_read_weights(settings, arena, error);
    /* They belong to the lasso, so another method does without them. */
    return !settings->method->uses_lambda ||
           ac_tensors_get_matrix(tensors, TENSOR, arena, &settings->weights, error);
}
