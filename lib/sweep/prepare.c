#include "sweep/prepare.h"

#include "base/log.h"
#include "base/version.h"
#include "coding/unused_keys.h"
#include "io/bytes.h"
#include "kinds/kinds.h"
#include "sweep/auto_taus.h"
#include "sweep/replanning.h"
#include "sweep/task.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool check_grid_key(const ac_plan *plan, const char *key, ac_error *error) {
    if (ac_keys_include(AC_KEYS("seed", "diversity.tau"), key))
        return ac_fail(error, AC_BAD_USAGE,
                       "sweep.grid cannot vary %s; use sweep.tau and sweep.seeds", key);
    return ac_task_of(plan)->reads_key(plan, key) ||
           ac_fail(error, AC_BAD_USAGE, "sweep.grid has %s, which no cell of %s reads", key,
                   ac_task_of(plan)->name);
}

static bool add_file_to_sum(const ac_config *config, const ac_field *field, uint32_t *sum,
                            ac_error *error) {
    const char *path = json_string_value(ac_config_get(config, field->key));
    if (field->type != AC_PATH_FIELD || !path)
        return true;
    AC_BUFFER bytes = {0};
    if (!ac_read_file(path, &bytes, SIZE_MAX, error))
        return false;
    *sum = ac_checksum(*sum, bytes.data, bytes.size);
    return true;
}

/* The order must stay that of the checksums in stored plans: first the files of starting weights,
 * in the order of their keys, and then the other files, from the last key to the first. */
static bool sum_named_files(const ac_config *config, uint32_t *sum, ac_error *error) {
    size_t count = 0;
    for (const ac_field *field; (field = ac_schema_field(config->schema, count)); count++)
        if (ac_field_names_start(field) && !add_file_to_sum(config, field, sum, error))
            return false;
    while (count-- > 0) {
        const ac_field *field = ac_schema_field(config->schema, count);
        if (!ac_field_names_start(field) && !add_file_to_sum(config, field, sum, error))
            return false;
    }
    return true;
}

/* The checksum of the files that the settings name, at every point of the grid. */
static bool checksum_named_files(const ac_plan *plan, uint32_t *sum, ac_error *error) {
    *sum = 0;
    for (size_t point = 0; point < plan->points; point++) {
        AC_SCOPED(ac_config_free) ac_config config = {0};
        if (!ac_plan_config(plan, (ac_cell){.point = point}, &config, error) ||
            !sum_named_files(&config, sum, error))
            return false;
    }
    return true;
}

static bool check_point(const ac_plan *plan, size_t point, ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config config = {0};
    ac_cell tightest = {.tau_index = plan->settings.tau.count - 1, .point = point};
    return ac_plan_config(plan, tightest, &config, error) &&
           ac_task_of(plan)->check_config(plan, &config, error);
}

/* Also reads the files that the settings name, and notes their checksum in the plan. */
static bool check_settings(ac_plan *plan, ac_error *error) {
    const ac_sweep_task *task = ac_task_of(plan);
    if (task->check_plan && !task->check_plan(plan, error))
        return false;
    if (plan->settings.bounds && !ac_require_bounds(plan->settings.kind, AC_BAD_USAGE, error))
        return ac_fail_in(error, "sweep.bounds");
    const char *key;
    json_t *values;
    json_object_foreach (plan->settings.grid, key, values) {
        if (!check_grid_key(plan, key, error))
            return false;
    }
    for (size_t point = 0; point < plan->points; point++)
        if (!check_point(plan, point, error))
            return false;
    return checksum_named_files(plan, &plan->file.files_checksum, error);
}

static int is_entry(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool has_cells(const ac_plan *plan) {
    AC_SCRATCH arena = {0};
    DIR *folder = opendir(ac_plan_path(plan, &arena, "cells"));
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)) && !is_entry(entry))
        continue;
    if (folder)
        closedir(folder);
    return entry != NULL;
}

/* Leaves the plan empty if the folder has none. */
static bool load_earlier(ac_plan *earlier, const ac_plan *draft, const char *folder,
                         ac_error *error) {
    AC_SCRATCH arena = {0};
    if (access(ac_plan_path(draft, &arena, "plan.json"), F_OK) == 0)
        return ac_plan_load(earlier, folder, draft->config.schema, error);
    return !has_cells(draft) ||
           ac_fail(error, AC_BAD_DATA,
                   "%s has results but no plan.json; choose another folder, or remove this one",
                   folder);
}

/* What a command's input was found to be, for comparison with an earlier plan. */
typedef struct {
    ac_sweep_data data;
    ac_planned_data found[AC_DATA_ROLES];
} sweep_input;

static void free_input(sweep_input *input) {
    ac_sweep_data_free(&input->data);
}

