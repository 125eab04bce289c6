#include "sweep/training_cell.h"

#include "features/pool_stage.h"
#include "model/bounds.h"
#include "model/model.h"
#include "model/training.h"
#include "sweep/cell_model.h"
#include "sweep/shared_data.h"

typedef struct {
    const ac_plan *plan;
    ac_cell cell;
    ac_config *config;
    ac_model model;
    ac_training_result training;
    ac_model classifier;   /* trained on the model's codes; empty if none is needed */
    ac_collection encoded; /* the training data as the classifier sees it */
    ac_arena arena;
} cell_run;

static void free_run(cell_run *run) {
    ac_training_result_free(&run->training);
    ac_model_free(&run->model);
    ac_model_free(&run->classifier);
    ac_collection_free(&run->encoded);
    ac_arena_free(&run->arena);
}

static ac_reader *open_data(cell_run *run, bool held_out, ac_error *error) {
    return ac_shared_open(run->plan, run->cell, run->config, held_out, &run->arena, error);
}

static bool add_codes(cell_run *run, ac_chain *chain, ac_error *error) {
    if (!ac_model_add_encoder(&run->model, chain, error))
        return false;
    bool has_positions = ac_chain_header(chain)->scales > 0;
    return !has_positions || ac_add_pool(chain, run->config, error);
}

static bool train_classifier(cell_run *run, ac_error *error) {
    AC_READER *reader = open_data(run, false, error);
    AC_CHAIN chain = {.reader = reader};
    if (!reader || !add_codes(run, &chain, error) ||
        !ac_chain_run(&chain, ac_collection_sink(&run->encoded, ac_chain_header(&chain)), error))
        return false;
    AC_TRAINING_RESULT unused = {0};
    AC_READER *codes = ac_collection_open(&run->encoded, error);
    ac_training training = {run->model.kind->classifier, run->config, .data = codes};
    return codes && ac_train(&training, &run->classifier, &unused, error) &&
           ac_model_prepare(&run->classifier, run->config, error);
}

static void keep_regression_scores(const ac_scores *scores, ac_cell_result *result) {
    const ac_metric *metric;
    double value;
    for (size_t i = 0; (metric = ac_regression_metric(i)); i++)
        if (ac_metric_value(metric, scores, &value))
            result->regression[metric->score] = value;
}

static bool score(cell_run *run, bool held_out, ac_cell_result *result, ac_error *error) {
    bool classifies_codes = run->classifier.kind != NULL;
    bool is_encoded = classifies_codes && !held_out;
    AC_READER *reader =
        is_encoded ? ac_collection_open(&run->encoded, error) : open_data(run, held_out, error);
    AC_CHAIN chain = {.reader = reader};
    if (!reader)
        return false;
    if (classifies_codes && !is_encoded && !add_codes(run, &chain, error))
        return false;
    AC_SCORES scores = {0};
    if (!ac_model_evaluate(classifies_codes ? &run->classifier : &run->model, &chain, NULL, &scores,
                           error))
        return false;
    const ac_metric *metric = run->plan->settings.metric;
    if (held_out)
        keep_regression_scores(&scores, result);
    return ac_metric_value(metric, &scores, held_out ? &result->validation : &result->train) ||
           ac_fail(error, AC_BAD_USAGE,
                   "%s cannot be measured for this model and data; choose another sweep.metric",
                   metric->name);
}

/* Copies the matrices' angles and names, which must outlive the model. */
static bool keep_matrices(const ac_training_result *training, ac_cell_result *result,
                          ac_arena *arena, ac_error *error) {
    ac_trained_matrix *matrices = AC_NEW(arena, ac_trained_matrix, training->matrix_count);
    for (size_t i = 0; matrices && i < training->matrix_count; i++) {
        matrices[i] = training->matrices[i];
        matrices[i].measured.name = ac_arena_printf(arena, "%s", matrices[i].measured.name);
    }
    result->matrices = matrices;
    result->matrix_count = training->matrix_count;
    return ac_arena_check(arena, error);
}

bool ac_train_and_score(const ac_plan *plan, ac_cell cell, ac_config *config,
                        ac_cell_result *result, ac_arena *arena, ac_error *error) {
    const ac_model_kind *kind = plan->settings.kind;
    AC_SCOPED(free_run) cell_run run = {plan, cell, .config = config};
    if (!ac_get_cell_model(plan, cell, config, &run.model, &run.training, error))
        return false;
    if (kind->classifier && plan->settings.metric->needs_labels && !train_classifier(&run, error))
        return false;
    if (!score(&run, false, result, error) || !score(&run, true, result, error) ||
        !keep_matrices(&run.training, result, arena, error))
        return false;
    if (!plan->settings.bounds)
        return true;
    ac_bounds *bounds = AC_NEW(arena, ac_bounds, 1);
    result->bounds = bounds;
    return ac_arena_check(arena, error) &&
           ac_find_bounds(kind, &run.model.file, config, bounds, error);
}
