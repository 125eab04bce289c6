#include "dataset/folder.h"

#include "base/log.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FOLDER_DEPTH = 16 };

bool ac_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool ac_names_folder(const char *path) {
    return ac_has_suffix(path, "/") || (strcmp(path, "-") != 0 && ac_is_folder(path));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0;
}

static int by_bytes(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void pass_over(ac_files *files, const char *path) {
    ac_detail("skipping %s", path);
    files->passed_over++;
}

static bool walk(ac_files *files, const char *folder, const char *label, int depth,
                 ac_error *error) {
    if (depth > MAX_FOLDER_DEPTH)
        return ac_fail(error, AC_BAD_DATA,
                       "folders nest more than %d deep at %s; is there a loop of links?",
                       MAX_FOLDER_DEPTH, folder);
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_bytes);
    if (count < 0)
        return ac_fail(error, AC_BAD_DATA, "cannot list %s: %s", folder, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        AC_BUFFER path = {0};
        ac_buffer_printf(&path, "%s%s%s", folder, ac_has_suffix(folder, "/") ? "" : "/",
                         entries[i]->d_name);
        ok = ok && ac_buffer_check(&path, error);
        if (ok && ac_is_folder(path.data))
            ok = walk(files, path.data, depth == 0 ? entries[i]->d_name : label, depth + 1, error);
        else if (ok && ac_is_of_type(files->type, path.data))
            ok = ac_files_add(files, path.data, label, error);
        else if (ok)
            pass_over(files, path.data);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool ac_folder_list(ac_files *files, const char *folder, ac_error *error) {
    return walk(files, folder, "", 0, error);
}

/* Data sets often come as train/CLASS and val/CLASS, or inside one more folder. */
static void warn_if_classes_lie_deeper(const ac_files *files, const char *folder) {
    static const char *const parts[] = {"train", "training", "val",     "valid", "validation",
                                        "dev",   "test",     "testing", NULL};
    const char *first = ac_strings_at(&files->labels, 0);
    const char *last = ac_strings_at(&files->labels, files->labels.count - 1);
    bool has_one_class = strcmp(first, last) == 0;
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *label = ac_strings_at(&files->labels, i);
        const char *inner_path = ac_strings_at(&files->paths, i) + strlen(folder) + 1;
        bool is_nested = strchr(inner_path, '/') != strrchr(inner_path, '/');
        if (is_nested && (has_one_class || ac_find_word_in_any_case(parts, label) >= 0)) {
            ac_warn(
                "%s: '%s' is taken as a class, but it has subfolders; if those are the classes, "
                "give that folder as the input",
                folder, label);
            return;
        }
    }
}

ac_reader *ac_folder_open(const char *folder, ac_error *error) {
    for (const ac_file_type *const *type = ac_file_types; *type; type++) {
        AC_FILES files = {.type = *type};
        if (!ac_folder_list(&files, folder, error))
            return NULL;
        if (files.paths.count == 0)
            continue;
        if (files.type->content == AC_IMAGE_FILES)
            warn_if_classes_lie_deeper(&files, folder);
        return ac_files_open(&files, error);
    }
    ac_error_set(error, AC_BAD_DATA,
                 "no samples: the folder holds no images, recordings or questions");
    return NULL;
}
