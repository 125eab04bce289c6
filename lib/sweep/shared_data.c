#include "sweep/shared_data.h"

#include "dataset/files.h"
#include "dataset/images.h"
#include "dataset/subset.h"
#include "features/fbank_stage.h"
#include "features/image_stages.h"
#include "format/acs.h"
#include "io/bytes.h"
#include "model/input.h"
#include "record/label.h"
#include "record/writer.h"
#include "store/model_file.h"

#include <string.h>
#include <unistd.h>

static bool checksum_record(const ac_record *record, bool skip_bad, uint32_t *sum,
                            ac_error *error) {
    AC_BUFFER storage = {0};
    const ac_buffer *file = record->cols ? &storage : ac_record_file(record, &storage, error);
    if (!file)
        return skip_bad || ac_fail_in(error, "%s", record->key.data);
    const ac_csr *csr = &record->csr;
    *sum = ac_checksum_labels(ac_checksum(*sum, file->data, file->size), &record->labels);
    *sum = ac_checksum(*sum, record->values,
                       record->sparse ? 0 : ac_matrix_bytes(ac_record_matrix(record)));
    *sum = ac_checksum(
        ac_checksum(ac_checksum(*sum, csr->ends, 4 * csr->rows), csr->columns, 4 * csr->entries),
        csr->values, 4 * csr->entries);
    *sum = ac_checksum(*sum, record->positions,
                       record->width ? record->rows * sizeof(ac_position) : 0);
    return true;
}

bool ac_shared_read(ac_collection *data, const ac_source *given, const ac_config *config,
                    uint32_t *sum, ac_error *error) {
    ac_source source = *given;
    const char *alignments = ac_source_take_label_folder(&source);
    AC_READER *reader = ac_source_open(&source, error);
    AC_CHAIN chain = {.reader = reader};
    if (!reader ||
        ((alignments || reader->header.content == AC_AUDIO_FILES) &&
         !ac_add_fbank(&chain, config, alignments, error)) ||
        !ac_chain_run(&chain, ac_collection_sink(data, ac_chain_header(&chain)), error) ||
        !ac_collection_finish(data, error))
        return false;
    json_auto_t *description = ac_header_to_json(&data->header);
    AC_BUFFER text = {0};
    ac_json_append(&text, description);
    *sum = ac_checksum(0, text.data, text.size);
    for (size_t i = 0; i < data->record_count; i++)
        if (!checksum_record(&data->records[i],
                             json_is_true(ac_config_get(config, "image.skip_bad")), sum, error))
            return false;
    return true;
}

/* A key that is newer than the plan is left out while it has its default, so that the files of an
 * older release keep their names. */
static json_t *resolve_as_planned(const ac_plan *plan, const ac_config *config, ac_keys keys) {
    const json_t *planned = plan->file.config;
    json_t *resolved = json_object();
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++) {
        json_t *value = ac_config_get(config, field->key);
        bool counts = ac_config_lookup(planned, field->key) ||
                      !json_equal(value, json_object_get(config->presets, field->key));
        if (counts && ac_keys_include(keys, field->key))
            ac_config_put(resolved, field->key, json_incref(value));
    }
    return resolved;
}

/* Points of the grid that make the same features share a file. */
static const char *data_path(const ac_plan *plan, ac_data_role role, const ac_config *config,
                             const char *suffix, ac_arena *arena) {
    json_auto_t *settings = NULL;
    if (plan->file.makes_features)
        settings =
            resolve_as_planned(plan, config, AC_KEYS("image", ac_feature_section(&plan->settings)));
    else if (plan->settings.kind->decoding_keys)
        settings = resolve_as_planned(plan, config, plan->settings.kind->decoding_keys);
    AC_BUFFER text = {0};
    ac_json_append(&text, settings);
    return ac_plan_path(plan, arena, "shared/%s-%08x.%s", ac_data_role_names[role],
                        ac_checksum(0, text.data, text.size), suffix);
}

/* A sink that writes each record, and keeps its labels for drawing the folds. */
typedef struct {
    ac_writer *writer;
    ac_sink labelled;
} copying;

static bool copy(void *context, const ac_record *record, ac_error *error) {
    copying *state = context;
    ac_record labels_only = {.labels = record->labels, .rows = record->rows};
    return ac_writer_put(state->writer, record, error) &&
           state->labelled.put(state->labelled.context, &labels_only, error);
}

