/* An MLP as a model: its activations, its outputs, and how good they are. */
#include "networks/mlp.h"
#include "dataset/context.h"
#include "kinds/kinds.h"
#include "kinds/mlp_training.h"
#include "linalg/vector.h"
#include "model/bounds.h"
#include "model/classify.h"
#include "model/network_stage.h"
#include "model/network_training.h"
#include "model/regress.h"
#include "model/targets.h"
#include "nn/losses.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 512 };

/* tanh and sigmoid units are never exactly off. */
#define SMOOTH_ACTIVITY 0.01F

/* The log score of a state that has no training frames. */
#define NEVER_SEEN (-1e10F)

typedef enum { HIDDEN, SCORES, LOG_POSTERIORS, LOG_LIKELIHOODS } network_output;
static const char *const output_names[] = {"hidden", "scores", "log_posteriors", "log_likelihoods",
                                           NULL};

typedef struct {
    network_output output;
    size_t layer;
    size_t states; /* 0 if unset */
} encode_settings;

static const ac_field fields[] = {
    {"encode.output", AC_CHOICE_FIELD, offsetof(encode_settings, output), "hidden",
     .choices = output_names,
     .help = "What a network writes; log_likelihoods are the log posteriors less the log priors, "
             "for Kaldi's decoder"},
    {"encode.layer", AC_COUNT_FIELD, offsetof(encode_settings, layer), NULL, 0, AC_LIST_LIMIT,
     .help = "Which hidden layer, from 0. Unset: the last"},
    {"encode.states", AC_COUNT_FIELD, offsetof(encode_settings, states), NULL, 1, 1e6,
     .help = "The columns of log_posteriors and log_likelihoods, where class N is state N of a "
             "decoder. Unset: up to the highest state that training saw"},
};
static const ac_section encode_section = AC_SECTION(fields);

typedef struct {
    ac_network_stage network;
    ac_mlp mlp;
    encode_settings settings;
    size_t context;
    float *log_priors;
    size_t *columns; /* where each class goes in a row of logs; NULL for its own place */

    atomic_size_t rows, active[AC_LIST_LIMIT];
} mlp_stage;

static void count_active(mlp_stage *stage, ac_value *const *hidden) {
    float threshold = stage->mlp.settings.activation == AC_RELU ? 0 : SMOOTH_ACTIVITY;
    for (size_t layer = 0; layer < stage->mlp.settings.hidden.count; layer++) {
        size_t count = 0;
        for (size_t i = 0; i < ac_matrix_size(hidden[layer]->data); i++)
            count += fabsf(hidden[layer]->data.data[i]) > threshold;
        stage->active[layer] += count;
    }
}

static void take_logs(const ac_network_stage *network, ac_matrix scores, ac_matrix out) {
    const mlp_stage *stage = (const mlp_stage *)network;
    for (size_t i = 0; stage->columns && i < ac_matrix_size(out); i++)
        out.data[i] = NEVER_SEEN;
    for (size_t row = 0; row < scores.rows; row++) {
        const float *values = ac_row(scores, row);
        const float normalizer = (float)ac_log_sum_exp(values, scores.cols);
        for (size_t i = 0; i < scores.cols; i++)
            ac_row(out, row)[stage->columns ? stage->columns[i] : i] =
                values[i] - normalizer - stage->log_priors[i];
    }
}

/* Kaldi's decoder looks up state j in column j. So where the classes are whole numbers, states that
 * training never saw keep their columns. */
static bool place_states(mlp_stage *stage, const json_t *classes, size_t count, ac_error *error) {
    size_t *columns = AC_NEW(&stage->network.base.arena, size_t, count);
    size_t width = 0;
    size_t asked = stage->settings.states;
    if (!columns)
        return ac_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(classes, i));
        bool is_state = name && *name && strlen(name) <= 6 && !name[strspn(name, "0123456789")] &&
                        (name[0] != '0' || !name[1]);
        if (!is_state)
            return !asked || ac_fail(error, AC_BAD_USAGE,
                                     "encode.states needs classes that are numbers of states, but "
                                     "the model has '%.60s'",
                                     name ? name : "");
        columns[i] = strtoul(name, NULL, 10);
        width = ac_max(width, columns[i] + 1);
    }
    if (asked && asked < width)
        return ac_fail(error, AC_BAD_USAGE,
                       "encode.states is %zu, but the model has a state %zu, counting from 0",
                       asked, width - 1);
    stage->columns = columns;
    stage->network.base.header.cols = ac_max(width, asked);
    return true;
}

