#include "kinds/dictionary_model.h"

#include "coding/coding_settings.h"
#include "kinds/dictionary_weights.h"
#include "kinds/kinds.h"
#include "learning/learning_task.h"
#include "model/training.h"

#include <math.h>

bool ac_load_dictionary(ac_model *model, const char *path, ac_config *config, ac_error *error) {
    const ac_model_kind *const kinds[] = {&ac_dictionary_kind, NULL};
    return ac_model_load(model, path, kinds, config, error);
}

/* Stores the keys that were given, and all those that using the dictionary depends on. */
static bool store_settings(const ac_dictionary_arrays *arrays, const ac_config *settings,
                           ac_model_file *file, ac_error *error) {
    AC_STRINGS names = {0};
    if (!ac_strings_add(&names, AC_ATOMS_NAME, error))
        return false;
    json_t *stored = ac_config_resolve(settings, ac_dictionary_kind.adopted_keys);
    const char *key;
    json_t *value;
    json_object_foreach (settings->overrides, key, value)
        ac_config_put(stored, key, json_incref(value));
    ac_config_put(stored, "dictionary.atoms", json_integer((json_int_t)arrays->atoms.rows));
    json_object_set_new(file->metadata, "config", stored);
    ac_learning_task task = ac_read_learning_task(settings);
    ac_store_constraints(file, &task.diversity, &names);

    if (arrays->weights)
        task.coding.weights = (ac_matrix){arrays->weights, 1, arrays->atoms.rows};
    else if (task.coding.weights_path)
        return ac_fail(
            error, AC_BAD_USAGE,
            "a dictionary holds its weights as numbers, so coding.weights cannot name a file");
    return ac_store_weights(&task.coding, file, error);
}

static bool store_arrays(const ac_dictionary_arrays *arrays, ac_tensors *tensors, ac_error *error) {
    ac_normalizer normalizer = {.cols = arrays->atoms.cols, arrays->mean, arrays->scale};
    if (!normalizer.mean != !normalizer.scale)
        return ac_fail(error, AC_BAD_USAGE, "a dictionary has both a mean and a scale, or neither");
    for (size_t k = 0; normalizer.mean && k < normalizer.cols; k++)
        if (!isfinite(normalizer.mean[k] + normalizer.scale[k]) || normalizer.scale[k] <= 0)
            return ac_fail(error, AC_BAD_DATA,
                           "column %zu needs a finite mean, and a finite scale above 0", k + 1);
    return ac_normalizer_save(&normalizer, tensors, error) &&
           ac_tensors_add_matrix(tensors, AC_ATOMS_NAME, arrays->atoms, error);
}

bool ac_assemble_dictionary(ac_model *model, const ac_dictionary_arrays *arrays,
                            const ac_config *settings, ac_error *error) {
    *model = (ac_model){&ac_dictionary_kind, .file = ac_model_file_new(ac_dictionary_kind.name)};
    return store_arrays(arrays, &model->file.tensors, error) &&
           store_settings(arrays, settings, &model->file, error);
}
