#include "weights/folder_copy.h"

#include "base/log.h"
#include "base/text.h"
#include "io/file_identity.h"
#include "io/input.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char *source_path(ac_folder_copy *copy, const char *name) {
    return ac_arena_printf(&copy->arena, "%s/%s", ac_buffer_text(&copy->source->root), name);
}

static const char *target_path(ac_folder_copy *copy, const char *name) {
    return ac_arena_printf(&copy->arena, "%s/%s", copy->path, name);
}

/* Checks that each source file is readable, and is not the same file as its copy. */
static bool check_sources(ac_folder_copy *copy, const ac_strings *names, ac_error *error) {
    for (size_t i = 0; i < names->count; i++) {
        const char *name = ac_strings_at(names, i);
        const char *path = source_path(copy, name);
        AC_INPUT *input = ac_input_open_regular(path, error);
        if (!input)
            return ac_fail_in(error, "%s", path);
        ac_file_identity source = ac_identify_path(path);
        ac_file_identity target = ac_identify_path(target_path(copy, name));
        if (ac_is_same_file(&source, &target))
            return ac_fail(error, AC_BAD_USAGE,
                           "%s is the input's own file, which would be overwritten; choose another "
                           "folder",
                           target_path(copy, name));
    }
    return true;
}

static bool refuse_other_weights(const ac_folder_copy *copy, ac_error *error) {
    DIR *folder = opendir(copy->path);
    if (!folder)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (ac_names_weights(name) && !ac_strings_contain(&copy->source->weights, name) &&
            !ac_strings_contain(&copy->source->companions, name))
            ok = ac_fail(error, AC_BAD_USAGE,
                         "%s holds %s, which could be loaded in place of the new weights; choose "
                         "another folder",
                         copy->path, name);
    }
    closedir(folder);
    return ok;
}

static void warn_of_other_weights(const ac_model_folder *source) {
    AC_BUFFER names = {0};
    for (size_t i = 0; i < source->left_out.count; i++)
        ac_buffer_printf(&names, "%s%s", i ? ", " : "", ac_strings_at(&source->left_out, i));
    if (names.size)
        ac_warn("these files are not copied, as they may hold the old weights: %s", names.data);
    for (size_t i = 0; i < source->companions.count; i++)
        if (ac_has_suffix(ac_strings_at(&source->companions, i), ".safetensors"))
            ac_warn("%s is copied as it is, since it lies in a subfolder",
                    ac_strings_at(&source->companions, i));
}

bool ac_folder_copy_open(ac_folder_copy *copy, const ac_model_folder *source, const char *path,
                         ac_error *error) {
    *copy = (ac_folder_copy){source, path, .is_new = access(path, F_OK) != 0};
    copy->weights = AC_NEW(&copy->arena, ac_output *, source->weights.count);
    if (!ac_arena_check(&copy->arena, error) || !check_sources(copy, &source->weights, error) ||
        !check_sources(copy, &source->companions, error) || !refuse_other_weights(copy, error) ||
        !ac_make_folders(path, error))
        return false;
    for (size_t i = 0; i < source->weights.count; i++) {
        const char *target = target_path(copy, ac_strings_at(&source->weights, i));
        copy->weights[i] = ac_output_open(target, error);
        if (!copy->weights[i])
            return false;
    }
    warn_of_other_weights(source);
    return true;
}

/* Uses stdio, since an ac_input would unpack a gzipped file. */
static bool copy_bytes(const char *path, ac_output *output, ac_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return ac_fail(error, AC_BAD_DATA, "cannot read %s: %s", path, strerror(errno));
    bool ok = true;
    char block[1 << 16];
    while (ok && !feof(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        if (ferror(file))
            ok = ac_fail(error, AC_BAD_DATA, "cannot read %s: %s", path, strerror(errno));
        else
            ok = ac_output_write(output, block, size, error);
    }
    fclose(file);
    return ok;
}

static bool copy_companion(ac_folder_copy *copy, const char *name, ac_error *error) {
    const char *slash = strrchr(name, '/');
    const char *folder =
        ac_arena_printf(&copy->arena, "%.*s", slash ? (int)(slash - name) : 0, name);
    if (!ac_make_folders(target_path(copy, folder), error))
        return false;
    AC_OUTPUT *output = ac_output_open(target_path(copy, name), error);
    return output && copy_bytes(source_path(copy, name), output, error) &&
           ac_output_commit(output, error);
}

bool ac_folder_copy_commit(ac_folder_copy *copy, ac_error *error) {
    const ac_model_folder *source = copy->source;
    for (size_t i = 0; i < source->weights.count; i++)
        if (!ac_output_flush(copy->weights[i], error))
            return false;
    for (size_t i = 0; i < source->companions.count; i++)
        if (!copy_companion(copy, ac_strings_at(&source->companions, i), error))
            return false;
    for (size_t i = 0; i < source->weights.count; i++)
        if (!ac_output_commit(copy->weights[i], error))
            return false;
    return true;
}

void ac_folder_copy_free(ac_folder_copy *copy) {
    for (size_t i = 0; copy->weights && i < copy->source->weights.count; i++)
        ac_output_close(&copy->weights[i]);
    if (copy->is_new)
        rmdir(copy->path);
    ac_arena_free(&copy->arena);
}
