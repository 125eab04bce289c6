/* A dictionary as a model: its codes, and how well they fit. */
#include "base/log.h"
#include "base/threads.h"
#include "coding/coder.h"
#include "coding/coding_settings.h"
#include "coding/unused_keys.h"
#include "features/pool.h"
#include "kinds/dictionary_candidates.h"
#include "kinds/dictionary_decoding.h"
#include "kinds/dictionary_training.h"
#include "kinds/dictionary_weights.h"
#include "kinds/kinds.h"
#include "learning/dictionary_settings.h"
#include "linalg/vector.h"
#include "model/bounds.h"

#include <string.h>

typedef struct {
    ac_stage base;
    ac_coding_settings settings;
    ac_matrix atoms;
    ac_coder *coder;
    ac_named_candidates candidates;
    const float *deviations; /* by which the columns were divided; may be NULL */
    ac_matrix residuals;     /* a row for each thread */
} coding_stage;

static bool encode(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                   ac_error *error) {
    out->rows = in->rows;
    out->cols = base->header.cols;
    out->sparse = true;
    coding_stage *stage = (coding_stage *)base;
    return ac_place_candidates(&stage->candidates, in, error) &&
           ac_coder_encode(stage->coder, thread, ac_record_matrix(in), in->first_row, &out->csr,
                           error) &&
           ac_record_copy_tags(out, in, error);
}

typedef struct {
    double objective, squared_error;
    double decoded_squared_error; /* in the units that the rows had before normalization */
    double observed;              /* the number of values that are not missing */
} error_sums;

static double decoded_squared_error(const coding_stage *stage, const ac_record *rows, size_t row,
                                    const float *residual) {
    double scale = rows->has_undo ? rows->undo[row].scale : 1;
    double sum = 0;
    for (size_t k = 0; k < rows->cols; k++) {
        double difference = scale * residual[k] * (stage->deviations ? stage->deviations[k] : 1);
        sum += difference * difference;
    }
    return sum;
}

/* Gives one row, which holds the bytes of the record's error_sums, so that they stay in double. */
static bool measure(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                    ac_error *error) {
    coding_stage *stage = (coding_stage *)base;
    if (!ac_place_candidates(&stage->candidates, in, error) ||
        !ac_coder_encode(stage->coder, thread, ac_record_matrix(in), in->first_row, &out->csr,
                         error) ||
        !ac_record_resize(out, 1, sizeof(error_sums) / sizeof(float), error))
        return false;
    error_sums sum = {0};
    float *residual = ac_row(stage->residuals, (size_t)thread);
    for (size_t row = 0; row < in->rows; row++) {
        ac_code_quality fit =
            ac_measure_code(&stage->settings, stage->atoms, ac_row(ac_record_matrix(in), row),
                            in->first_row + row, ac_csr_row(&out->csr, row), residual);
        sum.objective += fit.objective;
        sum.squared_error += fit.squared_error;
        sum.decoded_squared_error += decoded_squared_error(stage, in, row, residual);
    }
    for (size_t i = 0; i < in->rows * in->cols; i++)
        sum.observed += !isnan(in->values[i]);
    memcpy(out->values, &sum, sizeof sum);
    return true;
}

static bool check_weights(ac_stage *base, ac_error *error) {
    const coding_stage *stage = (coding_stage *)base;
    /* A file that names its samples may have more than the data. */
    return stage->candidates.in_file.rows ||
           ac_coder_check_weights(stage->coder, ac_coder_totals(stage->coder).samples, error);
}

static void warn_about_codes(ac_stage *base) {
    ac_coder_warn(((coding_stage *)base)->coder);
    ac_coder_warn_of_tiny_lambda(((coding_stage *)base)->coder);
}

