/* The public functions that learn a dictionary, in one call or batch by batch. */
#include "api/arguments.h"
#include "base/log.h"
#include "dataset/normalizer.h"
#include "kinds/dictionary_weights.h"
#include "learning/learn.h"
#include "linalg/vector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char learner_kind[] = "learner";
static const char weights_name[] = "l1_weights";

/* The arguments that aclsm_learn_from() and aclsm_learner_new() share. */
typedef struct {
    ac_matrix samples;
    const char *settings;
    const float *start, *weights;
    size_t atom_count;
} request;

/* Checks a request, and makes its task. The config and the arena own what the task points to. */
static bool read_request(const request *given, ac_config *config, ac_arena *arena,
                         ac_learning_task *task, ac_error *error) {
    ac_matrix samples = given->samples;
    char count[24];
    snprintf(count, sizeof count, "%zu", given->atom_count);
    if (!ac_api_read_settings(config, given->settings, error) ||
        !ac_api_check_shape(samples, error) ||
        !ac_api_check_values(samples, 0, ac_api_allows_nan(config), error) ||
        !ac_config_override(config, "dictionary.atoms", count, NULL, error) ||
        !ac_config_override(config, "dictionary.init", "null", NULL, error))
        return false;
    *task = ac_read_learning_task(config);
    task->samples = samples;
    task->start = ac_api_view(given->start, given->start ? given->atom_count : 0, samples.cols);
    if (given->start && !ac_api_check_matrix(task->start, error))
        return ac_fail_in(error, "the first atoms");
    if (given->weights)
        task->coding.weights =
            ac_api_view(ac_arena_copy(arena, given->weights, given->atom_count * sizeof(float)), 1,
                        given->atom_count);
    else if (!ac_read_weights(&task->coding, arena, error))
        return false;
    if (!ac_arena_check(arena, error) || !ac_check_learning_task(task, error) ||
        !ac_require_learning_memory(task, 0, samples.cols, error))
        return false;
    ac_normalization normalization = AC_NORMALIZE_NONE;
    ac_config_read(config, &ac_normalize_section, &normalization);
    if (normalization != AC_NORMALIZE_NONE)
        ac_warn("input.normalize has no effect, because the library learns from the rows as they "
                "are; normalize them first");
    ac_warn_of_unused_learning_keys(config);
    return true;
}

int aclsm_learn_from(const float *samples, size_t count, size_t cols, const char *settings,
                     const float *start, const float *weights, float *atoms, size_t atom_count,
                     aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_config_free) ac_config config = {0};
    request given = {ac_api_view(samples, count, cols), settings, start, weights, atom_count};
    ac_learning_task task;
    ac_error failure;
    bool ok = read_request(&given, &config, &arena, &task, &failure) &&
              ac_learn_atoms(&task, ac_api_view(atoms, atom_count, cols), NULL, &failure);
    return ac_api_status(ok, &failure, error);
}

int aclsm_learn(const float *samples, size_t count, size_t cols, const char *settings, float *atoms,
                size_t atom_count, aclsm_error *error) {
    return aclsm_learn_from(samples, count, cols, settings, NULL, NULL, atoms, atom_count, error);
}

struct aclsm_learner {
    ac_config config;
    ac_learner *inner;
    ac_matrix weights;
    ac_matrix before; /* the atoms before a step whose change is measured */
    ac_arena arena;
};

/* Makes the inner learner, which the caller then starts or restores. */
static bool set_up(aclsm_learner *learner, const ac_learning_task *task, size_t cols,
                   ac_error *error) {
    learner->weights = task->coding.weights;
    learner->before = ac_matrix_new(&learner->arena, task->dictionary.atoms, cols);
    if (!ac_arena_check(&learner->arena, error))
        return false;
    learner->inner = ac_learner_new(task, cols, error);
    return learner->inner != NULL;
}

/* Gives the caller a learner that was made, and frees one that failed. */
static int hand_over(aclsm_learner **learner, aclsm_learner *made, bool ok, const ac_error *failure,
                     aclsm_error *error) {
    *learner = ok ? made : NULL;
    if (!ok)
        aclsm_learner_free(made);
    return ac_api_status(ok, failure, error);
}

int aclsm_learner_new(aclsm_learner **learner, const float *samples, size_t count, size_t cols,
                      const char *settings, const float *start, const float *weights,
                      size_t atom_count, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    request given = {ac_api_view(samples, count, cols), settings, start, weights, atom_count};
    ac_learning_task task;
    ac_error failure;
    aclsm_learner *made = calloc(1, sizeof *made);
    bool ok = (made || ac_fail_memory(&failure)) &&
              read_request(&given, &made->config, &made->arena, &task, &failure) &&
              set_up(made, &task, cols, &failure) &&
              ac_learner_start(made->inner, task.samples, task.start, &failure);
    return hand_over(learner, made, ok, &failure, error);
}

