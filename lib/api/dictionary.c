/* The public functions that read and write the tools' dictionaries. */
#include "api/dictionary.h"

#include "api/arguments.h"
#include "coding/coding_settings.h"
#include "kinds/dictionary_decoding.h"
#include "kinds/dictionary_weights.h"
#include "kinds/kinds.h"
#include "learning/learn.h"
#include "model/training.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The kind whose models are made of atoms. */
static const ac_model_kind *dictionary_kind(void) {
    ac_kind_list kind = ac_kinds;
    while (!(*kind)->main_tensor || strcmp((*kind)->main_tensor, AC_ATOMS_NAME) != 0)
        kind++;
    return *kind;
}

/* The settings that were given, and all that using the dictionary depends on. */
static bool store_settings(const aclsm_dictionary *dictionary, ac_model *model, ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config own = {0};
    AC_STRINGS names = {0};
    if (!ac_api_read_settings(&own, dictionary->settings, error) ||
        !ac_strings_add(&names, AC_ATOMS_NAME, error))
        return false;
    json_t *stored = ac_config_resolve(&own, model->kind->adopted_keys);
    const char *key;
    json_t *value;
    json_object_foreach (own.overrides, key, value)
        ac_config_put(stored, key, json_incref(value));
    ac_config_put(stored, "dictionary.atoms", json_integer((json_int_t)dictionary->count));
    json_object_set_new(model->file.metadata, "config", stored);
    ac_diversity_settings diversity = {0};
    ac_config_read(&own, &ac_diversity_section, &diversity);
    ac_store_constraints(&model->file, &diversity, &names);

    ac_coding_settings coding = {0};
    ac_config_read(&own, &ac_coding_section, &coding);
    if (dictionary->weights)
        coding.weights = ac_api_view(dictionary->weights, 1, dictionary->count);
    else if (coding.weights_path)
        return ac_fail(
            error, AC_BAD_USAGE,
            "a dictionary holds its weights as numbers, so coding.weights cannot name a file");
    return ac_store_weights(&coding, &model->file, error);
}

static bool store_arrays(const aclsm_dictionary *dictionary, ac_tensors *tensors, ac_error *error) {
    ac_matrix atoms = ac_api_view(dictionary->atoms, dictionary->count, dictionary->cols);
    ac_normalizer normalizer = {.cols = atoms.cols, dictionary->mean, dictionary->scale};
    if (!ac_api_check_matrix(atoms, error))
        return ac_fail_in(error, "atoms");
    if (!normalizer.mean != !normalizer.scale)
        return ac_fail(error, AC_BAD_USAGE, "a dictionary has both a mean and a scale, or neither");
    for (size_t k = 0; normalizer.mean && k < atoms.cols; k++)
        if (!isfinite(normalizer.mean[k] + normalizer.scale[k]) || normalizer.scale[k] <= 0)
            return ac_fail(error, AC_BAD_DATA,
                           "column %zu needs a finite mean, and a finite scale above 0", k + 1);
    return ac_normalizer_save(&normalizer, tensors, error) &&
           ac_tensors_add_matrix(tensors, AC_ATOMS_NAME, atoms, error);
}

bool ac_api_dictionary_model(const aclsm_dictionary *dictionary, ac_config *config, ac_model *model,
                             ac_error *error) {
    AC_PLAIN_NUMBERS;
    *model = (ac_model){dictionary_kind(), .file = ac_model_file_new(dictionary_kind()->name)};
    json_object_set_new(model->file.metadata, "input",
                        dictionary->input
                            ? json_loads(dictionary->input, 0, NULL)
                            : ac_header_to_json(&(ac_header){AC_ROWS, .cols = dictionary->cols}));
    if (!store_arrays(dictionary, &model->file.tensors, error) ||
        !store_settings(dictionary, model, error) || !ac_model_prepare(model, config, error))
        return false;
    return model->input.cols == dictionary->cols ||
           ac_fail(error, AC_BAD_DATA, "the atoms have %zu values, but their training data had %zu",
                   dictionary->cols, model->input.cols);
}

