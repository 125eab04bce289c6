#include "weights/model_folder.h"

#include "base/json.h"
#include "base/text.h"
#include "io/input.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_INDEX_BYTES = 1 << 28 };

static const char index_suffix[] = ".safetensors.index.json";

static bool is_folder(const char *path, struct stat *status) {
    return stat(path, status) == 0 && S_ISDIR(status->st_mode);
}

bool ac_is_folder_or_index(const char *path) {
    struct stat status;
    return ac_has_suffix(path, index_suffix) || is_folder(path, &status);
}

static bool names_other_weights(const char *name) {
    static const char *const patterns[] = {
        "*.bin",  "*.pt",   "*.pth",       "*.ckpt",   "*.h5",      "*.msgpack",  "*.ot",
        "*.gguf", "*.onnx", "*.onnx?data", "*.tflite", "*.mlmodel", "*.mlpackage"};
    for (size_t i = 0; i < AC_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return ac_has_suffix(name, ".index.json") && !ac_has_suffix(name, index_suffix);
}

bool ac_names_weights(const char *name) {
    return ac_has_suffix(name, ".safetensors") || ac_has_suffix(name, index_suffix) ||
           names_other_weights(name);
}

bool ac_holds_model(const char *path) {
    DIR *folder = opendir(path);
    if (!folder)
        return ac_has_suffix(path, index_suffix);
    bool is_described = false;
    size_t visible = 0;
    size_t weights = 0;
    size_t readable = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        visible++;
        weights += ac_names_weights(name) || strcmp(name, "model_index.json") == 0;
        readable += ac_has_suffix(name, ".safetensors");
        is_described |= ac_has_suffix(name, "config.json") || ac_has_suffix(name, "index.json");
    }
    closedir(folder);
    return (weights > 0 && is_described) || (readable > 0 && readable == visible);
}

