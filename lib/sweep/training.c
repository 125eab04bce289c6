#include "sweep/training.h"

#include "model/input.h"
#include "model/labels.h"
#include "model/training.h"
#include "sweep/cell_model.h"
#include "sweep/older_data.h"
#include "sweep/training_cell.h"

static bool reads_key(const ac_plan *plan, const char *key) {
    const ac_model_kind *classifier = plan->settings.kind->classifier;
    if (ac_shapes_model(plan, key))
        return true;
    if (!classifier)
        return ac_keys_include(AC_KEYS("decode"), key);
    return ac_keys_include(classifier->training_keys, key) || ac_keys_include(AC_KEYS("pool"), key);
}

static bool check_config(const ac_plan *plan, const ac_config *config, ac_error *error) {
    return ac_check_settings(plan->settings.kind, config, error);
}

static bool read_data(const ac_plan *plan, const ac_source *given, ac_data_role role,
                      ac_sweep_data *data, ac_planned_data *found, ac_error *error) {
    const ac_header *trained_on = &data->rows[AC_TRAINING_DATA].header;
    ac_collection *rows = &data->rows[role];
    ac_source source = ac_training_source(plan->settings.kind, *given);
    source.drops_unlabelled = true;
    source.options.reference = role == AC_TRAINING_DATA ? NULL : trained_on;
    bool ok = ac_is_from_other_release(&plan->file)
                  ? ac_read_as_planned(rows, &source, plan, role, &found->checksum, error)
                  : ac_shared_read(rows, &source, &plan->config, &found->checksum, error);
    if (!ok)
        return false;
    return role == AC_TRAINING_DATA || !rows->header.cols || !trained_on->cols ||
           ac_require_compatible(&rows->header, trained_on, false, error) ||
           ac_fail_in(error, "--%s", ac_data_role_names[role]);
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

/* Chooses the metric, and whether images become features. */
static bool adapt_plan(ac_plan *plan, const ac_sweep_data *input, ac_error *error) {
    const ac_collection *data = &input->rows[AC_TRAINING_DATA];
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
    plan->file.makes_features = makes_features;
    plan->file.metric = metric;
    return true;
}

static bool share_data(const ac_plan *plan, ac_data_role role, const ac_sweep_data *data,
                       ac_error *error) {
    return ac_shared_write(plan, role, &data->rows[role], error);
}

const ac_sweep_task ac_training_task = {
    .reads_key = reads_key,
    .check_config = check_config,
    .read_data = read_data,
    .adapt_plan = adapt_plan,
    .share_data = share_data,
    .run_cell = ac_train_and_score,
    .has_training_score = true,
    .name = "this sweep.model",
    .held_out_noun = "validation data",
    .change_title = "change from tau 1, in validation",
};