static ac_value *forward(ac_network_stage *network, ac_tape *tape, const ac_record *in,
                         size_t first, size_t count) {
    mlp_stage *stage = (mlp_stage *)network;
    ac_value *input = ac_tape_input(tape, count, in->cols * (2 * stage->context + 1));
    for (size_t i = 0; input && i < count; i++)
        ac_splice(ac_record_matrix(in), first + i, stage->context, ac_row(input->data, i));
    ac_value *hidden[AC_LIST_LIMIT];
    ac_value *output = ac_mlp_forward(&stage->mlp, tape, input, hidden);
    if (!output)
        return NULL;
    count_active(stage, hidden);
    stage->rows += count;
    return stage->settings.output == HIDDEN ? hidden[stage->settings.layer] : output;
}

static void report_activity(ac_stage *base, json_t *report) {
    mlp_stage *stage = (mlp_stage *)base;
    json_t *by_layer = json_array();
    double active = 0;
    double all = 0;
    for (size_t layer = 0; layer < stage->mlp.settings.hidden.count; layer++) {
        double count = (double)stage->active[layer];
        double size = (double)(stage->rows * stage->mlp.settings.hidden.values[layer]);
        json_array_append_new(by_layer, json_real(count / size));
        active += count;
        all += size;
    }
    ac_json_set_number(report, "active_share", active / all);
    json_object_set_new(report, "layer_active_share", by_layer);
}

static void release(ac_stage *base) {
    mlp_stage *stage = (mlp_stage *)base;
    ac_network_stage_release(&stage->network);
    ac_mlp_free(&stage->mlp);
}

static bool load_log_priors(mlp_stage *stage, const ac_tensors *tensors, size_t classes,
                            ac_error *error) {
    if (!ac_tensors_fill(tensors, "class_counts", (ac_matrix){stage->log_priors, classes, 1},
                         error))
        return false;
    double total = 0;
    for (size_t i = 0; i < classes; i++)
        total += stage->log_priors[i];
    for (size_t i = 0; i < classes; i++)
        stage->log_priors[i] = (float)log(fmax(stage->log_priors[i], 1) / total);
    return true;
}

static bool set_target_offsets(ac_header *outputs, const ac_model_file *file, ac_error *error) {
    for (size_t k = 0; k < outputs->cols; k++)
        if (!ac_header_set_offset(outputs, k, ac_target_offset(file, k), error))
            return false;
    return true;
}

static mlp_stage *add_stage(ac_model *model, ac_chain *chain, encode_settings settings,
                            ac_error *error) {
    const ac_header *input = ac_chain_header(chain);
    json_t *metadata = json_pack("{ssss}", "network", model->file.checksum, "output",
                                 output_names[settings.output]);
    mlp_stage *stage = ac_chain_add(
        chain, sizeof *stage,
        (ac_stage){ac_header_derive(input, AC_CODES, 0, json_pack("{so}", "encode", metadata)),
                   ac_apply_network, .report = report_activity, .release = release},
        error);
    if (!stage || !ac_read_context(model->config, input, &stage->context, error))
        return NULL;

    ac_config_read(model->config, &ac_mlp_section, &stage->mlp.settings);
    const ac_counts *hidden = &stage->mlp.settings.hidden;
    size_t outputs = ac_json_get_count(model->file.metadata, "outputs");
    if (settings.layer == SIZE_MAX)
        settings.layer = hidden->count - 1;
    if (settings.layer >= hidden->count) {
        ac_error_set(error, AC_BAD_USAGE,
                     "encode.layer is %zu, but the network's hidden layers are 0 to %zu",
                     settings.layer, hidden->count - 1);
        return NULL;
    }
    if (settings.output >= LOG_POSTERIORS && stage->mlp.settings.loss != AC_CROSS_ENTROPY) {
        ac_error_set(error, AC_BAD_USAGE,
                     "a regression network has no posteriors; use encode.output=scores");
        return NULL;
    }
    if (settings.output == HIDDEN)
        ac_json_set_count(metadata, "layer", settings.layer);
    ac_json_set_count(metadata, "k", stage->mlp.settings.k);
    ac_json_set_text(metadata, "normalize", ac_normalization_names[model->normalizer.method]);
    stage->settings = settings;
    stage->network.base.header.cols =
        settings.output == HIDDEN ? hidden->values[settings.layer] : outputs;
    if (settings.output == SCORES &&
        !set_target_offsets(&stage->network.base.header, &model->file, error))
        return NULL;
    bool has_states =
        settings.output >= LOG_POSTERIORS && (settings.states || ac_has_utterances(input));
    if (has_states &&
        !place_states(stage, json_object_get(model->file.metadata, "classes"), outputs, error))
        return NULL;
    stage->network.batch = BATCH;
    stage->network.forward = forward;
    if (settings.output >= LOG_POSTERIORS)
        stage->network.convert = take_logs;
    stage->log_priors = AC_NEW(&stage->network.base.arena, float, outputs);
    ac_mlp_declare(&stage->mlp, model->config, input->cols * (2 * stage->context + 1), outputs);
    const ac_tensors *tensors = &model->file.tensors;
    if (!ac_network_stage_load(&stage->network, &stage->mlp.parameters, tensors, error))
        return NULL;
    if (settings.output == LOG_LIKELIHOODS && !load_log_priors(stage, tensors, outputs, error))
        return NULL;
    return stage;
}

