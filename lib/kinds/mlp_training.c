#include "kinds/mlp_training.h"

#include "dataset/context.h"
#include "metrics/phone_decoder.h"
#include "model/labels.h"
#include "model/network_training.h"
#include "model/targets.h"
#include "model/training.h"
#include "networks/mlp.h"
#include "nn/losses.h"
#include "record/offset.h"

#include <math.h>
#include <string.h>

/* The squared loss has no bound on its gradient, so one far-off row can throw the weights to where
 * no unit is ever active again. This bound suits standardized targets and the default rates. */
#define REGRESSION_CLIP 0.5

typedef struct {
    ac_network_data data;
    ac_mlp mlp;
    size_t context;
    ac_matrix targets; /* by sample, for regression: (target - offset - mean) / scale */
    double *offsets;   /* 0 unless float32 is too coarse for the targets */
    float *means;
    double scale;
} mlp_run;

static void free_run(mlp_run *run) {
    ac_network_data_free(&run->data);
    ac_mlp_free(&run->mlp);
}

bool ac_check_mlp_config(const ac_config *config, ac_error *error) {
    AC_MLP mlp = {0};
    ac_mlp_declare(&mlp, config, 1, 1);
    size_t widest = 0;
    for (size_t i = 0; i < mlp.settings.hidden.count; i++)
        widest = ac_max(widest, mlp.settings.hidden.values[i]);
    if (mlp.settings.k > widest)
        return ac_fail(error, AC_BAD_USAGE,
                       "sparsity.k is %zu, above the %zu units of the widest layer", mlp.settings.k,
                       widest);
    return ac_check_network_taus(&mlp.parameters, config, error);
}

bool ac_read_context(const ac_config *config, const ac_header *header, size_t *context,
                     ac_error *error) {
    ac_config_read(config, &ac_context_section, context);
    return *context == 0 || ac_has_utterances(header) ||
           ac_fail(error, AC_BAD_DATA,
                   "input.context is %zu, but the data has no utterances; use ac-fbank's stream or "
                   "a Kaldi archive",
                   *context);
}

static bool run_batch(void *context, ac_tape *tape, const size_t *samples, size_t count,
                      ac_error *error) {
    const mlp_run *run = context;
    size_t outputs = run->targets.cols;
    ac_value *input = ac_tape_input(tape, count, run->mlp.layers[0].weight->data.cols);
    uint32_t *labels = ac_tape_take(tape, count, sizeof *labels);
    float *targets = ac_tape_take(tape, count * outputs, sizeof *targets);
    if (!input || !labels || !targets)
        return ac_tape_check(tape, error);
    for (size_t i = 0; i < count; i++) {
        size_t row;
        const ac_table *table = ac_network_sample(&run->data, samples[i], &row);
        size_t first = row;
        ac_matrix utterance = ac_row_range(table->rows, row, 1);
        if (run->context)
            utterance = ac_table_group_rows(table, ac_table_group_of(table, row), &first);
        ac_splice(utterance, row - first, run->context, ac_row(input->data, i));
        if (outputs)
            memcpy(targets + i * outputs, ac_row(run->targets, samples[i]),
                   outputs * sizeof *targets);
        else
            labels[i] = run->data.labels[run->data.samples.rows[samples[i]]];
    }
    ac_value *output = ac_mlp_forward(&run->mlp, tape, input, NULL);
    if (outputs)
        ac_squared_loss(tape, output, targets);
    else
        ac_cross_entropy(tape, output, labels);
    return true;
}

typedef struct {
    double mean, squares; /* the latter of the differences from it */
} spread;

static spread column_spread(ac_matrix rows, size_t column) {
    spread found = {0};
    for (size_t i = 0; i < rows.rows; i++)
        found.mean += ac_row(rows, i)[column];
    found.mean /= (double)rows.rows;
    for (size_t i = 0; i < rows.rows; i++)
        found.squares += pow(ac_row(rows, i)[column] - found.mean, 2);
    return found;
}

/* Where inputs are standardized, so are the targets, by one scale for all, so that the usual
 * learning rates work in any units. */
static void scale_targets(mlp_run *run) {
    ac_matrix targets = run->targets;
    double count = (double)run->data.samples.train_count;
    double square = 0;
    for (size_t k = 0; k < targets.cols; k++) {
        spread own = column_spread(ac_row_range(targets, 0, run->data.samples.train_count), k);
        run->means[k] = (float)own.mean;
        square += own.squares;
    }
    run->scale = square > 0 ? sqrt(square / count) : 1;
    for (size_t i = 0; i < ac_matrix_size(targets); i++)
        targets.data[i] = (float)((targets.data[i] - run->means[i % targets.cols]) / run->scale);
}