static void report_codes(ac_stage *base, json_t *report) {
    const ac_coder *coder = ((coding_stage *)base)->coder;
    ac_coding_totals totals = ac_coder_totals(coder);

    ac_json_set_count(report, "rows", totals.samples);
    if (!base->header.grouped)
        ac_json_set_count(report, "samples", totals.samples);
    ac_json_set_number(report, "mean_nonzeros", (double)totals.nonzeros / (double)totals.samples);
    ac_json_set_count(report, "unconverged", totals.unconverged);
    const ac_coding_settings *settings = ac_coder_settings(coder);
    if (settings->method->uses_noise)
        ac_json_set_number(report, ac_noise_level_name(settings), ac_noise_level(settings));
}

static void release(ac_stage *base) {
    ac_coder_free(&((coding_stage *)base)->coder);
}

static void warn_of_zero_atoms(ac_matrix atoms) {
    enum { MOST_NAMED = 10 };
    AC_BUFFER names = {0};
    size_t count = 0;
    for (size_t atom = 0; atom < atoms.rows; atom++) {
        if (ac_norm(ac_row(atoms, atom), atoms.cols) > 0)
            continue;
        if (count < MOST_NAMED)
            ac_buffer_printf(&names, "%s%zu", count ? ", " : "", atom);
        count++;
    }
    if (count == 1)
        ac_warn("atom %s (counting from 0) is all zeros, so no code uses it",
                ac_buffer_text(&names));
    if (count > 1)
        ac_warn("%zu atoms are all zeros, so no code uses them: %s%s (counting from 0)", count,
                ac_buffer_text(&names), count > MOST_NAMED ? "..." : "");
}

static coding_stage *add_coding_stage(ac_model *model, ac_chain *chain, ac_error *error) {
    ac_coding_settings settings = {0};
    ac_matrix atoms;
    ac_config_read(model->config, &ac_coding_section, &settings);
    ac_named_candidates candidates = {0};
    bool has_names = ac_chain_header(chain)->has_row_names;
    if (!ac_get_atoms(model, &atoms, error) ||
        !ac_read_candidates(model, &settings, has_names ? &candidates : NULL, &model->arena,
                            error) ||
        !ac_weights_for_model(model, &settings, &model->arena, error))
        return NULL;
    ac_warn_of_unused_coding_keys(model->config, NULL);
    warn_of_zero_atoms(atoms);
    json_t *metadata = ac_coding_to_json(&settings);
    ac_json_set_text(metadata, "dictionary", model->file.checksum);
    ac_json_set_text(metadata, "normalize", ac_normalization_names[model->normalizer.method]);
    if (settings.weights.rows)
        json_object_set_new(metadata, "weights", ac_weights_checksum(settings.weights));
    const ac_header *rows = ac_chain_header(chain);
    ac_stage base = {
        ac_header_derive(rows, AC_CODES, atoms.rows, json_pack("{so}", "encode", metadata)),
        encode,
        warn_about_codes,
        report_codes,
        check_weights,
        .release = release};
    /* The undo of codes that are coded again belongs to the first dictionary's rows. */
    if (!ac_is_derived(rows->content)) {
        base.header.has_undo = rows->has_undo;
        base.header.patch = rows->patch;
    }
    coding_stage *stage = ac_chain_add(chain, sizeof *stage, base, error);
    if (!stage)
        return NULL;
    stage->settings = settings;
    stage->atoms = atoms;
    stage->candidates = candidates;
    stage->deviations = model->normalizer.scale;
    stage->residuals = ac_matrix_new(&stage->base.arena, (size_t)ac_threads(),
                                     atoms.cols + 16); /* a cache line apart */
    if (!ac_arena_check(&stage->base.arena, error))
        return NULL;
    stage->coder = ac_coder_new(&settings, atoms, error);
    if (!stage->coder)
        return NULL;
    stage->base.starts_alone = ac_coder_needs_noise(stage->coder);
    return stage;
}

static bool add_encoder(ac_model *model, ac_chain *chain, ac_error *error) {
    return add_coding_stage(model, chain, error) != NULL;
}

static bool add_quality(void *context, const ac_record *record, ac_error *error) {
    (void)error;
    error_sums *total = context;
    error_sums part;
    memcpy(&part, record->values, sizeof part);
    total->objective += part.objective;
    total->squared_error += part.squared_error;
    total->decoded_squared_error += part.decoded_squared_error;
    total->observed += part.observed;
    return true;
}

