/* The linear SVM as a model. */
#include "svm/svm.h"
#include "base/log.h"
#include "dataset/encoding.h"
#include "dataset/sparse_table.h"
#include "kinds/kinds.h"
#include "linalg/blas.h"
#include "linalg/vector.h"
#include "model/classify.h"
#include "model/labels.h"
#include "model/training.h"
#include "svm/column_scale.h"

typedef struct {
    ac_matrix weights, biases;
} parameters;

static bool add_tensors(void *context, ac_tensors *tensors, ac_error *error) {
    parameters *svm = context;
    return ac_tensors_add_matrix(tensors, "weight", svm->weights, error) &&
           ac_tensors_add_vector(tensors, "bias", svm->biases.data, svm->biases.rows, error);
}

static bool fill(parameters *svm, const ac_tensors *tensors, ac_error *error) {
    return ac_tensors_fill(tensors, "weight", svm->weights, error) &&
           ac_tensors_fill(tensors, "bias", svm->biases, error);
}

typedef struct {
    size_t samples, features;
    ac_svm_result solution;
} training_details;

static void report_details(const void *details, json_t *report) {
    const training_details *own = details;
    ac_json_set_count(report, "samples", own->samples);
    ac_json_set_count(report, "features", own->features);
    ac_report_svm_result(&own->solution, report);
}

/* An SVM is one step: its checkpoint is the finished solution. */
static bool solve(const ac_training *training, ac_journal *journal, ac_matrix rows,
                  const ac_csr *sparse, ac_strata labels, parameters *svm, ac_svm_result *result,
                  ac_error *error) {
    if (ac_journal_resumed(journal)) {
        ac_svm_result_from_json(result, json_array_get(journal->history, 0));
        return fill(svm, &journal->resumed.tensors, error);
    }
    ac_svm_settings settings;
    ac_config_read(training->config, &ac_svm_section, &settings);
    uint64_t seed = ac_config_seed(training->config);
    float *biases = svm->biases.data;
    bool ok = sparse->rows ? ac_svm_train_sparse(&settings, sparse, labels, seed, svm->weights,
                                                 biases, result, error)
                           : ac_svm_train(&settings, rows, labels, seed, svm->weights, biases,
                                          result, error);
    if (!ok)
        return false;
    json_t *entry = json_object();
    ac_report_svm_result(result, entry);
    return ac_journal_log(journal, entry, error) &&
           ac_journal_step(journal, 1, true, add_tensors, svm, error);
}

static bool warn_of_unusable_columns(const ac_table *table, const ac_csr *sparse, ac_strata labels,
                                     double c, ac_error *error) {
    ac_unusable_columns found;
    bool ok = sparse->rows ? ac_find_unusable_sparse_columns(sparse, table->rows.cols, labels, c,
                                                             &found, error)
                           : ac_find_unusable_columns(table->rows, labels, c, &found, error);
    if (!ok)
        return false;
    if (found.count == 0)
        return true;
    /* Encoded, the features are no longer the columns that have the names. */
    const char *name =
        table->is_bounded ? NULL : ac_value_name(table->header.columns, found.column);
    AC_BUFFER column = {0};
    if (name)
        ac_buffer_printf(&column, "'%s'", name);
    else
        ac_buffer_printf(&column, "%zu", found.column + 1);
    if (found.count > 1)
        ac_buffer_printf(&column, " (and %zu more)", found.count - 1);
    ac_warn("column %s tells the classes apart, but with a mean of %.3g and a deviation of %.3g it "
            "varies too little for the SVM to use it; %s",
            ac_buffer_text(&column), found.mean, found.deviation,
            ac_is_derived(table->header.content) ? "raise svm.c"
                                                 : "set input.normalize=standardize");
    return true;
}

/* Rows that are mostly zeros go to `sparse`, unless standardizing or an encoding will fill them. */
static bool load_rows(const ac_training *training, ac_table *table, ac_csr *sparse,
                      ac_error *error) {
    ac_normalization method = AC_NORMALIZE_NONE;
    ac_config_read(training->config, &ac_normalize_section, &method);
    if (method == AC_NORMALIZE_STANDARDIZE || ac_needs_encoding(&training->data->header))
        return ac_table_load(table, training->data, error);
    return ac_table_load_sparse(table, sparse, training->data, error);
}

