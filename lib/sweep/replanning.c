#include "sweep/replanning.h"

#include "sweep/cell_result.h"
#include "sweep/numbering.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define OTHER_FOLDER "choose another folder, or remove this one"

static const char *const extent_keys[] = {"sweep.tau", "sweep.grid", "sweep.seeds", NULL};

/* Keys that say how the cells are run, and change no result. */
static const char *const running_keys[] = {"sweep.max_jobs", "sweep.max_running",
                                           "sweep.checkpoint_every", NULL};

static bool affects_results(const char *key) {
    return ac_keys_include(ac_sweep_keys(), key) && !ac_keys_include(running_keys, key);
}

static bool describe_difference(ac_buffer *out, const ac_plan *plan, const ac_config *config,
                                const char *key) {
    return ac_json_describe_difference(out, key, ac_config_get(config, key),
                                       ac_config_get(&plan->config, key), "there");
}

bool ac_require_planned(const ac_plan *plan, const ac_config *config, ac_error *error) {
    const ac_field *field;
    AC_BUFFER difference = {0};
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++)
        if (affects_results(field->key) && ac_config_is_set(config, field->key) &&
            describe_difference(&difference, plan, config, field->key))
            return ac_fail(error, AC_BAD_USAGE,
                           "%s holds a sweep of other settings: %s; " OTHER_FOLDER, plan->folder,
                           ac_buffer_text(&difference));
    return true;
}

static bool has_scores(const ac_plan *plan, ac_cell cell) {
    return ac_status_has_scores(ac_load_cell_status(plan, cell));
}

bool ac_has_succeeded(const ac_plan *plan) {
    for (size_t place = 0; place < ac_plan_cells(plan); place++)
        if (has_scores(plan, ac_plan_cell(plan, place)))
            return true;
    return false;
}

bool ac_corrects_failure(const ac_plan *plan, const ac_config *config) {
    bool has_failed = false;
    for (size_t place = 0; place < ac_plan_cells(plan) && !has_failed; place++)
        has_failed = ac_load_cell_status(plan, ac_plan_cell(plan, place)) == AC_CELL_FAILED;
    const ac_field *field;
    AC_BUFFER unused = {0};
    for (size_t i = 0; has_failed && (field = ac_schema_field(config->schema, i)); i++)
        if (affects_results(field->key) && describe_difference(&unused, plan, config, field->key))
            return true;
    return false;
}

/* Copies the values that the config sets for these keys. Returns whether any has changed. */
static bool update_keys(ac_plan_file *file, const ac_plan *earlier, const ac_config *config,
                        ac_keys keys) {
    bool has_changed = false;
    for (; *keys; keys++) {
        json_t *value = ac_config_get(config, *keys);
        if (!ac_config_is_set(config, *keys) ||
            json_equal(value, ac_config_get(&earlier->config, *keys)))
            continue;
        ac_config_put(file->config, *keys, json_incref(value));
        has_changed = true;
    }
    return has_changed;
}

static void describe_lack(ac_buffer *out, const ac_plan *grown, const ac_plan *earlier,
                          ac_cell cell, const char *key) {
    if (ac_keys_include(extent_keys, key)) {
        describe_difference(out, earlier, &grown->config, key);
        return;
    }
    json_auto_t *point = ac_plan_point(earlier, cell.point);
    const json_t *varied = json_object_get(point, key);
    ac_buffer_printf(out, "sweep.grid lacks %s ", key);
    ac_json_append(out, varied ? varied : ac_config_get(&earlier->config, key));
}

