#include "api/extras.h"

#include "base/text.h"
#include "format/stored_names.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* The entries of a file's metadata that aclsm_dictionary has no member for. */
static const char *const metadata_keys[] = {AC_ATOM_NAMES_KEY, "samples"};

static bool is_reserved(const char *name) {
    return ac_find_word(AC_WORDS("atoms", "l1_weights", "input.mean", "input.scale"), name) >= 0;
}

static bool store_metadata(const char *text, size_t atom_count, ac_model_file *file,
                           ac_error *error) {
    json_auto_t *metadata = json_loads(text, 0, NULL);
    if (!json_is_object(metadata))
        return ac_fail(error, AC_BAD_USAGE, "the metadata of the extras is not a JSON object");
    const json_t *names = json_object_get(metadata, AC_ATOM_NAMES_KEY);
    if (names && json_array_size(names) != atom_count)
        return ac_fail(error, AC_BAD_DATA, "there are %zu atoms, but %zu names for them",
                       atom_count, json_array_size(names));
    for (size_t i = 0; i < AC_COUNT(metadata_keys); i++)
        json_object_set(file->metadata, metadata_keys[i],
                        json_object_get(metadata, metadata_keys[i]));
    return true;
}

bool ac_api_store_extras(const aclsm_extras *extras, size_t atom_count, ac_model_file *file,
                         ac_error *error) {
    for (size_t i = 0; i < extras->count; i++) {
        aclsm_tensor tensor = extras->tensors[i];
        if (is_reserved(tensor.name) || ac_tensors_find(&file->tensors, tensor.name))
            return ac_fail(error, AC_BAD_USAGE, "the tensor name '%s' is taken", tensor.name);
        size_t bad = ac_find_nonfinite(tensor.values, atom_count);
        if (bad < atom_count)
            return ac_fail(error, AC_BAD_DATA, "'%s' is not finite for atom %zu", tensor.name,
                           bad + 1);
        if (!ac_tensors_add_vector(&file->tensors, tensor.name, tensor.values, atom_count, error))
            return false;
    }
    return !extras->metadata || store_metadata(extras->metadata, atom_count, file, error);
}

bool ac_api_copy_extras(const ac_model_file *file, size_t atom_count, aclsm_extras *extras,
                        ac_error *error) {
    json_auto_t *metadata = json_object();
    for (size_t i = 0; i < AC_COUNT(metadata_keys); i++)
        json_object_set(metadata, metadata_keys[i],
                        json_object_get(file->metadata, metadata_keys[i]));
    extras->metadata = json_dumps(metadata, 0);
    extras->tensors = calloc(file->tensors.count, sizeof *extras->tensors);
    if (!extras->metadata || !extras->tensors)
        return ac_fail_memory(error);
    for (size_t i = 0; i < file->tensors.count; i++) {
        const ac_tensor *stored = &file->tensors.items[i];
        if (stored->array.rank != 1 || stored->array.shape[0] != atom_count ||
            is_reserved(stored->name))
            continue;
        aclsm_tensor *copy = &extras->tensors[extras->count++];
        *copy = (aclsm_tensor){strdup(stored->name), calloc(atom_count, sizeof(float))};
        if (!copy->name || !copy->values)
            return ac_fail_memory(error);
        if (!ac_tensors_fill(&file->tensors, stored->name, (ac_matrix){copy->values, atom_count, 1},
                             error))
            return false;
    }
    return true;
}

const float *aclsm_extras_find(const aclsm_extras *extras, const char *name) {
    for (size_t i = 0; i < extras->count; i++)
        if (strcmp(extras->tensors[i].name, name) == 0)
            return extras->tensors[i].values;
    return NULL;
}

void aclsm_extras_free(aclsm_extras *extras) {
    for (size_t i = 0; i < extras->count; i++) {
        free(extras->tensors[i].name);
        free(extras->tensors[i].values);
    }
    free(extras->tensors);
    free(extras->metadata);
    *extras = (aclsm_extras){0};
}
