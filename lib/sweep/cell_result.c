#include "sweep/cell_result.h"

#include "model/training.h"
#include "sweep/numbering.h"

#include <math.h>

const char *const ac_cell_status_names[] = {"unbound", "ok",     "infeasible",
                                            "missing", "failed", NULL};

static const char *result_path(const ac_plan *plan, ac_cell cell, ac_arena *arena) {
    return ac_plan_path(plan, arena, "cells/%zu.json", ac_number_of_cell(plan, cell));
}

ac_cell_result ac_empty_cell_result(ac_cell_status status, const char *message) {
    ac_cell_result result = {status, message, .train = NAN, .validation = NAN};
    for (size_t score = 0; score < AC_SCORE_COUNT; score++)
        result.regression[score] = NAN;
    return result;
}

const ac_metric *ac_regression_metric(size_t index) {
    size_t seen = 0;
    for (size_t i = 0; ac_metric_at(i); i++) {
        if (!ac_metric_at(i)->needs_targets)
            continue;
        if (seen == index)
            return ac_metric_at(i);
        seen++;
    }
    return NULL;
}

bool ac_save_cell_result(const ac_plan *plan, ac_cell cell, const ac_cell_result *result,
                         ac_error *error) {
    json_auto_t *object = json_object();
    bool has_scores = ac_status_has_scores(result->status);
    if (has_scores) {
        ac_json_set_number(object, "train", result->train);
        ac_json_set_number(object, "validation", result->validation);
    }
    const ac_metric *metric;
    for (size_t i = 0; (metric = ac_regression_metric(i)); i++)
        if (!isnan(result->regression[metric->score]))
            ac_json_set_number(object, metric->name, result->regression[metric->score]);
    if (plan->file.attempt)
        ac_json_set_count(object, "attempt", plan->file.attempt);
    ac_json_set_text(object, "status", ac_cell_status_names[result->status]);
    if (has_scores) {
        ac_json_set_number(object, "coherence", result->coherence);
        ac_json_set_count(object, "tight_pairs", result->tight_pairs);
        json_object_set_new(object, "matrices",
                            ac_trained_matrices_to_json(result->matrices, result->matrix_count));
    } else {
        ac_json_set_text(object, "message", result->message);
    }
    if (result->bounds)
        ac_report_bounds(result->bounds, object);
    if (result->status != AC_CELL_FAILED)
        ac_json_set_number(object, "seconds", result->seconds);
    AC_SCRATCH arena = {0};
    return ac_write_json(result_path(plan, cell, &arena), object, error);
}

bool ac_save_cell_failure(const ac_plan *plan, ac_cell cell, const char *message, ac_error *error) {
    ac_cell_result result = ac_empty_cell_result(AC_CELL_FAILED, message);
    return ac_save_cell_result(plan, cell, &result, error);
}

ac_trained_matrix *ac_trained_matrices_from_json(const json_t *list, ac_arena *arena,
                                                 size_t *count) {
    ac_trained_matrix *matrices = AC_NEW(arena, ac_trained_matrix, json_array_size(list));
    *count = matrices ? json_array_size(list) : 0;
    for (size_t i = 0; i < *count; i++) {
        const json_t *entry = json_array_get(list, i);
        matrices[i].reached_tau = json_is_true(json_object_get(entry, "tau_bound"));
        matrices[i].measured = (ac_matrix_angles){
            .name = ac_arena_printf(arena, "%s", ac_json_get_text(entry, "name")),
            .rows = ac_json_get_count(entry, "rows"),
            .cols = ac_json_get_count(entry, "cols"),
            .tau = ac_json_get_number(entry, "tau"),
            .angles = {.coherence = ac_json_get_number(entry, "coherence"),
                       .mean_cosine = ac_json_get_number(entry, "mean_abs_cosine"),
                       .pairs = ac_json_get_count(entry, "pairs"),
                       .tight_pairs = ac_json_get_count(entry, "tight_pairs")}};
    }
    return matrices;
}

ac_cell_result ac_load_cell_result(const ac_plan *plan, ac_cell cell, ac_arena *arena) {
    AC_SCRATCH scratch = {0};
    json_auto_t *object = json_load_file(result_path(plan, cell, &scratch), 0, NULL);
    /* A cell of a replaced plan may have finished after the replacement; ignore its result. */
    if (ac_json_get_count(object, "attempt") != plan->file.attempt)
        json_object_clear(object);
    int status = ac_find_word(ac_cell_status_names, ac_json_get_text(object, "status"));
    ac_cell_result result =
        ac_empty_cell_result(status < 0 ? AC_CELL_MISSING : (ac_cell_status)status, NULL);
    result.train = ac_json_get_number(object, "train");
    result.validation = ac_json_get_number(object, "validation");
    result.coherence = ac_json_get_number(object, "coherence");
    result.tight_pairs = ac_json_get_count(object, "tight_pairs");
    result.seconds = ac_json_get_number(object, "seconds");
    const ac_metric *metric;
    for (size_t i = 0; (metric = ac_regression_metric(i)); i++)
        result.regression[metric->score] = ac_json_get_number(object, metric->name);
    if (result.status == AC_CELL_MISSING)
        result.message = "it has not been run";
    else if (!ac_status_has_scores(result.status))
        result.message = ac_arena_printf(arena, "%s", ac_json_get_text(object, "message"));
    result.matrices = ac_trained_matrices_from_json(json_object_get(object, "matrices"), arena,
                                                    &result.matrix_count);
    const json_t *bound = json_array_get(json_object_get(object, "bounds"), 0);
    if (bound) {
        ac_bounds bounds = {.count = 1, .items = {ac_bound_from_json(bound)}};
        result.bounds = ac_arena_copy(arena, &bounds, sizeof bounds);
    }
    return result;
}

ac_cell_status ac_load_cell_status(const ac_plan *plan, ac_cell cell) {
    AC_SCRATCH arena = {0};
    return ac_load_cell_result(plan, cell, &arena).status;
}
