#include "format/tensor.h"

#include "format/array_reader.h"
#include "format/stored_names.h"

#include <fnmatch.h>
#include <string.h>

/* `wanted` is a name, or else a glob, or NULL. */
static bool is_candidate(const ac_tensors *tensors, const ac_tensor *tensor, const char *wanted) {
    if (!wanted && ac_tensors_find(tensors, "atoms"))
        wanted = "atoms";
    if (!wanted)
        return tensor->array.rank >= 2 || tensors->count == 1;
    const ac_tensor *named = ac_tensors_find(tensors, wanted);
    return named ? tensor == named : fnmatch(wanted, tensor->name, 0) == 0;
}

/* The tensor "atoms" gets the names of the atoms and of the features. */
static bool add_names(ac_reader *reader, const ac_model_file *file, ac_error *error) {
    ac_header *header = &reader->header;
    AC_SCOPED(ac_header_free) ac_header trained_on = {0};
    AC_STRINGS atoms = {0};
    json_t *input = json_object_get(file->metadata, "input");
    if ((input && !ac_header_from_json(&trained_on, input, error)) ||
        !ac_read_atom_names(file, header->expected, &atoms, error) ||
        !ac_array_name_rows(reader, &atoms, error))
        return false;
    if (!ac_has_column_names(trained_on.columns) || trained_on.cols != header->cols)
        return true;
    header->columns = ac_column_info_of_names(&trained_on.columns->names, error);
    header->names_on_request = true;
    return header->columns != NULL;
}

static ac_reader *open_chosen(const ac_model_file *file, const ac_tensor *tensor, ac_error *error) {
    ac_reader *reader = ac_array_open_memory(tensor->data, &tensor->array, error);
    if (!reader || strcmp(tensor->name, "atoms") != 0)
        return reader;
    return ac_reader_if(add_names(reader, file, error), reader);
}

static ac_reader *open_tensor(ac_input *input, const ac_read_options *options, ac_error *error) {
    AC_MODEL_FILE file = {0};
    if (!ac_model_file_read(&file, input, error))
        return NULL;
    const ac_tensor *chosen = NULL;
    size_t candidates = 0;
    AC_BUFFER names = {0};
    for (size_t i = 0; i < file.tensors.count; i++) {
        const ac_tensor *tensor = &file.tensors.items[i];
        if (i < 12)
            ac_buffer_printf(&names, "%s%s", i ? ", " : "", tensor->name);
        if (is_candidate(&file.tensors, tensor, options->tensor)) {
            chosen = tensor;
            candidates++;
        }
    }
    if (candidates != 1)
        ac_error_set(
            error, AC_BAD_DATA, "choose one of its %zu tensors with -s input.tensor=NAME: %s%s",
            file.tensors.count, ac_buffer_text(&names), file.tensors.count > 12 ? "..." : "");
    else if (chosen->array.type.size == 0)
        ac_error_set(error, AC_BAD_DATA, "tensor '%s' has the unsupported type %s", chosen->name,
                     chosen->type);
    else
        return open_chosen(&file, chosen, error);
    return NULL;
}

const ac_format ac_tensor_format = {.alias = "safetensors",
                                    .title = "a safetensors tensor",
                                    .matches_binary = ac_safetensors_matches,
                                    .open = open_tensor};
