/* The public functions that read and write the tools' dictionaries. */
#include "api/dictionary.h"

#include "api/arguments.h"
#include "api/extras.h"
#include "coding/coding_settings.h"
#include "kinds/dictionary_decoding.h"
#include "kinds/dictionary_model.h"
#include "kinds/dictionary_weights.h"
#include "learning/learning_task.h"

#include <stdlib.h>
#include <string.h>

bool ac_api_dictionary_model(const aclsm_dictionary *dictionary, const aclsm_extras *extras,
                             ac_config *config, ac_model *model, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config own = {0};
    ac_dictionary_arrays arrays = {
        ac_api_view(dictionary->atoms, dictionary->count, dictionary->cols), dictionary->mean,
        dictionary->scale, dictionary->weights};
    if (!ac_api_check_matrix(arrays.atoms, error))
        return ac_fail_in(error, "atoms");
    if (!ac_api_read_settings(&own, dictionary->settings, error) ||
        !ac_assemble_dictionary(model, &arrays, &own, error) ||
        (extras && !ac_api_store_extras(extras, dictionary->count, &model->file, error)))
        return false;
    json_object_set_new(model->file.metadata, "input",
                        dictionary->input
                            ? json_loads(dictionary->input, 0, NULL)
                            : ac_header_to_json(&(ac_header){AC_ROWS, .cols = dictionary->cols}));
    if (!ac_model_prepare(model, config, error))
        return false;
    return model->input.cols == dictionary->cols ||
           ac_fail(error, AC_BAD_DATA, "the atoms have %zu values, but their training data had %zu",
                   dictionary->cols, model->input.cols);
}

static bool save(const char *path, const aclsm_dictionary *dictionary, const aclsm_extras *extras,
                 ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    AC_MODEL model = {0};
    if (!ac_api_read_settings(&config, dictionary->settings, error) ||
        !ac_api_dictionary_model(dictionary, extras, &config, &model, error))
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

int aclsm_dictionary_save_with(const char *path, const aclsm_dictionary *dictionary,
                               const aclsm_extras *extras, aclsm_error *error) {
    ac_error failure;
    return ac_api_status(save(path, dictionary, extras, &failure), &failure, error);
}

int aclsm_dictionary_save(const char *path, const aclsm_dictionary *dictionary,
                          aclsm_error *error) {
    return aclsm_dictionary_save_with(path, dictionary, NULL, error);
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

static bool copy_metadata(char **text, const ac_model *model, const char *name, ac_error *error) {
    const json_t *entry = json_object_get(model->file.metadata, name);
    if (entry)
        *text = json_dumps(entry, 0);
    return !entry || *text || ac_fail_memory(error);
}

void ac_api_clear_dictionary(aclsm_dictionary *dictionary, aclsm_extras *extras) {
    *dictionary = (aclsm_dictionary){0};
    if (extras)
        *extras = (aclsm_extras){0};
}

bool ac_api_copy_dictionary(ac_model *model, aclsm_dictionary *dictionary, aclsm_extras *extras,
                            ac_error *error) {
    ac_matrix atoms;
    ac_coding_settings coding = {0};
    ac_config_read(model->config, &ac_coding_section, &coding);
    if (!ac_get_atoms(model, &atoms, error) ||
        !ac_weights_for_model(model, &coding, &model->arena, error) ||
        (coding.weights.rows && !ac_coding_check(&coding, atoms.rows, error)))
        return false;
    dictionary->count = atoms.rows;
    dictionary->cols = atoms.cols;
    return copy_floats(&dictionary->atoms, atoms.data, ac_matrix_size(atoms), error) &&
           copy_floats(&dictionary->mean, model->normalizer.mean, atoms.cols, error) &&
           copy_floats(&dictionary->scale, model->normalizer.scale, atoms.cols, error) &&
           copy_floats(&dictionary->weights, coding.weights.data, atoms.rows, error) &&
           copy_metadata(&dictionary->settings, model, "config", error) &&
           copy_metadata(&dictionary->input, model, "input", error) &&
           (!extras || ac_api_copy_extras(&model->file, atoms.rows, extras, error));
}

int ac_api_dictionary_status(bool ok, aclsm_dictionary *dictionary, aclsm_extras *extras,
                             const ac_error *failure, aclsm_error *error) {
    if (!ok)
        aclsm_dictionary_free(dictionary);
    if (!ok && extras)
        aclsm_extras_free(extras);
    return ac_api_status(ok, failure, error);
}

int aclsm_dictionary_load_with(const char *path, const char *settings, aclsm_dictionary *dictionary,
                               aclsm_extras *extras, aclsm_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCOPED(ac_config_free) ac_config config = {0};
    AC_MODEL model = {0};
    ac_error failure;
    ac_api_clear_dictionary(dictionary, extras);
    bool ok = ac_api_read_settings(&config, settings, &failure) &&
              ac_load_dictionary(&model, path, &config, &failure) &&
              ac_api_copy_dictionary(&model, dictionary, extras, &failure);
    return ac_api_dictionary_status(ok, dictionary, extras, &failure, error);
}

int aclsm_dictionary_load(const char *path, aclsm_dictionary *dictionary, aclsm_error *error) {
    return aclsm_dictionary_load_with(path, NULL, dictionary, NULL, error);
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