static bool read_sample_target(const mlp_run *run, size_t sample, double *target, ac_error *error) {
    size_t row;
    const ac_table *table = ac_network_sample(&run->data, sample, &row);
    return ac_read_target(ac_strings_at(&table->labels, row), target, run->targets.cols, error) ||
           ac_fail_in(error, "row %zu", row + 1);
}

static bool choose_offsets(mlp_run *run, double *target, ac_error *error) {
    size_t outputs = run->targets.cols;
    ac_value_range *ranges = AC_NEW(&run->data.arena, ac_value_range, outputs);
    if (!ranges)
        return ac_fail_memory(error);
    bool is_narrow = true;
    for (size_t sample = 0; is_narrow && sample < run->data.samples.train_count; sample++) {
        if (!read_sample_target(run, sample, target, error))
            return false;
        is_narrow = false;
        for (size_t k = 0; k < outputs; k++)
            is_narrow |= ac_value_range_add(&ranges[k], target[k]);
    }
    for (size_t k = 0; k < outputs; k++)
        run->offsets[k] = ac_offset_for(ranges[k]);
    return true;
}

static bool read_targets(mlp_run *run, const ac_config *config, ac_error *error) {
    ac_network_data *data = &run->data;
    size_t outputs = ac_max(ac_target_numbers(ac_strings_at(&data->train.labels, 0), NULL, 0), 1);
    run->targets = ac_matrix_new(
        &data->arena, data->samples.train_count + data->samples.validation_count, outputs);
    run->offsets = AC_NEW(&data->arena, double, outputs);
    run->means = AC_NEW(&data->arena, float, outputs);
    double *target = AC_NEW(&data->arena, double, outputs);
    if (!ac_arena_check(&data->arena, error) ||
        (ac_read_options_from(config).rules == AC_CURRENT_RULES &&
         !choose_offsets(run, target, error)))
        return false;
    for (size_t sample = 0; sample < run->targets.rows; sample++) {
        if (!read_sample_target(run, sample, target, error))
            return false;
        for (size_t k = 0; k < outputs; k++)
            ac_row(run->targets, sample)[k] = (float)(target[k] - run->offsets[k]);
    }
    if (data->normalizer.method == AC_NORMALIZE_STANDARDIZE)
        scale_targets(run);
    return true;
}

/* A file's output layer gives targets in the user's units, less their offsets. */
static void convert_output_layer(mlp_run *run, bool to_user_units) {
    ac_linear_layer layer = run->mlp.layers[run->mlp.settings.hidden.count];
    double factor = to_user_units ? run->scale : 1 / run->scale;
    for (size_t i = 0; run->means && i < ac_matrix_size(layer.weight->data); i++)
        layer.weight->data.data[i] = (float)(layer.weight->data.data[i] * factor);
    for (size_t k = 0; run->means && k < layer.bias->data.rows; k++) {
        float *bias = &layer.bias->data.data[k];
        *bias = (float)(to_user_units ? *bias * factor + run->means[k]
                                      : (*bias - run->means[k]) * factor);
    }
}

/* The model of train.init may have had other offsets for its targets. */
static bool adapt_start(mlp_run *run, const char *path, ac_error *error) {
    AC_MODEL_FILE start = {0};
    if (!run->offsets)
        return true;
    if (!ac_model_file_load(&start, path, error))
        return false;
    float *biases = run->mlp.layers[run->mlp.settings.hidden.count].bias->data.data;
    for (size_t k = 0; k < run->targets.cols; k++)
        biases[k] = (float)(biases[k] + (ac_target_offset(&start, k) - run->offsets[k]));
    convert_output_layer(run, false);
    return true;
}

/* The priors, and for aligned utterances the phone bigram, from the training samples. */
static bool add_counts(const ac_network_data *data, ac_tensors *tensors, ac_error *error) {
    const ac_table *table = &data->train;
    size_t classes = ac_classes_count(&data->classes);
    bool has_phones =
        ac_has_utterances(&table->header) && table->has_row_labels && classes <= AC_MAX_PHONES;
    size_t size = has_phones ? classes + 1 : 0; /* of the bigram, with the utterance's edge */
    float *counts = AC_NEW(&tensors->arena, float, classes);
    ac_matrix bigrams = ac_matrix_new(&tensors->arena, size, size);
    AC_SCRATCH scratch = {0};
    size_t *exact = AC_NEW(&scratch, size_t, classes);
    if (!ac_arena_check(&tensors->arena, error) || !ac_arena_check(&scratch, error))
        return false;
    for (size_t sample = 0; sample < data->samples.train_count; sample++) {
        size_t row = data->samples.rows[sample];
        size_t first = SIZE_MAX;
        uint32_t label = data->labels[row];
        exact[label]++;
        counts[label] = (float)exact[label];
        size_t frames =
            size ? ac_table_group_rows(table, ac_table_group_of(table, row), &first).rows : 0;
        if (row == first)
            ac_count_bigrams(bigrams, data->labels + row, frames);
    }
    return ac_tensors_add_vector(tensors, "class_counts", counts, classes, error) &&
           (!size ||
            ac_tensors_add_vector(tensors, "bigram_counts", bigrams.data, size * size, error));
}

