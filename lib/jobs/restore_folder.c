#include "jobs/restore_folder.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "dataset/folder.h"
#include "dataset/images.h"
#include "format/npy.h"
#include "io/extensions.h"
#include "io/file_identity.h"
#include "media/audio.h"
#include "media/image_file.h"
#include "media/tiff.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *input, *output;
    const char *mask, *reference; /* NULL for none */
    ac_signal_format format;
} planned_file;

typedef struct {
    const ac_restore_request *request;
    const char *folder;
    planned_file *files;
    size_t count, capacity;
    ac_arena arena;
} folder_plan;

static void free_plan(folder_plan *plan) {
    free(plan->files);
    ac_arena_free(&plan->arena);
}

static bool signal_matches(const char *head, size_t size) {
    return ac_image_matches(head, size) || ac_audio_matches(head, size) ||
           ac_npy_matches(head, size);
}

static const ac_file_type signal_files = {
    AC_ROWS, "signals", AC_WORDS(AC_IMAGE_SUFFIXES, AC_AUDIO_SUFFIXES, ".npy"), signal_matches};

/* A file that cannot be read is refused or skipped in its turn. */
static ac_signal_format usual_format_of(const char *path) {
    ac_error ignored;
    size_t size = 0;
    AC_INPUT *input = ac_input_open_regular(path, &ignored);
    const char *head = input ? ac_input_peek(input, 256, &size, &ignored) : NULL;
    if (head && ac_tiff_matches(head, size))
        return AC_AS_TIFF;
    if (head && ac_image_matches(head, size))
        return AC_AS_PNG;
    return head && ac_audio_matches(head, size) ? AC_AS_WAV : AC_AS_NPY;
}

static const char *join(ac_arena *arena, const char *folder, const char *name) {
    return ac_arena_printf(arena, "%s%s%s", folder, ac_has_suffix(folder, "/") ? "" : "/", name);
}

/* The name with the format's extension, unless it has one for that format already. */
static const char *name_for(ac_arena *arena, const char *name, ac_signal_format format) {
    if (ac_has_suffix(name, ".gz"))
        name = ac_arena_printf(arena, "%.*s", (int)(strlen(name) - strlen(".gz")), name);
    ac_signal_format named;
    if (ac_signal_format_for(name, NULL, &named, &(ac_error){0}) && named == format)
        return name;
    size_t extension = strlen(ac_extension(name));
    int stem = (int)(strlen(name) - (extension ? extension + 1 : 0));
    return ac_arena_printf(arena, "%.*s.%s", stem, name, ac_signal_format_names[format]);
}

/* In a folder of masks or references, a file has its input's name, or that name as a PNG. */
static bool find_partner(ac_arena *arena, const ac_source *source, const char *name,
                         const char **path, ac_error *error) {
    *path = source->count ? source->paths[0] : NULL;
    if (!*path || !ac_is_folder(*path))
        return true;
    *path = join(arena, source->paths[0], name);
    if (access(*path, F_OK) != 0)
        *path = join(arena, source->paths[0], name_for(arena, name, AC_AS_PNG));
    return access(*path, F_OK) == 0 ||
           ac_fail(error, AC_BAD_DATA, "%s has no file for %s", source->paths[0], name);
}

static bool plan_file(folder_plan *plan, const char *path, const char *name, ac_error *error) {
    const ac_restore_request *request = plan->request;
    ac_arena *arena = &plan->arena;
    planned_file file = {ac_arena_printf(arena, "%s", path), .format = request->format};
    if (file.format == AC_AS_IT_CAME)
        file.format = usual_format_of(path);
    file.output = join(arena, plan->folder, name_for(arena, name, file.format));
    if (!find_partner(arena, &request->mask, name, &file.mask, error) ||
        !find_partner(arena, &request->reference, name, &file.reference, error) ||
        !ac_arena_check(arena, error) ||
        !AC_GROW(plan->files, plan->capacity, plan->count + 1, error))
        return false;
    plan->files[plan->count++] = file;
    return true;
}

static bool plan_input(folder_plan *plan, const char *path, ac_error *error) {
    if (strcmp(path, "-") == 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "standard input has no name to be written under; give -o FILE");
    const char *slash = strrchr(path, '/');
    if (!ac_is_folder(path))
        return plan_file(plan, path, slash ? slash + 1 : path, error);
    AC_FILES files = {.type = &signal_files};
    if (!ac_folder_list(&files, path, error))
        return false;
    if (files.paths.count == 0)
        return ac_fail(error, AC_BAD_DATA, "%s holds no images, sounds or .npy arrays", path);
    if (files.passed_over)
        ac_warn("%s: left out %zu of its files, which are not images, sounds or .npy arrays; "
                "--verbose names them",
                path, files.passed_over);
    for (size_t i = 0; i < files.paths.count; i++) {
        const char *file = ac_strings_at(&files.paths, i);
        if (!plan_file(plan, file, file + strlen(path) + !ac_has_suffix(path, "/"), error))
            return false;
    }
    return true;
}

