#include "weights/weights.h"

#include <stdlib.h>
#include <string.h>

static bool make_files(ac_weights *weights, size_t count, ac_error *error) {
    weights->files = AC_NEW(&weights->arena, ac_model_file, count);
    if (!weights->files)
        return ac_fail_memory(error);
    weights->file_count = count;
    return true;
}

static int by_name(const void *left, const void *right) {
    return strcmp((*(const ac_tensor *const *)left)->name,
                  (*(const ac_tensor *const *)right)->name);
}

static bool sort_names(ac_weights *weights, ac_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < weights->file_count; i++)
        count += weights->files[i].tensors.count;
    weights->by_name = AC_NEW(&weights->arena, const ac_tensor *, count);
    if (!weights->by_name)
        return ac_fail_memory(error);
    for (size_t i = 0; i < weights->file_count; i++)
        for (size_t j = 0; j < weights->files[i].tensors.count; j++)
            weights->by_name[weights->tensor_count++] = &weights->files[i].tensors.items[j];
    qsort(weights->by_name, count, sizeof(const ac_tensor *), by_name);
    return true;
}

bool ac_weights_read(ac_weights *weights, ac_input *input, ac_error *error) {
    return make_files(weights, 1, error) && ac_model_file_read(weights->files, input, error) &&
           sort_names(weights, error);
}

bool ac_weights_wrap(ac_weights *weights, const char *name, size_t rank, const size_t *shape,
                     float *values, ac_error *error) {
    return make_files(weights, 1, error) &&
           ac_tensors_add(&weights->files->tensors, name, "F32", rank, shape, values, error) &&
           sort_names(weights, error);
}

static ac_input *open_shard(ac_weights *weights, size_t file, ac_error *error) {
    const char *path =
        ac_arena_printf(&weights->arena, "%s/%s", ac_buffer_text(&weights->folder.root),
                        ac_strings_at(&weights->folder.weights, file));
    return ac_input_open_regular(path, error);
}

static bool read_shard_header(ac_weights *weights, size_t file, ac_error *error) {
    static const char pointer[] = "version https://git-lfs";
    size_t size;
    AC_INPUT *input = open_shard(weights, file, error);
    const char *head = input ? ac_input_peek(input, sizeof pointer, &size, error) : NULL;
    if (!head)
        return false;
    if (size == sizeof pointer && memcmp(head, pointer, strlen(pointer)) == 0)
        return ac_fail(error, AC_BAD_DATA,
                       "it is a Git LFS pointer, not the weights; fetch them with git lfs pull");
    if (!ac_safetensors_matches(head, size))
        return ac_fail(error, AC_BAD_DATA, "not a safetensors file");
    ac_tensors *tensors = &weights->files[file].tensors;
    if (!ac_tensors_read_header(tensors, input, error))
        return false;
    return !ac_is_our_model(tensors) ||
           ac_fail(error, AC_BAD_DATA, "it is a model of this toolkit; give it by its own name");
}

bool ac_weights_open_folder(ac_weights *weights, const char *path, const char *output,
                            ac_error *error) {
    if (!ac_model_folder_list(&weights->folder, path, output, error) ||
        !make_files(weights, weights->folder.weights.count, error))
        return false;
    for (size_t i = 0; i < weights->file_count; i++)
        if (!read_shard_header(weights, i, error))
            return ac_fail_in(error, "%s", ac_strings_at(&weights->folder.weights, i));
    return sort_names(weights, error);
}

bool ac_weights_load(ac_weights *weights, size_t file, ac_error *error) {
    ac_tensors *tensors = &weights->files[file].tensors;
    if (!ac_weights_are_in_folder(weights) || tensors->body.size)
        return true;
    for (size_t i = 0; i < weights->file_count; i++)
        ac_tensors_drop_body(&weights->files[i].tensors);
    AC_INPUT *input = open_shard(weights, file, error);
    bool ok = input && ac_input_seek(input, tensors->body_start, error) &&
              ac_tensors_read_body(tensors, input, error);
    return ok || ac_fail_in(error, "%s", ac_strings_at(&weights->folder.weights, file));
}

const ac_tensor *ac_weights_find(const ac_weights *weights, const char *name) {
    const ac_tensor *wanted = &(ac_tensor){.name = name};
    const ac_tensor *const *found = bsearch(&wanted, weights->by_name, weights->tensor_count,
                                            sizeof(const ac_tensor *), by_name);
    return found ? *found : NULL;
}

void ac_weights_free(ac_weights *weights) {
    for (size_t i = 0; i < weights->file_count; i++)
        ac_model_file_free(&weights->files[i]);
    ac_model_folder_free(&weights->folder);
    ac_arena_free(&weights->arena);
    *weights = (ac_weights){0};
}