static bool save(const char *path, const aclsm_dictionary *dictionary, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    AC_MODEL model = {0};
    if (!ac_api_read_settings(&config, dictionary->settings, error) ||
        !ac_api_dictionary_model(dictionary, &config, &model, error))
        return false;
    ac_learning_task task = ac_read_learning_task(&config);
    ac_matrix atoms = ac_api_view(dictionary->atoms, dictionary->count, dictionary->cols);
    ac_matrix_angles measured;
    task.coding.weights = ac_api_view(dictionary->weights, dictionary->weights != NULL, atoms.rows);
    if (!ac_coding_check(&task.coding, atoms.rows, error) ||
        !ac_measure_matrix(AC_ATOMS_NAME, atoms, ac_tau_for(&task.diversity, AC_ATOMS_NAME),
                           &measured, error) ||
        !ac_require_tau(&measured, error))
        return false;
    AC_OUTPUT *output = ac_output_open(path, error);
    return output && ac_model_file_write(&model.file, output, error) &&
           ac_output_commit(output, error);
}

int aclsm_dictionary_save(const char *path, const aclsm_dictionary *dictionary,
                          aclsm_error *error) {
    ac_error failure;
    return ac_api_status(save(path, dictionary, &failure), &failure, error);
}

static bool copy_floats(float **copy, const float *values, size_t count, ac_error *error) {
    if (!values)
        return true;
    *copy = ac_allocate(count * sizeof *values);
    if (!*copy)
        return ac_fail_memory(error);
    memcpy(*copy, values, count * sizeof *values);
    return true;
}

static bool copy_fact(char **text, const ac_model *model, const char *name, ac_error *error) {
    const json_t *entry = json_object_get(model->file.metadata, name);
    if (entry)
        *text = json_dumps(entry, 0);
    return !entry || *text || ac_fail_memory(error);
}

static bool load(const char *path, aclsm_dictionary *dictionary, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    AC_MODEL model = {0};
    const ac_model_kind *const kinds[] = {dictionary_kind(), NULL};
    ac_matrix atoms;
    if (!ac_api_read_settings(&config, NULL, error) ||
        !ac_model_load(&model, path, kinds, &config, error) || !ac_get_atoms(&model, &atoms, error))
        return false;
    ac_coding_settings coding = {0};
    ac_config_read(&config, &ac_coding_section, &coding);
    if (!ac_weights_for_model(&model, &coding, &model.arena, error) ||
        (coding.weights.rows && !ac_coding_check(&coding, atoms.rows, error)))
        return false;
    dictionary->count = atoms.rows;
    dictionary->cols = atoms.cols;
    return copy_floats(&dictionary->atoms, atoms.data, ac_matrix_size(atoms), error) &&
           copy_floats(&dictionary->mean, model.normalizer.mean, atoms.cols, error) &&
           copy_floats(&dictionary->scale, model.normalizer.scale, atoms.cols, error) &&
           copy_floats(&dictionary->weights, coding.weights.data, atoms.rows, error) &&
           copy_fact(&dictionary->settings, &model, "config", error) &&
           copy_fact(&dictionary->input, &model, "input", error);
}

int aclsm_dictionary_load(const char *path, aclsm_dictionary *dictionary, aclsm_error *error) {
    ac_error failure;
    *dictionary = (aclsm_dictionary){0};
    bool ok = load(path, dictionary, &failure);
    if (!ok)
        aclsm_dictionary_free(dictionary);
    return ac_api_status(ok, &failure, error);
}

void aclsm_dictionary_free(aclsm_dictionary *dictionary) {
    free(dictionary->atoms);
    free(dictionary->mean);
    free(dictionary->scale);
    free(dictionary->weights);
    free(dictionary->settings);
    free(dictionary->input);
    *dictionary = (aclsm_dictionary){0};
}
