#include "model/network_training.h"

#include "base/log.h"
#include "base/memory_limit.h"
#include "dataset/split.h"
#include "model/labels.h"
#include "model/training.h"
#include "nn/losses.h"
#include "train/optimizer.h"
#include "train/stepper.h"

#include <string.h>

#define HELD_OUT_SHARE 0.1

bool ac_hold_out(const ac_training *training, ac_strata strata, uint32_t *parts, ac_error *error) {
    double share = HELD_OUT_SHARE;
    ac_config_read(training->config, &ac_holdout_section, &share);
    return training->validation || ac_split(&(ac_split_settings){.train_fraction = 1 - share},
                                            strata, ac_config_seed(training->config), parts, error);
}

bool ac_order_samples(ac_sample_order *order, const uint32_t *parts, size_t own, size_t total,
                      ac_arena *arena, ac_error *error) {
    *order = (ac_sample_order){.rows = AC_NEW(arena, size_t, total)};
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t row = 0; row < own; row++)
        if (parts[row] == AC_TRAIN_PART)
            order->rows[order->train_count++] = row;
    for (size_t row = 0; row < total; row++)
        if (row >= own || parts[row] != AC_TRAIN_PART)
            order->rows[order->train_count + order->validation_count++] = row;
    return order->train_count > 0 ||
           ac_fail(error, AC_BAD_DATA, "no samples are left for training; lower train.validation");
}

static bool order_rows(ac_network_data *data, const ac_training *training, ac_error *error) {
    const ac_table *table = &data->train;
    size_t own = table->rows.rows;
    bool by_group = table->group_count > 0 && table->group_count < own;
    uint32_t *parts = AC_NEW(&data->arena, uint32_t, own);
    ac_strata strata = {by_group ? table->group_count : own, by_group ? NULL : data->labels,
                        &data->classes};
    if (!ac_arena_check(&data->arena, error) || !ac_hold_out(training, strata, parts, error))
        return false;
    /* Backwards, so that no group's part is overwritten before it is spread over its rows. */
    for (size_t row = own; by_group && row-- > 0;)
        parts[row] = parts[ac_table_group_of(table, row)];
    return ac_order_samples(&data->samples, parts, own, own + data->held_out.rows.rows,
                            &data->arena, error);
}

static bool number_labels(ac_network_data *data, ac_error *error) {
    uint32_t *own;
    size_t count = data->train.rows.rows;
    if (!ac_find_classes(&data->train, &data->classes, &data->arena, &own, error))
        return false;
    data->labels = AC_NEW(&data->arena, uint32_t, count + data->held_out.rows.rows);
    if (!data->labels)
        return ac_fail_memory(error);
    memcpy(data->labels, own, count * sizeof *own);
    for (size_t i = 0; i < data->held_out.labels.count; i++) {
        uint32_t *label = &data->labels[count + i];
        if (!ac_class_of_label(&data->classes, ac_strings_at(&data->held_out.labels, i), label))
            *label = AC_UNKNOWN_CLASS;
    }
    return true;
}

bool ac_network_data_load(ac_network_data *data, const ac_training *training, bool has_classes,
                          ac_model_file *file, ac_error *error) {
    if (!ac_table_load(&data->train, training->data, error) ||
        !ac_require_labels(&data->train, "--labels", error))
        return false;
    if (training->validation && (!ac_table_load(&data->held_out, training->validation, error) ||
                                 !ac_require_labels(&data->held_out, "--validation-labels", error)))
        return false;
    if (has_classes && !number_labels(data, error))
        return false;
    if (!order_rows(data, training, error))
        return false;
    data->train.chosen = data->samples.rows;
    data->train.chosen_count = data->samples.train_count;
    if ((training->kind->encodes_tables &&
         !ac_encode_tables(&data->train, &data->held_out, file, error)) ||
        !ac_prepare_table(training, AC_NORMALIZE_STANDARDIZE, &data->train, &data->normalizer, file,
                          error))
        return false;
    ac_normalizer_apply(&data->normalizer, data->held_out.rows);
    if (has_classes)
        json_object_set(file->metadata, "classes", data->classes.names);

    return true;
}

const ac_table *ac_network_sample(const ac_network_data *data, size_t sample, size_t *row) {
    bool own = data->samples.rows[sample] < data->train.rows.rows;
    *row = data->samples.rows[sample] - (own ? 0 : data->train.rows.rows);
    return own ? &data->train : &data->held_out;
}

void ac_network_data_free(ac_network_data *data) {
    ac_table_free(&data->train);
    ac_table_free(&data->held_out);
    ac_classes_free(&data->classes);
    ac_arena_free(&data->arena);
}

static bool load_start(ac_parameters *parameters, const char *path, ac_model_file *file,
                       ac_error *error) {
    AC_MODEL_FILE start = {0};
    if (!ac_model_file_load(&start, path, error))
        return false;
    json_t *classes = json_object_get(start.metadata, "classes");
    if (classes && !json_equal(classes, json_object_get(file->metadata, "classes")))
        return ac_fail(error, AC_BAD_DATA, "%s was trained on other classes than the data has",
                       path);
    ac_store_hash(file, "train.init", start.checksum);
    return ac_parameters_load(parameters, &start.tensors, error) || ac_fail_in(error, "%s", path);
}

bool ac_check_network_taus(const ac_parameters *parameters, const ac_config *config,
                           ac_error *error) {
    ac_diversity_settings diversity;
    ac_config_read(config, &ac_diversity_section, &diversity);
    AC_STRINGS names = {0};
    return ac_constrained_names(parameters, &names, error) &&
           ac_check_layer_tau(&diversity, &names, error);
}

bool ac_start_network(ac_network_task *task, const ac_sample_order *samples,
                      const ac_training *training, ac_model_file *file, ac_error *error) {
    task->train_count = samples->train_count;
    task->validation_count = samples->validation_count;
    ac_json_set_count(file->metadata, "samples", task->train_count);

    ac_read_train_settings(training->config, task->train_count, &task->settings);
    ac_config_read(training->config, &ac_diversity_section, &task->diversity);
    if (task->diversity.solver == AC_SOLVER_ADMM && task->diversity.every > 1)
        ac_warn("diversity.every has no effect, since ADMM acts on every step");
    task->seed = ac_config_seed(training->config);
    /* The weights, their gradients, the copy that is saved, and the optimizer's state. */
    size_t copies = 3 + ac_optimizer_slots(task->settings.optimizer);
    if (!ac_require_memory(ac_product(task->parameters->size, copies * sizeof(float)), error,
                           "training a network of %zu weights", task->parameters->size) ||
        !ac_parameters_allocate(task->parameters, true, error))
        return false;
    AC_STRINGS names = {0};
    if (!ac_constrained_names(task->parameters, &names, error))
        return false;
    ac_store_constraints(file, &task->diversity, &names);
    ac_parameters_randomize(task->parameters, task->seed);
    return !task->settings.init || load_start(task->parameters, task->settings.init, file, error);
}

bool ac_finish_network(const ac_network_task *task, ac_journal *journal, ac_model_file *file,
                       ac_training_result *result, ac_error *error) {
    return ac_train_network(task, journal, result->details, &result->reached_tau, error) &&
           ac_parameters_save(task->parameters, &file->tensors, error);
}

void ac_report_network_details(const void *details, json_t *report) {
    ac_report_network_result(details, report);
}