static bool require_results_kept(const ac_plan *grown, const ac_plan *earlier, ac_error *error) {
    for (size_t place = 0; place < ac_plan_cells(earlier); place++) {
        ac_cell cell = ac_plan_cell(earlier, place);
        ac_cell found;
        const char *key = ac_locate_cell(earlier, ac_present_extent(earlier), cell,
                                         ac_present_extent(grown), &found);
        if (!key || !has_scores(earlier, cell))
            continue;
        AC_BUFFER difference = {0};
        describe_lack(&difference, grown, earlier, cell, key);
        return ac_fail(
            error, AC_BAD_USAGE,
            "%s holds a sweep of other settings: %s, so finished cells would be dropped; "
            "to extend the sweep, list its values beside the new ones, or else " OTHER_FOLDER,
            earlier->folder, ac_buffer_text(&difference));
    }
    return true;
}

bool ac_continue_plan(ac_plan *plan, const ac_plan *earlier, const ac_config *config,
                      ac_error *error) {
    AC_PLAN_FILE file = {0};
    if (!ac_plan_file_copy(&file, &earlier->file, error))
        return false;
    memcpy(file.directory, plan->file.directory, sizeof file.directory);
    update_keys(&file, earlier, config, running_keys);
    bool has_grown = update_keys(&file, earlier, config, extent_keys);
    if (has_grown && !ac_plan_file_add_extent(&file, ac_present_extent(earlier), error))
        return false;
    AC_PLAN grown = {0};
    if (!ac_plan_init(&grown, earlier->folder, &file, config->schema, error) ||
        !ac_require_planned(&grown, config, error) ||
        (has_grown && !require_results_kept(&grown, earlier, error)))
        return false;
    ac_plan replaced = *plan;
    *plan = grown;
    grown = replaced;
    return true;
}

bool ac_require_planned_data(const ac_plan *plan, const ac_planned_data found[static AC_DATA_ROLES],
                             uint32_t files_checksum, ac_error *error) {
    if (files_checksum != plan->file.files_checksum)
        return ac_fail(error, AC_BAD_DATA,
                       "%s holds a sweep of other data: files that its settings name have "
                       "changed; " OTHER_FOLDER,
                       plan->folder);
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        ac_planned_data planned = plan->file.data[role];
        /* A test set may join a sweep later, since it has no part in the choice. */
        if (role == AC_TEST_DATA && !planned.is_given)
            continue;
        const char *difference = NULL;
        if (found[role].is_given != planned.is_given)
            difference = planned.is_given ? "is not given here" : "was not given there";
        else if (found[role].checksum != planned.checksum)
            difference =
                ac_is_from_other_release(&plan->file)
                    ? "has changed, or the release that planned the sweep read it differently"
                    : "has other values, labels or columns";
        if (difference)
            return ac_fail(error, AC_BAD_DATA,
                           "%s holds a sweep of other data: the %s data %s; " OTHER_FOLDER,
                           plan->folder, ac_data_role_names[role], difference);
    }
    return true;
}

static bool remove_file(const char *path, ac_error *error) {
    return unlink(path) == 0 || errno == ENOENT ||
           ac_fail(error, AC_BAD_DATA, "cannot remove %s: %s", path, strerror(errno));
}

static bool remove_files_in(const char *path, const char *prefix, ac_error *error) {
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder));) {
        AC_SCRATCH arena = {0};
        if (entry->d_name[0] != '.' && strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
            ok = remove_file(ac_arena_printf(&arena, "%s/%s", path, entry->d_name), error);
    }
    closedir(folder);
    return ok;
}

bool ac_clear_test_data(const ac_plan *plan, ac_error *error) {
    AC_SCRATCH arena = {0};
    return remove_files_in(ac_plan_path(plan, &arena, "shared"), "test-", error);
}

bool ac_clear_folder(const ac_plan *plan, ac_error *error) {
    AC_SCRATCH arena = {0};
    for (ac_keys name = AC_WORDS(AC_RESULT_FILES); *name; name++)
        if (!remove_file(ac_plan_path(plan, &arena, "%s", *name), error))
            return false;
    return remove_files_in(ac_plan_path(plan, &arena, "cells"), "", error) &&
           remove_files_in(ac_plan_path(plan, &arena, "shared"), "", error);
}