static json_t *read_index(const char *path, ac_error *error) {
    AC_BUFFER text = {0};
    AC_INPUT *input = ac_input_open(path, error);
    if (!input || !ac_input_as_text(input, error) ||
        !ac_input_append_rest(input, &text, MAX_INDEX_BYTES, error))
        return NULL;
    json_auto_t *index = json_loads(ac_buffer_text(&text), 0, NULL);
    json_t *shards = json_object_get(index, "weight_map");
    if (json_object_size(shards))
        return json_incref(shards);
    ac_error_set(error, AC_BAD_DATA, "it is not an index of shards: JSON with a weight_map");
    return NULL;
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Adds every shard that the index names, so that a missing file is an error later. */
static bool add_shards(ac_model_folder *folder, const char *index, ac_error *error) {
    json_auto_t *shard_of = read_index(index, error);
    if (!shard_of)
        return false;
    json_auto_t *shards = json_object();
    const char *tensor;
    json_t *value;
    json_object_foreach (shard_of, tensor, value) {
        const char *shard = json_string_value(value);
        if (!shard || strchr(shard, '/'))
            return ac_fail(error, AC_BAD_DATA,
                           "the shard of '%s' is not the name of a file beside the index", tensor);
        ac_json_set_flag(shards, shard, true);
    }
    AC_SCRATCH arena = {0};
    const char **names = ac_json_sorted_keys(shards, by_bytes, &arena);
    if (!names)
        return ac_fail_memory(error);
    for (size_t i = 0; i < json_object_size(shards); i++)
        if (!ac_strings_contain(&folder->weights, names[i]) &&
            !ac_strings_add(&folder->weights, names[i], error))
            return false;
    return true;
}

static bool list_index(ac_model_folder *folder, const char *path, ac_error *error) {
    const char *slash = strrchr(path, '/');
    if (slash)
        ac_buffer_append(&folder->root, path, (size_t)(slash - path));
    else
        ac_buffer_printf(&folder->root, ".");
    return ac_strings_add(&folder->companions, slash ? slash + 1 : path, error) &&
           add_shards(folder, path, error);
}

static int by_name(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool add_entry(ac_model_folder *folder, FTS *walk, FTSENT *entry, const struct stat *output,
                      ac_error *error) {
    const char *name = entry->fts_path + folder->root.size + 1;
    bool is_output = output && entry->fts_info == FTS_D &&
                     entry->fts_statp->st_dev == output->st_dev &&
                     entry->fts_statp->st_ino == output->st_ino;
    if (entry->fts_name[0] == '.' || is_output) {
        fts_set(walk, entry, FTS_SKIP);
        return true;
    }
    if (names_other_weights(entry->fts_name)) {
        fts_set(walk, entry, FTS_SKIP);
        return ac_strings_add(&folder->left_out, name, error);
    }
    if (entry->fts_info == FTS_D)
        return true;
    if (entry->fts_info != FTS_F)
        return ac_fail(error, AC_BAD_DATA, "cannot read %s: %s", name,
                       entry->fts_errno ? strerror(entry->fts_errno)
                                        : "it is a broken or circular link, or no regular file");
    if (entry->fts_level > 1)
        return ac_strings_add(&folder->companions, name, error);
    if (ac_has_suffix(name, ".safetensors"))
        return ac_strings_contain(&folder->weights, name) ||
               ac_strings_add(&folder->weights, name, error);
    if (ac_has_suffix(name, index_suffix) && !add_shards(folder, entry->fts_path, error))
        return ac_fail_in(error, "%s", name);
    return ac_strings_add(&folder->companions, name, error);
}

/* Links are followed, since Hugging Face's cache holds nothing else. */
static bool list_folder(ac_model_folder *folder, const char *path, const char *output,
                        ac_error *error) {
    /* With the dot, every entry's path is the root, a slash and its name, even if `path` ends in a
     * slash. */
    ac_buffer_printf(&folder->root, "%s/.", path);
    if (!ac_buffer_check(&folder->root, error))
        return false;
    struct stat output_status;
    bool output_exists = output && is_folder(output, &output_status);
    FTS *walk = fts_open((char *[]){folder->root.data, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        return ac_fail(error, AC_BAD_DATA, "cannot list it: %s", strerror(errno));
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));) {
        if (entry->fts_level == 0 && entry->fts_errno)
            ok = ac_fail(error, AC_BAD_DATA, "cannot list it: %s", strerror(entry->fts_errno));
        else if (entry->fts_level > 0 && entry->fts_info != FTS_DP)
            ok = add_entry(folder, walk, entry, output_exists ? &output_status : NULL, error);
    }
    fts_close(walk);
    ac_buffer_truncate(&folder->root, strlen(path));
    return ok;
}

static bool fail_without_weights(const ac_model_folder *folder, ac_error *error) {
    for (size_t i = 0; i < folder->companions.count; i++) {
        const char *name = ac_strings_at(&folder->companions, i);
        if (ac_has_suffix(name, ".safetensors"))
            return ac_fail(error, AC_BAD_DATA,
                           "its safetensors files lie in subfolders, as %s does; give the "
                           "folder of one model",
                           name);
    }
    if (folder->left_out.count)
        return ac_fail(error, AC_BAD_DATA,
                       "it has %s but no safetensors file; load the model in Python, and save it "
                       "as safetensors",
                       ac_strings_at(&folder->left_out, 0));
    return ac_fail(error, AC_BAD_DATA, "it is a folder without a safetensors file");
}

bool ac_model_folder_list(ac_model_folder *folder, const char *path, const char *output,
                          ac_error *error) {
    bool ok = ac_has_suffix(path, index_suffix) ? list_index(folder, path, error)
                                                : list_folder(folder, path, output, error);
    return ok && ac_buffer_check(&folder->root, error) &&
           (folder->weights.count > 0 || fail_without_weights(folder, error));
}

void ac_model_folder_free(ac_model_folder *folder) {
    ac_buffer_free(&folder->root);
    ac_strings_free(&folder->weights);
    ac_strings_free(&folder->companions);
    ac_strings_free(&folder->left_out);
}