static bool add_encoder(ac_model *model, ac_chain *chain, ac_error *error) {
    encode_settings settings = {.layer = SIZE_MAX};
    ac_config_read(model->config, &encode_section, &settings);
    return add_stage(model, chain, settings, error) != NULL;
}

static bool evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                     ac_error *error) {
    mlp_stage *stage = add_stage(model, chain, (encode_settings){.output = SCORES}, error);
    if (!stage)
        return false;
    if (stage->mlp.settings.loss == AC_SQUARED_LOSS)
        return ac_judge_targets(model->config, chain, predictions, scores, error);
    return ac_judge_classes(model, chain, ac_softmax_loss, predictions, scores, error);
}

static bool pose_bounds(const ac_model_file *file, const ac_config *config, ac_bound_task *task,
                        ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_config_free) ac_config stored = {0};
    ac_bound_constants *constants = &task->constants;
    ac_matrix output;
    double shortest;
    if (!ac_measure_bound_constants(file, "layers.0.weight", constants, &shortest, error) ||
        !ac_tensors_get_matrix(&file->tensors, "layers.1.weight", &arena, &output, error) ||
        !ac_read_stored_config(file, config->schema, AC_KEYS("mlp", "sparsity", "input.normalize"),
                               &stored, error))
        return false;
    ac_mlp_settings settings = {0};
    ac_normalization normalization = AC_NORMALIZE_NONE;
    ac_config_read(&stored, &ac_mlp_section, &settings);
    ac_config_read(&stored, &ac_normalize_section, &normalization);

    task->first_theorem = 2;
    constants->b = ac_norm(output.data, ac_matrix_size(output));
    constants->lipschitz = settings.activation == AC_SIGMOID ? 0.25 : 1;
    constants->h0 = settings.activation == AC_SIGMOID ? 0.5 : 0;
    ac_require_condition(&task->unmet, settings.hidden.count == 1, "one hidden layer");
    ac_require_condition(&task->unmet,
                         settings.loss == AC_SQUARED_LOSS &&
                             ac_json_get_count(file->metadata, "outputs") == 1,
                         "one output with the squared loss");
    ac_require_condition(&task->unmet, settings.k == 0, "no limit on the active units");
    ac_require_condition(
        &task->unmet, normalization != AC_NORMALIZE_STANDARDIZE,
        "inputs of length at most 1, which standardized ones are not; use input.normalize=l2");
    return true;
}

static const ac_metric *default_metric(const ac_config *config) {
    ac_mlp_settings settings;
    ac_config_read(config, &ac_mlp_section, &settings);
    return settings.loss == AC_SQUARED_LOSS ? &ac_loss_metric : &ac_error_metric;
}

const ac_model_kind ac_mlp_kind = {
    .name = "mlp",
    .noun = "an MLP",
    .sections = AC_SECTIONS(&ac_mlp_section, &encode_section),
    .training_keys = AC_KEYS("seed", "input.normalize", "input.rules", "input.context", "diversity",
                             "mlp", "sparsity", "train"),
    .adopted_keys =
        AC_KEYS("input.context", "mlp.hidden", "mlp.activation", "mlp.loss", "sparsity.k"),
    .check = ac_check_mlp_config,
    .input = AC_TAKES_ROWS,
    .needs_labels = true,
    .encodes_tables = true,
    .train = ac_train_mlp,
    .trains_with_validation = true,
    .details_size = sizeof(ac_mlp_details),
    .report_details = ac_report_mlp_details,
    .add_encoder = add_encoder,
    .evaluate = evaluate,
    .pose_bounds = pose_bounds,
    .default_metric = default_metric,
    .sweep_name = "mlp",
};