static bool update(aclsm_learner *learner, ac_matrix batch, aclsm_step *step, ac_error *error) {
    AC_PLAIN_NUMBERS;
    ac_matrix atoms = ac_learner_working_atoms(learner->inner);
    ac_matrix before = learner->before;
    if (!ac_api_check_shape(batch, error) ||
        !ac_api_check_values(batch, 0, ac_api_allows_nan(&learner->config), error))
        return false;
    if (step)
        memcpy(before.data, atoms.data, ac_matrix_bytes(atoms));
    if (!ac_learner_update(learner->inner, batch, step ? &step->objective : NULL, error))
        return false;
    if (step) {
        ac_add_scaled(before.data, -1, atoms.data, ac_matrix_size(atoms));
        step->change = ac_norm(before.data, ac_matrix_size(atoms));
    }
    if (ac_learner_get_totals(learner->inner).steps == 1)
        ac_learner_warn_of_tiny_lambda(learner->inner);
    return true;
}

int aclsm_learner_update(aclsm_learner *learner, const float *batch, size_t count, aclsm_step *step,
                         aclsm_error *error) {
    ac_error failure;
    bool ok = update(learner, ac_api_view(batch, count, learner->before.cols), step, &failure);
    return ac_api_status(ok, &failure, error);
}

int aclsm_learner_atoms(const aclsm_learner *learner, float *atoms, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    ac_error failure;
    ac_matrix shape = learner->before;
    bool ok =
        ac_learner_atoms(learner->inner, ac_api_view(atoms, shape.rows, shape.cols), &failure);
    return ac_api_status(ok, &failure, error);
}

int aclsm_learner_check(const aclsm_learner *learner, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    ac_error failure;
    bool ok = ac_learner_warn(learner->inner, ac_learner_working_atoms(learner->inner), &failure);
    return ac_api_status(ok, &failure, error);
}

void aclsm_learner_describe(const aclsm_learner *learner, aclsm_learner_summary *summary) {
    ac_learner_totals totals = ac_learner_get_totals(learner->inner);
    *summary = (aclsm_learner_summary){learner->before.rows, learner->before.cols, totals.steps,
                                       totals.rows, totals.moved_atoms};
}

static bool save(aclsm_learner *learner, const char *path, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_MODEL_FILE file = ac_model_file_new(learner_kind);
    ac_learner_totals totals = ac_learner_get_totals(learner->inner);
    json_t *config = ac_config_resolve(
        &learner->config, AC_KEYS("seed", "input.missing", "diversity", "dictionary", "coding"));
    ac_config_put(config, "coding.weights", json_null()); /* they are stored as a tensor */
    json_object_set_new(file.metadata, "config", config);
    json_object_set_new(
        file.metadata, "progress",
        json_pack("{sIsI}", "steps", (json_int_t)totals.steps, "rows", (json_int_t)totals.rows));
    AC_OUTPUT *output = ac_output_open(path, error);
    return output && ac_learner_save(learner->inner, &file.tensors, error) &&
           (!learner->weights.rows ||
            ac_tensors_add_matrix(&file.tensors, weights_name, learner->weights, error)) &&
           ac_model_file_write(&file, output, error) && ac_output_commit(output, error);
}

int aclsm_learner_save(aclsm_learner *learner, const char *path, aclsm_error *error) {
    ac_error failure;
    return ac_api_status(save(learner, path, &failure), &failure, error);
}

static bool restore(aclsm_learner *learner, const ac_model_file *file, ac_error *error) {
    if (strcmp(file->kind, learner_kind) != 0)
        return ac_fail(error, AC_BAD_DATA, "it is not a saved learner");
    AC_BUFFER settings = {0};
    ac_json_append(&settings, json_object_get(file->metadata, "config"));
    const ac_tensor *directions = ac_tensors_require(&file->tensors, "directions", error);
    if (!directions || !ac_api_read_settings(&learner->config, ac_buffer_text(&settings), error) ||
        !ac_config_add_former_values(&learner->config, error))
        return false;
    ac_learning_task task = ac_read_learning_task(&learner->config);
    size_t cols = ac_array_cols(&directions->array);
    const json_t *progress = json_object_get(file->metadata, "progress");
    if (ac_tensors_find(&file->tensors, weights_name) &&
        !ac_tensors_get_matrix(&file->tensors, weights_name, &learner->arena, &task.coding.weights,
                               error))
        return false;
    return ac_api_check_shape(ac_api_view(directions->data, task.dictionary.atoms, cols), error) &&
           ac_check_learning_task(&task, error) &&
           ac_require_learning_memory(&task, 0, cols, error) &&
           set_up(learner, &task, cols, error) &&
           ac_learner_restore(learner->inner, &file->tensors, ac_json_get_count(progress, "steps"),
                              ac_json_get_count(progress, "rows"), error);
}

int aclsm_learner_load(aclsm_learner **learner, const char *path, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    AC_MODEL_FILE file = {0};
    ac_error failure;
    aclsm_learner *made = calloc(1, sizeof *made);
    bool ok = (made || ac_fail_memory(&failure)) && ac_model_file_load(&file, path, &failure) &&
              (restore(made, &file, &failure) || ac_fail_in(&failure, "%s", path));
    return hand_over(learner, made, ok, &failure, error);
}

void aclsm_learner_free(aclsm_learner *learner) {
    if (!learner)
        return;
    ac_learner_free(&learner->inner);
    ac_config_free(&learner->config);
    ac_arena_free(&learner->arena);
    free(learner);
}