static bool evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                     ac_error *error) {
    if (predictions)
        return ac_fail(error, AC_BAD_USAGE,
                       "a dictionary makes no predictions; ac-encode writes its codes");
    coding_stage *stage = add_coding_stage(model, chain, error);
    if (!stage)
        return false;
    stage->base.apply = measure;
    error_sums total = {0};
    if (!ac_chain_run(chain, (ac_sink){add_quality, &total}, error))
        return false;

    ac_dictionary_settings settings = {0};
    ac_config_read(model->config, &ac_dictionary_section, &settings);
    double rows = (double)ac_coder_totals(stage->coder).samples;
    ac_set_score(scores, AC_OBJECTIVE,
                 total.objective / rows + ac_norm_penalty(&settings, stage->atoms));
    ac_set_score(scores, AC_MEAN_SQUARED_ERROR, total.squared_error / rows);
    ac_set_score(scores, AC_DECODED_ERROR,
                 sqrt(total.decoded_squared_error / fmax(total.observed, 1)));
    return true;
}

static bool pose_bounds(const ac_model_file *file, const ac_config *config, ac_bound_task *task,
                        ac_error *error) {
    ac_bound_constants *constants = &task->constants;
    AC_SCOPED(ac_config_free) ac_config stored = {0};
    AC_SCOPED(ac_header_free) ac_header input = {0};
    double shortest;
    if (!ac_measure_bound_constants(file, AC_ATOMS_NAME, constants, &shortest, error) ||
        !ac_read_stored_config(file, config->schema, AC_KEYS("coding", "input.normalize"), &stored,
                               error) ||
        !ac_header_from_json(&input, json_object_get(file->metadata, "input"), error))
        return false;
    ac_coding_settings coding = {0};
    ac_normalization normalization = AC_NORMALIZE_NONE;
    ac_config_read(&stored, &ac_coding_section, &coding);
    ac_config_read(&stored, &ac_normalize_section, &normalization);

    task->last_theorem = 1;
    if (coding.method->uses_k)
        constants->k = fmin((double)coding.k, constants->m);
    ac_require_condition(
        &task->unmet, coding.method->uses_k || ac_config_is_set(config, "bounds.k"),
        "codes of at most k nonzeros, which the %s does not promise", coding.method->name);
    ac_require_condition(&task->unmet, shortest > 0.999 && constants->c < 1.001,
                         "atoms of length 1");
    ac_require_condition(&task->unmet, normalization == AC_NORMALIZE_L2 || input.content == AC_SIFT,
                         "samples of length 1, as input.normalize=l2 gives");
    constants->c = NAN; /* Theorem 1 has no C */
    return true;
}

static const ac_metric *default_metric(const ac_config *config) {
    (void)config;
    return &ac_objective_metric;
}

const ac_model_kind ac_dictionary_kind = {
    .name = "dictionary",
    .noun = "a dictionary",
    .sections = AC_SECTIONS(&ac_dictionary_section, &ac_coding_section, &ac_pool_section),
    .training_keys =
        AC_KEYS("seed", "input.normalize", "diversity", "dictionary", "coding", "train.validation"),
    .adopted_keys = AC_KEYS("coding.method", "coding.lambda", "coding.k", "coding.nonnegative",
                            "coding.error", "coding.ridge", "coding.noise_model", "coding.noise",
                            "coding.dispersion", "dictionary.norm", "dictionary.lambda2"),
    .check = ac_check_dictionary_config,
    .input = AC_TAKES_ROWS,
    .main_tensor = AC_ATOMS_NAME,
    .train = ac_train_dictionary,
    .trains_with_validation = true,
    .details_size = sizeof(ac_dictionary_details),
    .report_details = ac_report_dictionary_details,
    .add_encoder = add_encoder,
    .evaluate = evaluate,
    .add_decoder = ac_add_dictionary_decoder,
    .pose_bounds = pose_bounds,
    .default_metric = default_metric,
    .sweep_name = "sc",
    .classifier = &ac_svm_kind,
};