static bool read_input(const ac_plan *plan, const ac_sweep_request *request, sweep_input *input,
                       ac_error *error) {
    for (ac_data_role role = 0; role < AC_DATA_ROLES; role++) {
        ac_source source = request->sources[role];
        if (source.count == 0)
            continue;
        source.options = ac_read_options_from(&plan->config);
        input->found[role].is_given = true;
        if (!ac_task_of(plan)->read_data(plan, &source, role, &input->data, &input->found[role],
                                         error))
            return false;
    }
    return true;
}

/* A grid that grows may name more files, so only those that the earlier plan names are compared. */
static bool require_same_data(const ac_plan *earlier, const sweep_input *input, ac_error *error) {
    uint32_t files_checksum;
    return checksum_named_files(earlier, &files_checksum, error) &&
           ac_require_planned_data(earlier, input->found, files_checksum, error);
}

/* A plan without results is kept if the command agrees with it, since it may have checkpoints and
 * waiting jobs. */
static bool try_to_continue(ac_plan *plan, const ac_plan *earlier, const ac_config *config,
                            const sweep_input *input) {
    ac_error reason = {0};
    if (!ac_corrects_failure(earlier, config) && require_same_data(earlier, input, &reason) &&
        ac_continue_plan(plan, earlier, config, &reason))
        return true;
    ac_info("%s holds another sweep, in which no cell has succeeded; planning it again",
            earlier->folder);
    return false;
}

static bool share_data(const ac_plan *plan, const ac_sweep_data *data, ac_error *error) {
    for (ac_data_role role = 0; role < AC_DATA_ROLES; role++)
        if (plan->file.data[role].is_given &&
            !ac_task_of(plan)->share_data(plan, role, data, error))
            return false;
    return true;
}

/* A new plan is saved before its data, so that the data can never be mistaken for another plan's.
 * A continued plan is saved after its data, so that it stays as it was if the features for a new
 * grid value cannot be made. */
static bool write_folder(const ac_plan *plan, bool continues, const ac_sweep_data *data,
                         ac_error *error) {
    AC_SCRATCH arena = {0};
    if (!ac_make_folders(ac_plan_path(plan, &arena, "cells"), error) ||
        !ac_make_folders(ac_plan_path(plan, &arena, "shared"), error))
        return false;
    if (continues)
        return share_data(plan, data, error) && ac_plan_save(plan, error);
    if (plan->file.attempt > 0 && !ac_clear_folder(plan, error))
        return false;
    return ac_plan_save(plan, error) && share_data(plan, data, error);
}

/* The plan that the command would make in an empty folder, before any data is read. */
static bool draft_plan(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    ac_plan_file file = {.config = ac_config_resolve(request->config, ac_sweep_keys()),
                         .release = AC_VERSION};
    if (!getcwd(file.directory, sizeof file.directory))
        snprintf(file.directory, sizeof file.directory, "/");
    for (size_t role = 0; role < AC_DATA_ROLES; role++)
        file.data[role].is_given = request->sources[role].count > 0;
    return ac_plan_init(plan, request->folder, &file, request->config->schema, error);
}

static bool prepare(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    AC_PLAN earlier = {0};
    if (!draft_plan(plan, request, error) || !load_earlier(&earlier, plan, request->folder, error))
        return false;
    bool has_earlier = earlier.folder != NULL;
    bool continues = has_earlier && ac_has_succeeded(&earlier);
    if (continues && !ac_continue_plan(plan, &earlier, request->config, error))
        return false;
    if (json_number_value(ac_config_get(&plan->config, "diversity.tau")) < 1)
        ac_info("diversity.tau is set, but a sweep takes its taus from sweep.tau");

    AC_SCOPED(free_input) sweep_input input = {0};
    if (!check_settings(plan, error) || !read_input(plan, request, &input, error))
        return false;
    if (continues && !require_same_data(&earlier, &input, error))
        return false;
    if (has_earlier && !continues) {
        continues = try_to_continue(plan, &earlier, request->config, &input);
        if (!continues)
            plan->file.attempt = earlier.file.attempt + 1;
        else if (!check_settings(plan, error))
            return false;
    }
    if (continues && !earlier.file.data[AC_TEST_DATA].is_given && !ac_clear_test_data(plan, error))
        return false;
    /* A command that continues a sweep may leave out keys that the plan has. */
    if (ac_task_of(plan)->reads_key(plan, "coding.method"))
        ac_warn_of_unused_coding_keys(continues ? &plan->config : request->config,
                                      plan->settings.grid);
    memcpy(plan->file.data, input.found, sizeof input.found);
    return ac_task_of(plan)->adapt_plan(plan, &input.data, error) && ac_plan_refresh(plan, error) &&
           write_folder(plan, continues, &input.data, error);
}

bool ac_prepare_sweep(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    return prepare(plan, request, error) &&
           (!plan->lacks_taus || ac_choose_taus(plan, request->program, error));
}
