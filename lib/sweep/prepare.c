#include "sweep/prepare.h"

#include "base/log.h"
#include "io/bytes.h"
#include "kinds/kinds.h"
#include "model/input.h"
#include "model/labels.h"
#include "model/training.h"
#include "sweep/auto_taus.h"
#include "sweep/cell_model.h"
#include "sweep/replanning.h"
#include "sweep/restoration.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Only the members for the plan's kind of sweep are filled. */
typedef struct {
    ac_collection rows[AC_DATA_ROLES];
    ac_signal_list signals[AC_DATA_ROLES];
} sweep_data;

static void free_data(sweep_data *data) {
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        ac_collection_free(&data->rows[role]);
        ac_signal_list_free(&data->signals[role]);
    }
}

static bool is_read_by_cells(const ac_plan *plan, const char *key) {
    const ac_model_kind *classifier = plan->settings.kind->classifier;
    if (ac_shapes_model(plan, key))
        return true;
    if (plan->restores)
        return false;
    if (!classifier)
        return ac_keys_include(AC_KEYS("decode"), key);
    return ac_keys_include(classifier->training_keys, key) || ac_keys_include(AC_KEYS("pool"), key);
}

static bool check_grid_key(const ac_plan *plan, const char *key, ac_error *error) {
    if (ac_keys_include(AC_KEYS("seed", "diversity.tau"), key))
        return ac_fail(error, AC_BAD_USAGE,
                       "sweep.grid cannot vary %s; use sweep.tau and sweep.seeds", key);
    return is_read_by_cells(plan, key) ||
           ac_fail(error, AC_BAD_USAGE, "sweep.grid has %s, which no cell of %s reads", key,
                   plan->restores ? "a restoration" : "this sweep.model");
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

/* Stored plans fix the order: the starting weights as their keys are listed, then the other files
 * from the last key to the first. */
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

/* A new checksum of the files that the points' settings name, or NULL. */
static json_t *sum_files(const ac_plan *plan, ac_error *error) {
    uint32_t sum = 0;
    for (size_t point = 0; point < plan->points; point++) {
        AC_SCOPED(ac_config_free) ac_config config = {0};
        if (!ac_plan_config(plan, (ac_cell){.point = point}, &config, error) ||
            !sum_named_files(&config, &sum, error))
            return NULL;
    }
    return ac_checksum_json(sum);
}

static bool check_point(const ac_plan *plan, size_t point, ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config config = {0};
    ac_cell tightest = {.tau_index = plan->settings.tau.count - 1, .point = point};
    if (!ac_plan_config(plan, tightest, &config, error))
        return false;
    if (!plan->restores)
        return ac_check_settings(plan->settings.kind, &config, error);
    return json_number_value(ac_config_get(&config, "restore.noise")) > 0 ||
           ac_fail(error, AC_BAD_USAGE,
                   "psnr needs a restore.noise above 0: the deviation of the noise that the sweep "
                   "adds to the clean signals");
}

static bool check_restoration(const ac_plan *plan, const ac_sweep_request *request,
                              ac_error *error) {
    if (!plan->settings.kind->add_decoder)
        return ac_fail(error, AC_BAD_USAGE,
                       "%s restores no signals, so it has no psnr; leave sweep.model unset",
                       plan->settings.kind->noun);
    if (request->sources[AC_VALIDATION_DATA].count)
        return ac_fail(error, AC_BAD_USAGE,
                       "a restoration learns from each noisy signal itself, so it takes no "
                       "--validation; give those signals as the input");
    return !plan->settings.bounds ||
           ac_fail(error, AC_BAD_USAGE,
                   "a restoration has no training score, so sweep.bounds does not apply");
}

static bool check_settings(const ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    if (plan->restores && !check_restoration(plan, request, error))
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
    return true;
}

static bool check_metric(const ac_plan *plan, const ac_metric *metric, const ac_collection *data,
                         bool is_labelled, ac_error *error) {
    const ac_model_kind *kind = plan->settings.kind;
    if (metric->needs_labels && !is_labelled)
        return ac_fail_no_labels("--labels", error);
    bool scores_utterances = !kind->classifier && ac_has_utterances(&data->header);
    bool is_regression = kind->default_metric(&plan->config) == &ac_loss_metric;
    if ((kind->needs_labels && !metric->needs_labels) ||
        (metric->needs_targets && !is_regression) ||
        (metric->needs_utterances && !scores_utterances))
        return ac_fail(error, AC_BAD_USAGE,
                       "%s cannot be measured for this model and data; choose another sweep.metric",
                       metric->name);
    return !metric->needs_labels || is_regression ||
           ac_check_are_classes(&data->classes, &data->header, data->strata.count, error);
}

/* Settles what depends on the data: the metric, and whether images become features. */
static bool describe_rows(ac_plan *plan, const ac_collection *data, ac_error *error) {
    const ac_model_kind *kind = plan->settings.kind;
    const ac_header *header = &data->header;
    bool is_labelled = data->records && data->records[0].labels.count > 0;
    const ac_model_kind *scored = kind->classifier && is_labelled ? kind->classifier : kind;
    const ac_metric *metric = plan->settings.metric;
    if (!metric)
        metric = scored->default_metric(&plan->config);
    if (!check_metric(plan, metric, data, is_labelled, error))
        return false;

    bool is_images =
        header->content == AC_IMAGE_FILES || (header->content == AC_ROWS && header->shape.height);
    bool makes_features = kind->classifier && is_images;
    if (!makes_features && !ac_require_input_form(kind, header, error))
        return false;
    ac_json_set_flag(plan->document, "features", makes_features);
    ac_json_set_text(plan->document, "metric", metric->name);
    return true;
}

static void describe_signals(ac_plan *plan, const ac_signal_list lists[static AC_DATA_ROLES]) {
    json_t *counts = json_object();
    for (size_t role = 0; role < AC_DATA_ROLES; role++)
        if (lists[role].count)
            ac_json_set_count(counts, ac_data_role_names[role], lists[role].count);
    json_object_set_new(plan->document, "signals", counts);
    ac_json_set_text(plan->document, "metric", ac_psnr_metric.name);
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

static json_t *read_rows(const ac_plan *plan, ac_source source, size_t role,
                         ac_collection rows[static AC_DATA_ROLES], ac_error *error) {
    const ac_header *trained_on = &rows[AC_TRAINING_DATA].header;
    source = ac_training_source(plan->settings.kind, source);
    source.drops_unlabelled = true;
    source.options.reference = role == AC_TRAINING_DATA ? NULL : trained_on;
    json_auto_t *sum = ac_shared_read(&rows[role], &source, &plan->config, error);
    if (sum && role != AC_TRAINING_DATA && rows[role].header.cols && trained_on->cols &&
        !ac_require_compatible(&rows[role].header, trained_on, false, error)) {
        ac_error_prefix(error, "--%s", ac_data_role_names[role]);
        return NULL;
    }
    return json_incref(sum);
}

/* Adds the checksum of each source to `sums`. */
static bool read_data(const ac_plan *plan, const ac_sweep_request *request, sweep_data *data,
                      json_t *sums, ac_error *error) {
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        ac_source source = request->sources[role];
        if (source.count == 0)
            continue;
        ac_config_read(&plan->config, &ac_read_section, &source.options);
        json_t *sum = plan->restores
                          ? ac_read_clean_signals(&data->signals[role], &source, plan, error)
                          : read_rows(plan, source, role, data->rows, error);
        if (json_object_set_new(sums, ac_data_role_names[role], sum) != 0)
            return false;
    }
    return true;
}

static bool add_files(json_t *sums, const ac_plan *plan, ac_error *error) {
    return json_object_set_new(sums, "files", sum_files(plan, error)) == 0;
}

/* A grid that grows may name more files, so those are compared as the earlier plan names them. */
static bool require_same_data(const ac_plan *earlier, json_t *sums, ac_error *error) {
    json_auto_t *compared = json_copy(sums);
    return add_files(compared, earlier, error) && ac_require_planned_data(earlier, compared, error);
}

/* A plan without results is continued if the command allows that, for the sake of its checkpoints
 * and of the jobs that are waiting. */
static bool try_to_continue(ac_plan *plan, const ac_plan *earlier, const ac_config *config,
                            json_t *sums) {
    ac_error reason = {0};
    if (!ac_corrects_failure(earlier, config) && require_same_data(earlier, sums, &reason) &&
        ac_continue_plan(plan, earlier, config, &reason))
        return true;
    ac_info("%s holds another sweep, in which no cell has succeeded; planning it again",
            earlier->folder);
    return false;
}

static bool share_data(const ac_plan *plan, const ac_sweep_request *request, const sweep_data *data,
                       ac_error *error) {
    for (ac_data_role role = 0; role < AC_DATA_ROLES; role++) {
        if (request->sources[role].count == 0)
            continue;
        bool ok = plan->restores ? ac_share_signals(plan, role, &data->signals[role], error)
                                 : ac_shared_write(plan, role, &data->rows[role], error);
        if (!ok)
            return false;
    }
    return true;
}

/* A new plan is saved before its data, so that no other plan can take that data for its own. A
 * continued one is saved after it, so that a value whose features cannot be made changes nothing.
 */
static bool write_folder(const ac_plan *plan, bool continues, const ac_sweep_request *request,
                         const sweep_data *data, ac_error *error) {
    AC_SCRATCH arena = {0};
    if (!ac_make_folders(ac_plan_path(plan, &arena, "cells"), error) ||
        !ac_make_folders(ac_plan_path(plan, &arena, "shared"), error))
        return false;
    if (continues)
        return share_data(plan, request, data, error) && ac_plan_save(plan, error);
    if (plan->attempt > 0 && !ac_clear_folder(plan, error))
        return false;
    return ac_plan_save(plan, error) && share_data(plan, request, data, error);
}

static bool draft_plan(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    char directory[PATH_MAX];
    json_t *sums = json_object();
    if (request->sources[AC_VALIDATION_DATA].count)
        json_object_set_new(sums, "validation", json_null());
    json_t *document = json_pack(
        "{sososo}", "config", ac_config_resolve(request->config, ac_sweep_keys()), "data", sums,
        "directory", ac_json_text(getcwd(directory, sizeof directory) ? directory : "/"));
    return ac_plan_init(plan, request->folder, document, request->config->schema, error);
}

static bool prepare(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    AC_PLAN earlier = {0};
    if (!draft_plan(plan, request, error) || !load_earlier(&earlier, plan, request->folder, error))
        return false;
    bool continues = earlier.document && ac_has_succeeded(&earlier);
    if (continues && !ac_continue_plan(plan, &earlier, request->config, error))
        return false;
    if (json_number_value(ac_config_get(&plan->config, "diversity.tau")) < 1)
        ac_info("diversity.tau is set, but a sweep takes its taus from sweep.tau");

    AC_SCOPED(free_data) sweep_data data = {0};
    json_auto_t *sums = json_object();
    if (!check_settings(plan, request, error) || !add_files(sums, plan, error) ||
        !read_data(plan, request, &data, sums, error))
        return false;
    if (continues && !require_same_data(&earlier, sums, error))
        return false;
    if (earlier.document && !continues) {
        continues = try_to_continue(plan, &earlier, request->config, sums);
        if (!continues)
            ac_note_new_attempt(plan, &earlier);
        else if (!check_settings(plan, request, error) || !add_files(sums, plan, error))
            return false;
    }
    if (continues && !earlier.has_test && !ac_clear_test_data(plan, error))
        return false;
    json_object_set(plan->document, "data", sums);
    if (plan->restores)
        describe_signals(plan, data.signals);
    else if (!describe_rows(plan, &data.rows[AC_TRAINING_DATA], error))
        return false;
    return ac_plan_refresh(plan, error) && write_folder(plan, continues, request, &data, error);
}

bool ac_prepare_sweep(ac_plan *plan, const ac_sweep_request *request, ac_error *error) {
    if (!ac_make_folders(request->folder, error))
        return false;
    /* Two planners take turns. Where locks do not work, atomic files still keep the
     * folder sound. */
    int lock = open(request->folder, O_RDONLY | O_CLOEXEC);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    bool ok = prepare(plan, request, error);
    if (ok && plan->lacks_taus)
        ok = ac_choose_taus(plan, request->program, error);
    if (lock >= 0)
        close(lock);
    if (!ok)
        rmdir(request->folder); /* only if it is empty */
    return ok;
}