/* Folds are drawn over the samples that were written, as bad images may have been skipped. */
static bool write_folds(const ac_plan *plan, ac_collection *labelled, const char *path,
                        ac_error *error) {
    AC_MODEL_FILE file = ac_model_file_new("folds");
    if (!ac_collection_finish(labelled, error))
        return false;
    size_t count = labelled->strata.count;
    uint32_t *folds = AC_NEW(&file.tensors.arena, uint32_t, count);
    AC_OUTPUT *output = ac_output_open(path, error);
    return output && ac_tensors_add(&file.tensors, "folds", "U32", 1, &count, folds, error) &&
           ac_assign_folds(labelled->strata, plan->folds, ac_config_seed(&plan->config), folds,
                           error) &&
           ac_model_file_write(&file, output, error) && ac_output_commit(output, error);
}

static bool write_variant(const ac_plan *plan, ac_data_role role, const ac_collection *data,
                          const ac_config *config, ac_error *error) {
    AC_SCRATCH arena = {0};
    const char *path = data_path(plan, role, config, "acs", &arena);
    if (access(path, F_OK) == 0)
        return true;
    AC_READER *reader =
        ac_adapt_input(plan->settings.kind, ac_collection_open(data, error), config, NULL, error);
    if (plan->file.makes_features)
        reader = ac_images_open(reader, error);
    AC_CHAIN chain = {.reader = reader};
    ac_stage_adder *add_features =
        plan->settings.features == AC_FEATURES_SIFT ? ac_add_sift : ac_add_patches;
    if (!reader || (plan->file.makes_features && !add_features(&chain, config, error)))
        return false;
    AC_OUTPUT *output = ac_output_open(path, error);
    AC_WRITER *writer =
        output ? ac_writer_open(output, &ac_acs_format, ac_chain_header(&chain), error) : NULL;
    AC_COLLECTION labelled = {0};
    copying state = {writer, ac_collection_sink(&labelled, ac_chain_header(&chain))};
    return writer && ac_chain_run(&chain, (ac_sink){copy, &state}, error) &&
           ac_writer_finish(writer, error) &&
           (role != AC_TRAINING_DATA ||
            write_folds(plan, &labelled, data_path(plan, role, config, "folds", &arena), error)) &&
           ac_output_commit(output, error);
}

bool ac_shared_write(const ac_plan *plan, ac_data_role role, const ac_collection *data,
                     ac_error *error) {
    for (size_t point = 0; point < plan->points; point++) {
        AC_SCOPED(ac_config_free) ac_config config = {0};
        if (!ac_plan_config(plan, (ac_cell){.point = point}, &config, error) ||
            !write_variant(plan, role, data, &config, error))
            return false;
    }
    return true;
}

static bool read_folds(const char *path, ac_arena *arena, ac_subset *subset, ac_error *error) {
    AC_MODEL_FILE file = {0};
    if (!ac_model_file_load(&file, path, error))
        return false;
    const ac_tensor *folds = ac_tensors_find(&file.tensors, "folds");
    if (!folds)
        return ac_fail(error, AC_BAD_DATA, "%s holds no folds", path);
    subset->parts = ac_arena_copy(arena, folds->data, folds->bytes);
    subset->count = folds->bytes / sizeof(uint32_t);
    return ac_arena_check(arena, error);
}

/* The copy keeps a table's raw values, so that each cell fits an encoding to its own rows. */
static ac_reader *open_copy(const ac_plan *plan, const char *path, ac_arena *arena,
                            ac_error *error) {
    ac_source source = {ac_arena_copy(arena, &path, sizeof path), 1,
                        .options = {.missing = AC_MISSING_FILL,
                                    .rules = ac_read_options_from(&plan->config).rules}};
    source = ac_training_source(plan->settings.kind, source);
    return ac_arena_check(arena, error) ? ac_source_open(&source, error) : NULL;
}

bool ac_shared_open_copy(ac_reader **reader, const ac_plan *plan, ac_data_role role,
                         ac_arena *arena, ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config config = {0};
    if (!ac_plan_config(plan, (ac_cell){0}, &config, error))
        return false;
    const char *path = data_path(plan, role, &config, "acs", arena);
    if (access(path, F_OK) != 0)
        return true;
    *reader = open_copy(plan, path, arena, error);
    return *reader != NULL;
}

ac_reader *ac_shared_open(const ac_plan *plan, ac_cell cell, const ac_config *config, bool held_out,
                          ac_arena *arena, ac_error *error) {
    bool by_folds = !cell.is_final && plan->folds > 1;
    ac_data_role role = AC_TRAINING_DATA;
    if (held_out && !by_folds)
        role = cell.is_final ? AC_TEST_DATA : AC_VALIDATION_DATA;
    ac_subset subset = {.part = (uint32_t)cell.fold, .invert = !held_out};
    if (by_folds &&
        !read_folds(data_path(plan, role, config, "folds", arena), arena, &subset, error))
        return NULL;
    ac_reader *reader = open_copy(plan, data_path(plan, role, config, "acs", arena), arena, error);
    return by_folds ? ac_subset_open(reader, subset, error) : reader;
}