/* `loss` is the mean of 0.5 |output - target|^2 over these samples, in the user's units. */
static ac_regression_scores score_regression(const mlp_run *run, size_t first, size_t count,
                                             double loss) {
    ac_matrix targets = ac_row_range(run->targets, first, count);
    double variance = 0;
    for (size_t k = 0; k < targets.cols; k++)
        variance += column_spread(targets, k).squares / (double)count;
    return (ac_regression_scores){sqrt(2 * loss / (double)targets.cols),
                                  1 - 2 * loss / (variance * run->scale * run->scale)};
}

/* A few validation samples may flatter the commonest class by chance, so then the training samples
 * judge. */
static void judge_result(const mlp_run *run, ac_mlp_details *details) {
    enum { ENOUGH_SAMPLES = 100 };
    const ac_sample_order *samples = &run->data.samples;
    const ac_network_result *network = &details->network;
    bool by_validation = samples->validation_count >= ENOUGH_SAMPLES;
    const char *part = by_validation ? "validation" : "training";
    details->is_regression = run->targets.cols > 0;
    if (details->is_regression) {
        details->train = score_regression(run, 0, samples->train_count, network->train.loss);
        details->validation = score_regression(run, samples->train_count, samples->validation_count,
                                               network->validation.loss);
        ac_warn_if_no_better_than_mean(by_validation ? details->validation.r2 : details->train.r2,
                                       part);
        return;
    }
    double commonest = ac_commonest_share(
        run->data.labels, samples->rows + (by_validation ? samples->train_count : 0),
        by_validation ? samples->validation_count : samples->train_count,
        ac_classes_count(&run->data.classes));
    ac_warn_if_no_better_than_commonest(
        by_validation ? network->validation.accuracy : network->train.accuracy, commonest, part);
}

static void report_regression(ac_regression_scores scores, json_t *report) {
    ac_json_set_number(report, "root_mean_squared_error", scores.root_mean_squared_error);
    ac_json_set_number(report, "r2", scores.r2);
}

void ac_report_mlp_details(const void *details, json_t *report) {
    const ac_mlp_details *own = details;
    ac_report_network_result(&own->network, report);
    if (!own->is_regression)
        return;
    report_regression(own->train, json_object_get(report, "train"));
    report_regression(own->validation, json_object_get(report, "validation"));
}

bool ac_train_mlp(const ac_training *training, ac_model_file *file, ac_training_result *result,
                  ac_error *error) {
    AC_SCOPED(free_run) mlp_run run = {.scale = 1};
    ac_network_data *data = &run.data;
    const ac_header *header = &training->data->header;
    ac_config_read(training->config, &ac_mlp_section, &run.mlp.settings);
    bool has_classes = run.mlp.settings.loss == AC_CROSS_ENTROPY;
    if (!ac_read_context(training->config, header, &run.context, error) ||
        !ac_network_data_load(data, training, has_classes, file, error) ||
        (!has_classes && !read_targets(&run, training->config, error)))
        return false;
    if (run.context && training->validation &&
        !ac_read_context(training->config, &data->held_out.header, &run.context, error))
        return ac_fail_in(error, "--validation");

    size_t outputs = has_classes ? ac_classes_count(&data->classes) : run.targets.cols;
    ac_json_set_count(file->metadata, "outputs", outputs);
    ac_store_target_offsets(file, run.offsets, run.targets.cols);
    ac_mlp_declare(&run.mlp, training->config, data->train.rows.cols * (2 * run.context + 1),
                   outputs);
    ac_network_task task = {.parameters = &run.mlp.parameters,
                            .has_classes = has_classes,
                            .loss_scale = run.scale * run.scale,
                            .run_batch = run_batch,
                            .context = &run};
    if (!ac_start_network(&task, &data->samples, training, file, error))
        return false;
    bool has_scaled_targets = !has_classes && data->normalizer.method == AC_NORMALIZE_STANDARDIZE;
    bool has_default_steps = task.settings.lr == 0 && task.settings.clip == 0;
    if (run.mlp.settings.clip_regression && has_scaled_targets && has_default_steps)
        task.settings.clip = REGRESSION_CLIP;
    if (task.settings.init && !adapt_start(&run, task.settings.init, error))
        return false;
    AC_JOURNAL journal = {0};
    ac_mlp_details *details = result->details;
    if (!ac_open_journal(&journal, training, file, &data->train, &data->held_out, error) ||
        !ac_train_network(&task, &journal, &details->network, &result->reached_tau, error))
        return false;
    judge_result(&run, details);
    convert_output_layer(&run, true);
    return ac_parameters_save(&run.mlp.parameters, &file->tensors, error) &&
           (!has_classes || add_counts(data, &file->tensors, error));
}
