#include "sweep/cell_model.h"

#include "base/log.h"
#include "model/model.h"
#include "model/training.h"
#include "sweep/cell_result.h"
#include "sweep/numbering.h"
#include "sweep/shared_data.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

bool ac_shapes_model(const ac_plan *plan, const char *key) {
    const ac_model_kind *kind = plan->settings.kind;
    return ac_keys_include(kind->training_keys, key) ||
           (kind->classifier &&
            ac_keys_include(AC_KEYS("image", ac_feature_section(&plan->settings)), key));
}

static bool have_same_model(const ac_plan *plan, size_t point, size_t other) {
    size_t span = plan->points;
    const char *key;
    json_t *values;
    json_object_foreach (plan->settings.grid, key, values) {
        size_t count = json_array_size(values);
        span /= count;
        if (point / span % count != other / span % count && ac_shapes_model(plan, key))
            return false;
    }
    return true;
}

static bool grid_shares_models(const ac_plan *plan) {
    const char *key;
    json_t *values;
    json_object_foreach (plan->settings.grid, key, values) {
        if (json_array_size(values) > 1 && !ac_shapes_model(plan, key))
            return true;
    }
    return false;
}

/* A model is named for the lowest number among its cells. Growing the sweep adds only higher
 * numbers, so the name never changes. */
static size_t model_number(const ac_plan *plan, ac_cell cell) {
    size_t lowest = ac_number_of_cell(plan, cell);
    size_t points = grid_shares_models(plan) ? plan->points : 0;
    ac_cell other = cell;
    for (other.point = 0; other.point < points; other.point++)
        if (have_same_model(plan, cell.point, other.point))
            lowest = ac_min(lowest, ac_number_of_cell(plan, other));
    return lowest;
}

bool ac_is_first_of_its_model(const ac_plan *plan, ac_cell cell) {
    return model_number(plan, cell) == ac_number_of_cell(plan, cell);
}

static const char *model_path(const ac_plan *plan, ac_cell cell, const char *suffix,
                              ac_arena *arena) {
    return ac_plan_path(plan, arena, "shared/model-%zu-%zu.%s", plan->file.attempt,
                        model_number(plan, cell), suffix);
}

void ac_remove_checkpoint(const ac_plan *plan, ac_cell cell) {
    AC_SCRATCH arena = {0};
    unlink(model_path(plan, cell, "checkpoint", &arena));
}

static bool train(const ac_plan *plan, ac_cell cell, const ac_config *config, ac_model *model,
                  ac_training_result *result, ac_error *error) {
    AC_SCRATCH arena = {0};
    const char *checkpoint = model_path(plan, cell, "checkpoint", &arena);
    AC_READER *data = ac_shared_open(plan, cell, config, false, &arena, error);
    ac_training training = {plan->settings.kind, config, .data = data,
                            .journal = {.checkpoint_path = checkpoint,
                                        .checkpoint_seconds = plan->settings.checkpoint_every,
                                        .resume = access(checkpoint, F_OK) == 0,
                                        .config = config}};
    return data && ac_train(&training, model, result, error);
}

static bool save(const char *path, ac_model *model, const ac_training_result *result,
                 ac_error *error) {
    json_object_set_new(model->file.metadata, "matrices",
                        ac_trained_matrices_to_json(result->matrices, result->matrix_count));
    AC_OUTPUT *output = ac_output_open(path, error);
    return output && ac_model_file_write(&model->file, output, error) &&
           ac_output_commit(output, error);
}

static bool load(const char *path, ac_model *model, ac_training_result *result, ac_error *error) {
    ac_info("another cell has trained the model: %s", path);
    if (!ac_model_file_load(&model->file, path, error))
        return false;
    result->matrices = ac_trained_matrices_from_json(
        json_object_get(model->file.metadata, "matrices"), &result->arena, &result->matrix_count);
    return ac_arena_check(&result->arena, error);
}

static bool load_or_train(const ac_plan *plan, ac_cell cell, const ac_config *config,
                          ac_model *model, ac_training_result *result, ac_error *error) {
    AC_SCRATCH arena = {0};
    const char *path = model_path(plan, cell, "safetensors", &arena);
    model->kind = plan->settings.kind;
    if (access(path, F_OK) == 0)
        return load(path, model, result, error);
    /* A model that feeds a classifier is small, and is kept in case the grid grows. */
    bool feeds_classifier = model->kind->classifier && plan->settings.metric->needs_labels;
    bool is_kept = feeds_classifier || grid_shares_models(plan);
    return train(plan, cell, config, model, result, error) &&
           (!is_kept || save(path, model, result, error));
}

bool ac_get_cell_model(const ac_plan *plan, ac_cell cell, ac_config *config, ac_model *model,
                       ac_training_result *result, ac_error *error) {
    /* A cell waits while another trains its model. Where locks do not work, both train it, and
     * write the same files atomically. */
    AC_SCRATCH arena = {0};
    int lock = -1;
    if (grid_shares_models(plan))
        lock = open(model_path(plan, cell, "lock", &arena), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool ok = load_or_train(plan, cell, config, model, result, error);
    if (lock >= 0)
        close(lock);
    return ok && ac_model_prepare(model, config, error);
}
