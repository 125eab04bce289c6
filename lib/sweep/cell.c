#include "sweep/cell.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "features/pool_stage.h"
#include "model/bounds.h"
#include "model/model.h"
#include "model/training.h"
#include "sweep/cell_model.h"
#include "sweep/cell_result.h"
#include "sweep/restoration.h"
#include "sweep/shared_data.h"

#include <math.h>

typedef struct {
    const ac_plan *plan;
    ac_cell cell;
    ac_config config;
    ac_model model;
    ac_training_result training;
    ac_model classifier;   /* of the model's codes; it has no kind if none is needed */
    ac_collection encoded; /* the training data as the classifier sees it */
    ac_bounds bounds;
    ac_arena arena;
} cell_run;

static void free_run(cell_run *run) {
    ac_training_result_free(&run->training);
    ac_model_free(&run->model);
    ac_model_free(&run->classifier);
    ac_collection_free(&run->encoded);
    ac_config_free(&run->config);
    ac_arena_free(&run->arena);
}

static ac_reader *open_data(cell_run *run, bool held_out, ac_error *error) {
    return ac_shared_open(run->plan, run->cell, &run->config, held_out, &run->arena, error);
}

static bool add_codes(cell_run *run, ac_chain *chain, ac_error *error) {
    if (!ac_model_add_encoder(&run->model, chain, error))
        return false;
    bool has_positions = ac_chain_header(chain)->scales > 0;
    return !has_positions || ac_add_pool(chain, &run->config, error);
}

static bool train_classifier(cell_run *run, ac_error *error) {
    AC_READER *reader = open_data(run, false, error);
    AC_CHAIN chain = {.reader = reader};
    if (!reader || !add_codes(run, &chain, error) ||
        !ac_chain_run(&chain, ac_collection_sink(&run->encoded, ac_chain_header(&chain)), error))
        return false;
    AC_TRAINING_RESULT unused = {0};
    AC_READER *codes = ac_collection_open(&run->encoded, error);
    ac_training training = {run->model.kind->classifier, &run->config, .data = codes};
    return codes && ac_train(&training, &run->classifier, &unused, error) &&
           ac_model_prepare(&run->classifier, &run->config, error);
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

static void summarize_angles(const cell_run *run, ac_cell_result *result) {
    result->matrices = run->training.matrices;
    result->matrix_count = run->training.matrix_count;
    bool reached_tau = false;
    for (size_t i = 0; i < result->matrix_count; i++) {
        const ac_trained_matrix *matrix = &result->matrices[i];
        if (matrix->measured.angles.coherence > result->coherence)
            result->coherence = matrix->measured.angles.coherence;
        result->tight_pairs += matrix->measured.angles.tight_pairs;
        reached_tau |= matrix->reached_tau;
    }
    bool is_baseline = run->cell.tau_index == 0;
    result->status = reached_tau || is_baseline ? AC_CELL_OK : AC_CELL_UNBOUND;
}

static bool train_and_score(cell_run *run, ac_cell_result *result, ac_error *error) {
    const ac_sweep_settings *settings = &run->plan->settings;
    const ac_model_kind *kind = settings->kind;
    if (!ac_get_cell_model(run->plan, run->cell, &run->config, &run->model, &run->training, error))
        return false;
    if (kind->classifier && settings->metric->needs_labels && !train_classifier(run, error))
        return false;
    if (!score(run, false, result, error) || !score(run, true, result, error))
        return false;
    if (!settings->bounds)
        return true;
    result->bounds = &run->bounds;
    return ac_find_bounds(kind, &run->model.file, &run->config, &run->bounds, error);
}

static bool find_result(cell_run *run, ac_cell_result *result, ac_error *error) {
    const ac_plan *plan = run->plan;
    if (!ac_plan_config(plan, run->cell, &run->config, error))
        return false;
    bool ok = plan->restores ? ac_restore_fold(plan, run->cell, &run->config, &result->validation,
                                               &run->training, error)
                             : train_and_score(run, result, error);
    if (ok)
        summarize_angles(run, result);
    return ok;
}

bool ac_run_cell(const ac_plan *plan, ac_cell cell, ac_error *error) {
    if (ac_status_is_final(ac_load_cell_status(plan, cell)))
        return true;
    AC_SCOPED(free_run) cell_run run = {plan, .cell = cell};
    ac_cell_result result = ac_empty_cell_result(AC_CELL_OK, NULL);
    double started = ac_now();
    if (!find_result(&run, &result, error)) {
        if (ac_interrupt_signal())
            return ac_fail(error, AC_BAD_DATA,
                           "stopped by a signal; a rerun continues from its checkpoint");
        if (error->status != AC_TAU_UNMET) {
            ac_error ignored;
            ac_save_cell_failure(plan, cell, error->message, &ignored);
            return false;
        }
        result = ac_empty_cell_result(AC_CELL_INFEASIBLE, error->message);
    }
    result.seconds = round(100 * (ac_now() - started)) / 100;
    if (!ac_save_cell_result(plan, cell, &result, error))
        return false;
    ac_remove_checkpoint(plan, cell);
    return true;
}
