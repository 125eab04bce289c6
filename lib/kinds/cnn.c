/* The wide residual network as a model. */
#include "dataset/images.h"
#include "kinds/kinds.h"
#include "model/classify.h"
#include "model/network_stage.h"
#include "model/network_training.h"
#include "model/training.h"
#include "networks/wide_resnet.h"
#include "nn/losses.h"

#include <string.h>

enum { EVALUATION_BATCH = 32 };

static bool check(const ac_config *config, ac_error *error) {
    AC_WIDE_RESNET network = {0};
    return ac_wide_resnet_declare(&network, config, (ac_shape){1, 1, 1}, 1, error) &&
           ac_check_network_taus(&network.parameters, config, error);
}

static ac_reader *decode_images(ac_reader *reader, const ac_config *config,
                                const ac_header *trained_on, ac_error *error) {
    if (!reader || reader->header.content != AC_IMAGE_FILES)
        return reader;
    ac_cnn_settings cnn;
    ac_image_settings settings = {0};
    ac_config_read(config, &ac_cnn_section, &cnn);
    ac_config_read(config, &ac_image_section, &settings);
    ac_header reference = trained_on
                              ? *trained_on
                              : (ac_header){.shape = {cnn.size, cnn.size, 3}, .white = UINT8_MAX};
    return ac_pixel_rows_open(reader, reference.shape, reference.white, settings.skip_bad, error);
}

typedef struct {
    ac_network_data data;
    ac_wide_resnet network;
} cnn_run;

static void free_run(cnn_run *run) {
    ac_network_data_free(&run->data);
    ac_wide_resnet_free(&run->network);
}

static bool run_batch(void *context, ac_tape *tape, const size_t *samples, size_t count,
                      ac_error *error) {
    const cnn_run *run = context;
    ac_shape shape = run->data.train.header.shape;
    size_t pixels = shape.height * shape.width;
    ac_value *input = ac_tape_input(tape, count * pixels, shape.channels);
    uint32_t *labels = ac_tape_take(tape, count, sizeof *labels);
    if (!input || !labels)
        return ac_tape_check(tape, error);
    for (size_t i = 0, row; i < count; i++) {
        const ac_table *table = ac_network_sample(&run->data, samples[i], &row);
        ac_augment(tape->training ? &run->network.settings : &(ac_cnn_settings){0}, shape,
                   &tape->random, ac_row(table->rows, row), ac_row(input->data, i * pixels));
        labels[i] = run->data.labels[run->data.samples.rows[samples[i]]];
    }
    ac_cross_entropy(tape, ac_wide_resnet_forward(&run->network, tape, input, NULL), labels);
    return true;
}

static bool train(const ac_training *training, ac_model_file *file, ac_training_result *result,
                  ac_error *error) {
    AC_SCOPED(free_run) cnn_run run = {0};
    const ac_header *header = &training->data->header;
    if (!ac_network_data_load(&run.data, training, true, file, error) ||
        !ac_wide_resnet_declare(&run.network, training->config, header->shape,
                                ac_classes_count(&run.data.classes), error))
        return false;
    ac_network_task task = {.parameters = &run.network.parameters,
                            .has_classes = true,
                            .loss_scale = 1,
                            .run_batch = run_batch,
                            .context = &run};
    AC_JOURNAL journal = {0};
    return ac_start_network(&task, &run.data.samples, training, file, error) &&
           ac_open_journal(&journal, training, file, &run.data.train, &run.data.held_out, error) &&
           ac_finish_network(&task, &journal, file, result, error);
}

typedef struct {
    ac_network_stage runner;
    ac_wide_resnet network;
    ac_shape shape;
    bool gives_features;

} cnn_stage;

static ac_value *forward(ac_network_stage *runner, ac_tape *tape, const ac_record *in, size_t first,
                         size_t count) {
    cnn_stage *stage = (cnn_stage *)runner;
    ac_shape shape = stage->shape;
    ac_value pixels = {
        {ac_row(ac_record_matrix(in), first), count * shape.height * shape.width, shape.channels},
        .is_constant = true};
    ac_value *features;
    ac_value *scores = ac_wide_resnet_forward(&stage->network, tape, &pixels, &features);
    return scores && stage->gives_features ? features : scores;
}

static void release(ac_stage *base) {
    cnn_stage *stage = (cnn_stage *)base;
    ac_network_stage_release(&stage->runner);
    ac_wide_resnet_free(&stage->network);
}

static bool add_stage(ac_model *model, ac_chain *chain, bool gives_features, ac_error *error) {
    size_t classes = json_array_size(json_object_get(model->file.metadata, "classes"));
    const ac_header *input = ac_chain_header(chain);
    ac_shape shape = model->input.shape;
    ac_shape given = input->shape;
    if (!ac_require_pictures(&model->input, error))
        return false;
    if (given.height && (given.height != shape.height || given.width != shape.width))
        return ac_fail(error, AC_BAD_DATA,
                       "the images are %zu x %zu x %zu, but the model takes %zu x %zu x %zu",
                       given.height, given.width, given.channels, shape.height, shape.width,
                       shape.channels);
    ac_header header = ac_header_derive(
        input, AC_CODES, classes, json_pack("{s{ss}}", "encode", "network", model->file.checksum));
    cnn_stage *stage = ac_chain_add(
        chain, sizeof *stage, (ac_stage){header, ac_apply_network, .release = release}, error);
    if (!stage || !ac_wide_resnet_declare(&stage->network, model->config, shape, classes, error))
        return false;
    stage->shape = shape;
    stage->gives_features = gives_features;
    stage->runner.batch = EVALUATION_BATCH;
    stage->runner.forward = forward;
    if (gives_features)
        stage->runner.base.header.cols = stage->network.output.weight->data.cols;
    return ac_network_stage_load(&stage->runner, &stage->network.parameters, &model->file.tensors,
                                 error);
}

static bool add_encoder(ac_model *model, ac_chain *chain, ac_error *error) {
    if (ac_config_is_set(model->config, "encode.layer") ||
        strcmp(json_string_value(ac_config_get(model->config, "encode.output")), "hidden") != 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "a residual network can only write its pooled features; encode.output and "
                       "encode.layer are for an MLP");
    return add_stage(model, chain, true, error);
}

static bool evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                     ac_error *error) {
    return add_stage(model, chain, false, error) &&
           ac_judge_classes(model, chain, ac_softmax_loss, predictions, scores, error);
}

static const ac_metric *default_metric(const ac_config *config) {
    (void)config;
    return &ac_error_metric;
}

const ac_model_kind ac_cnn_kind = {
    .name = "cnn",
    .noun = "a residual network",
    .sections = AC_SECTIONS(&ac_cnn_section),
    .training_keys = AC_KEYS("seed", "input.normalize", "diversity", "cnn", "train"),
    .adopted_keys = AC_KEYS("cnn.depth", "cnn.width"),
    .check = check,
    .input = AC_TAKES_PICTURES,
    .needs_labels = true,
    .decode_images = decode_images,
    .decoding_keys = AC_KEYS("cnn.size"),
    .train = train,
    .trains_with_validation = true,
    .details_size = sizeof(ac_network_result),
    .report_details = ac_report_network_details,
    .add_encoder = add_encoder,
    .evaluate = evaluate,
    .default_metric = default_metric,
    .sweep_name = "cnn",
};
