#include "sweep/plan_file.h"

#include "base/version.h"
#include "io/output.h"
#include "store/model_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Version 2 adds "earlier" and "attempt". A plan that has neither is written as version 1. */
enum { FIRST_VERSION = 1, VERSION = 2 };

const char *const ac_data_role_names[] = {"training", "validation", "test"};

size_t ac_count_grid_points(json_t *grid) {
    size_t points = 1;
    const char *key;
    json_t *values;
    json_object_foreach (grid, key, values)
        points = ac_product(points, json_array_size(values));
    return points;
}

static ac_numbers numbers_from_json(const json_t *list) {
    ac_numbers numbers = {.count = ac_min(json_array_size(list), AC_LIST_LIMIT)};
    for (size_t i = 0; i < numbers.count; i++)
        numbers.values[i] = json_number_value(json_array_get(list, i));
    return numbers;
}

static json_t *numbers_to_json(const ac_numbers *numbers) {
    json_t *list = json_array();
    for (size_t i = 0; i < numbers->count; i++)
        json_array_append_new(list, json_real(numbers->values[i]));
    return list;
}

/* The extent borrows its grid from the object. */
static ac_extent extent_from_json(const json_t *object) {
    const json_t *seeds = json_object_get(object, "seeds");
    ac_extent extent = {.taus = numbers_from_json(json_object_get(object, "tau")),
                        .grid = json_object_get(object, "grid"),
                        .seeds.count = ac_min(json_array_size(seeds), AC_LIST_LIMIT)};
    extent.points = ac_count_grid_points(extent.grid);
    for (size_t i = 0; i < extent.seeds.count; i++)
        extent.seeds.values[i] = (size_t)json_integer_value(json_array_get(seeds, i));
    return extent;
}

static json_t *extent_to_json(const ac_extent *extent) {
    json_t *seeds = json_array();
    for (size_t i = 0; i < extent->seeds.count; i++)
        json_array_append_new(seeds, json_integer((json_int_t)extent->seeds.values[i]));
    return json_pack("{sosOso}", "tau", numbers_to_json(&extent->taus), "grid", extent->grid,
                     "seeds", seeds);
}

/* The digits after the colon of "crc32:0123abcd". */
static uint32_t checksum_from_json(const json_t *object, const char *key) {
    const char *colon = strchr(ac_json_get_text(object, key), ':');
    return colon ? (uint32_t)strtoul(colon + 1, NULL, 16) : 0;
}

static const ac_metric *find_metric(const char *name) {
    for (size_t i = 0; ac_metric_at(i); i++)
        if (strcmp(ac_metric_at(i)->name, name) == 0)
            return ac_metric_at(i);
    return NULL;
}

bool ac_is_from_other_release(const ac_plan_file *file) {
    return strcmp(file->release, AC_VERSION) != 0;
}

bool ac_plan_file_read(ac_plan_file *file, const char *path, ac_error *error) {
    json_auto_t *document = json_load_file(path, 0, NULL);
    size_t version = ac_json_get_count(document, "format_version");
    if (version > VERSION)
        return ac_fail(error, AC_BAD_DATA,
                       "%s has format version %zu, and this toolkit reads up to %d", path, version,
                       VERSION);
    file->metric = find_metric(ac_json_get_text(document, "metric"));
    if (version < FIRST_VERSION || !file->metric)
        return ac_fail(error, AC_BAD_DATA, "%s is missing or corrupt; make it with --plan", path);

    file->config = json_incref(json_object_get(document, "config"));
    snprintf(file->directory, sizeof file->directory, "%s",
             ac_json_get_text(document, "directory"));
    snprintf(file->release, sizeof file->release, "%s", ac_json_get_text(document, "release"));
    const json_t *checksums = json_object_get(document, "data");
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        const char *name = ac_data_role_names[role];
        file->data[role] = (ac_planned_data){
            .is_given = json_object_get(checksums, name) != NULL,
            .checksum = checksum_from_json(checksums, name),
            .signals = ac_json_get_count(json_object_get(document, "signals"), name)};
    }
    file->files_checksum = checksum_from_json(checksums, "files");
    file->makes_features = json_is_true(json_object_get(document, "features"));
    file->auto_taus = numbers_from_json(json_object_get(document, "auto_tau"));
    file->attempt = ac_json_get_count(document, "attempt");
    const json_t *earlier = json_object_get(document, "earlier");
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        ac_extent extent = extent_from_json(json_array_get(earlier, i));
        if (!ac_plan_file_add_extent(file, &extent, error))
            return false;
    }
    return true;
}

bool ac_plan_file_write(const ac_plan_file *file, const char *path, ac_error *error) {
    json_auto_t *checksums = json_pack("{so}", "files", ac_checksum_json(file->files_checksum));
    json_auto_t *signals = json_object();
    for (size_t role = 0; role < AC_DATA_ROLES; role++) {
        const ac_planned_data *data = &file->data[role];
        if (data->is_given)
            json_object_set_new(checksums, ac_data_role_names[role],
                                ac_checksum_json(data->checksum));
        if (data->signals)
            ac_json_set_count(signals, ac_data_role_names[role], data->signals);
    }
    json_auto_t *earlier = json_array();
    for (size_t i = 0; i < file->earlier_count; i++)
        json_array_append_new(earlier, extent_to_json(&file->earlier[i]));

    json_auto_t *document = json_pack("{sOsO}", "config", file->config, "data", checksums);
    ac_json_set_text(document, "directory", file->directory);
    ac_json_set_count(document, "format_version",
                      file->earlier_count || file->attempt ? VERSION : FIRST_VERSION);
    if (file->release[0])
        ac_json_set_text(document, "release", file->release);
    if (file->attempt)
        ac_json_set_count(document, "attempt", file->attempt);
    if (json_object_size(signals))
        json_object_set(document, "signals", signals);
    else
        ac_json_set_flag(document, "features", file->makes_features);
    ac_json_set_text(document, "metric", file->metric->name);
    if (file->auto_taus.count)
        json_object_set_new(document, "auto_tau", numbers_to_json(&file->auto_taus));
    if (file->earlier_count)
        json_object_set(document, "earlier", earlier);
    return document ? ac_write_json(path, document, error) : ac_fail_memory(error);
}

bool ac_plan_file_copy(ac_plan_file *copy, const ac_plan_file *file, ac_error *error) {
    *copy = *file;
    copy->config = json_deep_copy(file->config);
    copy->earlier = NULL;
    copy->earlier_count = copy->earlier_capacity = 0;
    for (size_t i = 0; i < file->earlier_count; i++)
        if (!ac_plan_file_add_extent(copy, &file->earlier[i], error))
            return false;
    return copy->config || ac_fail_memory(error);
}

bool ac_plan_file_add_extent(ac_plan_file *file, const ac_extent *extent, ac_error *error) {
    if (!AC_GROW(file->earlier, file->earlier_capacity, file->earlier_count + 1, error))
        return false;
    json_incref(extent->grid);
    file->earlier[file->earlier_count++] = *extent;
    return true;
}

void ac_plan_file_free(ac_plan_file *file) {
    json_decref(file->config);
    for (size_t i = 0; i < file->earlier_count; i++)
        json_decref(file->earlier[i].grid);
    free(file->earlier);
    *file = (ac_plan_file){0};
}
