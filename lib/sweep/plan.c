#include "sweep/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 1000000 };

/* Keys that are newer than the plan get their former values, so that new cells train in the same
 * way as the finished ones did. */
static bool read_config(ac_config *config, const ac_plan_file *file, ac_schema schema,
                        ac_error *error) {
    AC_BUFFER text = {0};
    ac_json_append(&text, file->config);
    return ac_config_init(config, schema, error) &&
           ac_config_add_file(config, ac_buffer_text(&text), text.size, error) &&
           ac_config_add_former_values(config, error);
}

static int descending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

/* Adds the automatic taus and 1, sorts all in decreasing order, and removes repeats. */
static void merge_taus(ac_numbers *taus, const ac_numbers *automatic) {
    for (size_t i = 0; i < automatic->count && taus->count < AC_LIST_LIMIT; i++)
        taus->values[taus->count++] = automatic->values[i];
    taus->count = ac_min(taus->count + 1, AC_LIST_LIMIT);
    taus->values[taus->count - 1] = 1;
    qsort(taus->values, taus->count, sizeof(double), descending);
    size_t kept = 1;
    for (size_t i = 1; i < taus->count; i++)
        if (taus->values[i] != taus->values[kept - 1])
            taus->values[kept++] = taus->values[i];
    taus->count = kept;
}

static size_t count_folds(const ac_plan *plan) {
    size_t folds = plan->file.data[AC_VALIDATION_DATA].is_given ? 1 : plan->settings.folds;
    size_t signals = plan->file.data[AC_TRAINING_DATA].signals;
    return signals > 0 ? ac_min(folds, signals) : folds;
}

static bool list_extents(ac_plan *plan, ac_error *error) {
    const ac_sweep_settings *settings = &plan->settings;
    size_t count = plan->file.earlier_count;
    plan->points = ac_count_grid_points(settings->grid);
    plan->extents = AC_NEW(&plan->arena, ac_extent, count + 1);
    if (!plan->extents)
        return ac_fail_memory(error);
    plan->extent_count = count + 1;
    for (size_t i = 0; i < count; i++)
        plan->extents[i] = plan->file.earlier[i];
    plan->extents[count] =
        (ac_extent){settings->tau, settings->grid, plan->points, settings->seeds};
    return ac_product(plan->points, settings->tau.count * ac_plan_runs(plan)) <= MAX_CELLS ||
           ac_fail(error, AC_BAD_USAGE, "the sweep has more than %d cells", MAX_CELLS);
}

bool ac_plan_init(ac_plan *plan, const char *folder, ac_plan_file *file, ac_schema schema,
                  ac_error *error) {
    *plan = (ac_plan){.file = *file};
    *file = (ac_plan_file){0};
    char *absolute = realpath(folder, NULL);
    plan->folder = absolute ? ac_arena_copy(&plan->arena, absolute, strlen(absolute) + 1) : NULL;
    free(absolute);
    if (!plan->folder)
        return ac_fail(error, AC_BAD_DATA, "cannot find the folder %s", folder);
    if (!read_config(&plan->config, &plan->file, schema, error))
        return false;

    ac_sweep_settings *settings = &plan->settings;
    ac_config_read(&plan->config, &ac_sweep_section, settings);
    plan->lacks_taus = settings->tau.count == 0 && plan->file.auto_taus.count == 0;
    merge_taus(&settings->tau, &plan->file.auto_taus);
    if (settings->seeds.count == 0)
        settings->seeds = (ac_counts){1, {ac_config_seed(&plan->config)}};
    for (size_t i = 0; i < settings->seeds.count; i++)
        for (size_t j = 0; j < i; j++)
            if (settings->seeds.values[i] == settings->seeds.values[j])
                return ac_fail(error, AC_BAD_USAGE, "sweep.seeds has %zu twice",
                               settings->seeds.values[i]);
    if (plan->file.metric)
        settings->metric = plan->file.metric;
    plan->folds = count_folds(plan);
    return list_extents(plan, error);
}

bool ac_plan_load(ac_plan *plan, const char *folder, ac_schema schema, ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_PLAN_FILE file = {0};
    return ac_plan_file_read(&file, ac_arena_printf(&arena, "%s/plan.json", folder), error) &&
           ac_plan_init(plan, folder, &file, schema, error);
}

bool ac_plan_refresh(ac_plan *plan, ac_error *error) {
    AC_PLAN stale = *plan;
    return ac_plan_init(plan, stale.folder, &stale.file, stale.config.schema, error);
}

const char *ac_plan_path(const ac_plan *plan, ac_arena *arena, const char *format, ...) {
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return ac_arena_printf(arena, "%s/%s", plan->folder, name);
}

bool ac_plan_save(const ac_plan *plan, ac_error *error) {
    AC_SCRATCH arena = {0};
    return ac_plan_file_write(&plan->file, ac_plan_path(plan, &arena, "plan.json"), error);
}

json_t *ac_extent_point(const ac_extent *extent, size_t point) {
    json_t *chosen = json_object();
    json_t *values;
    size_t span = extent->points;
    const char *key;
    json_object_foreach (extent->grid, key, values) {
        span /= json_array_size(values);
        json_object_set(chosen, key,
                        json_array_get(values, point / span % json_array_size(values)));
    }
    return chosen;
}

bool ac_plan_config(const ac_plan *plan, ac_cell cell, ac_config *config, ac_error *error) {
    if (!read_config(config, &plan->file, plan->config.schema, error))
        return false;
    config->is_quiet = true; /* planning has warned of unused keys, for all cells at once */
    json_auto_t *point = ac_plan_point(plan, cell.point);
    ac_json_set_number(point, "diversity.tau", ac_cell_tau(plan, cell));
    ac_json_set_count(point, "seed", plan->settings.seeds.values[cell.seed_index]);
    if (cell.tau_index == 0)
        json_object_set_new(point, "diversity.layer_tau", json_object());

    /* Keys at their default count as not given, as they would for the single tools. */
    const char *key;
    json_t *value;
    json_object_foreach (config->presets, key, value) {
        if (json_equal(value, json_object_get(config->from_files, key)))
            json_object_del(config->from_files, key);
    }
    return json_object_update(config->from_files, point) == 0 || ac_fail_memory(error);
}

void ac_plan_free(ac_plan *plan) {
    ac_plan_file_free(&plan->file);
    ac_config_free(&plan->config);
    ac_arena_free(&plan->arena);
    *plan = (ac_plan){0};
}