/* Text that is equal for all spellings of one existing file. Any other path stands for itself. */
static const char *identity_key(ac_arena *arena, const char *path) {
    ac_file_identity file = ac_identify_path(path);
    if (!file.is_known)
        return path;
    return ac_arena_printf(arena, "%ju:%ju:%s", (uintmax_t)file.device, (uintmax_t)file.inode,
                           file.name);
}

static bool check_outputs(const folder_plan *plan, const char *dictionary_path, ac_error *error) {
    AC_SCRATCH arena = {0};
    json_auto_t *inputs = json_object();
    json_auto_t *outputs = json_object(); /* each one's place in the plan */
    for (const planned_file *file = plan->files; file < plan->files + plan->count; file++) {
        const char *read[] = {file->input, file->mask, file->reference, dictionary_path};
        for (size_t i = 0; i < AC_COUNT(read); i++)
            if (read[i] &&
                json_object_set_new_nocheck(inputs, identity_key(&arena, read[i]), json_true()))
                return ac_fail_memory(error);
    }
    for (size_t i = 0; i < plan->count; i++) {
        const planned_file *file = &plan->files[i];
        const char *key = identity_key(&arena, file->output);
        const json_t *earlier = json_object_get(outputs, key);
        if (json_object_get(inputs, key))
            return ac_fail(error, AC_BAD_USAGE,
                           "%s is an input, and would be overwritten; choose a folder outside "
                           "those of the inputs",
                           file->output);
        if (earlier)
            return ac_fail(
                error, AC_BAD_USAGE, "%s and %s would both be written to %s; rename one of them",
                plan->files[json_integer_value(earlier)].input, file->input, file->output);
        if (json_object_set_new_nocheck(outputs, key, json_integer((json_int_t)i)))
            return ac_fail_memory(error);
    }
    return ac_arena_check(&arena, error);
}

/* The method's warnings do not know which file they are about. */
static void name_warning(const char *message, void *context) {
    const char *name = context;
    ac_log_divert_warnings(NULL, NULL);
    if (strncmp(message, name, strlen(name)) == 0)
        ac_warn("%s", message);
    else
        ac_warn("%s: %s", name, message);
    ac_log_divert_warnings(name_warning, context);
}

static ac_output *open_output(const char *path, ac_error *error) {
    AC_BUFFER parent = {0};
    ac_buffer_append(&parent, path, ac_max((size_t)(strrchr(path, '/') - path), 1));
    return ac_buffer_check(&parent, error) && ac_make_folders(parent.data, error)
               ? ac_output_open(path, error)
               : NULL;
}

static bool restore_planned(ac_restore_request request, const planned_file *file, ac_output *output,
                            json_t *entry, ac_error *error) {
    request.source.paths = &file->input;
    request.source.count = 1;
    request.mask.paths = &file->mask;
    request.reference.paths = &file->reference;
    request.format = file->format;
    ac_json_set_text(entry, "input", file->input);
    ac_json_set_text(entry, "output", file->output);
    ac_log_divert_warnings(name_warning, (void *)file->input);
    bool ok = ac_restore_file(&request, output, entry, error);
    ac_log_divert_warnings(NULL, NULL);
    if (!ok && strncmp(error->message, file->input, strlen(file->input)) != 0)
        ac_error_prefix(error, "%s", file->input);
    return ok;
}

static bool restore_all(const folder_plan *plan, json_t *entries, ac_error *error) {
    ac_image_settings settings = {0};
    ac_config_read(plan->request->config, &ac_image_section, &settings);
    AC_PROGRESS *progress = ac_progress_start("files", 0, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        AC_OUTPUT *output = open_output(plan->files[i].output, error);
        json_auto_t *entry = json_object();
        if (!output)
            return false;
        if (restore_planned(*plan->request, &plan->files[i], output, entry, error)) {
            if (!ac_output_commit(output, error))
                return false;
            json_array_append(entries, entry);
        } else if (error->status != AC_BAD_DATA) {
            return false;
        } else if (!settings.skip_bad) {
            ac_error cause = *error;
            return ac_fail(error, cause.status, "%s (-s image.skip_bad=true skips such files)",
                           cause.message);
        } else {
            ac_warn("skipping %s", error->message);
        }
        ac_progress_update(progress, i + 1);
    }
    return json_array_size(entries) > 0 || ac_fail(error, AC_BAD_DATA, "every file was skipped");
}

bool ac_restore_into_folder(const ac_restore_request *request, const char *folder,
                            const char *dictionary_path, json_t *report, ac_error *error) {
    AC_SCOPED(free_plan) folder_plan plan = {request, .folder = folder};
    for (size_t i = 0; i < request->source.count; i++)
        if (!plan_input(&plan, request->source.paths[i], error))
            return false;
    json_auto_t *entries = json_array();
    if (!check_outputs(&plan, dictionary_path, error) || !restore_all(&plan, entries, error))
        return false;
    size_t done = json_array_size(entries);
    ac_json_set_count(report, "restored", done);
    ac_json_set_count(report, "skipped", plan.count - done);
    double psnr = 0;
    for (size_t i = 0; i < done; i++)
        psnr += ac_json_get_number(json_array_get(entries, i), "psnr") / (double)done;
    if (request->reference.count)
        ac_json_set_number(report, "psnr", psnr);
    json_object_set(report, "files", entries);
    return true;
}