static bool train(const ac_training *training, ac_model_file *file, ac_training_result *result,
                  ac_error *error) {
    const ac_header *header = &training->data->header;
    if (header->scales)
        return ac_fail(error, AC_BAD_DATA,
                       "the input has many rows of %s for each image; pipe it through ac-pool",
                       ac_content_names[header->content]);
    AC_TABLE table = {0};
    AC_SCOPED(ac_csr_free) ac_csr sparse = {0};
    AC_CLASSES classes = {0};
    AC_SCRATCH arena = {0};
    ac_normalizer normalizer;
    uint32_t *numbers;
    if (!load_rows(training, &table, &sparse, error) ||
        !ac_find_classes(&table, &classes, &arena, &numbers, error) ||
        !ac_encode_tables(&table, NULL, file, error))
        return false;
    ac_normalization preset = table.is_bounded ? AC_NORMALIZE_STANDARDIZE : AC_NORMALIZE_NONE;
    if (!ac_prepare_table(training, preset, &table, &normalizer, file, error))
        return false;
    if (normalizer.method == AC_NORMALIZE_L2)
        ac_csr_make_unit(&sparse);
    size_t class_count = ac_classes_count(&classes);
    parameters svm = {ac_matrix_new(&file->tensors.arena, class_count, table.rows.cols),
                      ac_matrix_new(&file->tensors.arena, class_count, 1)};
    json_object_set(file->metadata, "classes", classes.names);
    training_details *details = result->details;
    details->samples = table.labels.count;
    details->features = table.rows.cols;
    ac_svm_result *solution = &details->solution;
    ac_strata labels = {table.labels.count, numbers, &classes};

    AC_JOURNAL journal = {0};
    if (!add_tensors(&svm, &file->tensors, error) ||
        !(sparse.rows ? ac_open_sparse_journal(&journal, training, file, &table, &sparse, error)
                      : ac_open_journal(&journal, training, file, &table, NULL, error)) ||
        !solve(training, &journal, table.rows, &sparse, labels, &svm, solution, error))
        return false;
    ac_json_set_number(file->metadata, "c", solution->c);
    ac_warn_if_no_better_than_commonest(
        solution->train_accuracy, ac_commonest_share(numbers, NULL, labels.count, class_count),
        "training");
    return solution->train_accuracy == 1 ||
           warn_of_unusable_columns(&table, &sparse, labels, solution->c, error);
}

typedef struct {
    ac_stage base;
    parameters svm;
} scoring_stage;

static bool score(ac_stage *base, int thread, const ac_record *in, ac_record *out,
                  ac_error *error) {
    (void)thread;
    const parameters *svm = &((scoring_stage *)base)->svm;
    if (!ac_record_resize(out, in->rows, svm->weights.rows, error))
        return false;
    if (in->sparse)
        ac_sparse_times_rows(&in->csr, svm->weights, ac_record_matrix(out));
    else
        ac_multiply(ac_gemm_of(ac_record_matrix(out), ac_plain(ac_record_matrix(in)),
                               ac_transposed(svm->weights), in->cols));
    for (size_t row = 0; row < in->rows; row++)
        ac_add_scaled(ac_row(ac_record_matrix(out), row), 1, svm->biases.data, out->cols);
    return ac_record_copy_tags(out, in, error);
}

static double squared_hinge(const float *scores, size_t count, size_t truth) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double shortfall = fmax(0, 1 - (i == truth ? scores[i] : -scores[i]));
        sum += shortfall * shortfall;
    }
    return sum;
}

static bool evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                     ac_error *error) {
    size_t class_count = json_array_size(json_object_get(model->file.metadata, "classes"));
    size_t features = ac_chain_header(chain)->cols;
    scoring_stage *stage = ac_chain_add(
        chain, sizeof *stage,
        (ac_stage){ac_header_derive(ac_chain_header(chain), AC_ROWS, class_count, NULL),
                   .apply = score},
        error);
    if (!stage)
        return false;
    stage->svm = (parameters){ac_matrix_new(&model->arena, class_count, features),
                              ac_matrix_new(&model->arena, class_count, 1)};
    return ac_arena_check(&model->arena, error) && fill(&stage->svm, &model->file.tensors, error) &&
           ac_judge_classes(model, chain, squared_hinge, predictions, scores, error);
}

static const ac_metric *default_metric(const ac_config *config) {
    (void)config;
    return &ac_mean_class_error_metric;
}

const ac_model_kind ac_svm_kind = {
    .name = "svm",
    .noun = "an SVM",
    .sections = AC_SECTIONS(&ac_svm_section),
    .training_keys = AC_KEYS("seed", "input.normalize", "input.rules", "svm"),
    .adopted_keys = (const char *const[]){NULL},
    .input = AC_TAKES_ROWS,
    .needs_labels = true,
    .uses_sparse_rows = true,
    .encodes_tables = true,
    .train = train,
    .details_size = sizeof(training_details),
    .report_details = report_details,
    .evaluate = evaluate,
    .default_metric = default_metric,
};
