#include "train/stepper.h"

#include "base/progress.h"
#include "base/threads.h"
#include "linalg/vector.h"

#include <stdio.h>
#include <string.h>

enum { SPAN = 1 << 15 };

/* How many matrices of hidden units a parameter holds. */
static size_t count_parts(const ac_parameter *parameter) {
    if (parameter->role == AC_GATE_ROWS)
        return AC_LSTM_GATES;
    return parameter->role == AC_UNIT_ROWS ? 1 : 0;
}

static const char *part_name(const ac_parameter *parameter, size_t part, ac_arena *arena) {
    return parameter->role == AC_GATE_ROWS ? ac_gate_name(arena, parameter->name, part)
                                           : parameter->name;
}

bool ac_constrained_names(const ac_parameters *parameters, ac_strings *names, ac_error *error) {
    AC_SCRATCH arena = {0};
    for (size_t i = 0; i < parameters->count; i++)
        for (size_t part = 0; part < count_parts(parameters->items[i]); part++)
            if (!ac_strings_add(names, part_name(parameters->items[i], part, &arena), error))
                return false;
    return ac_arena_check(&arena, error);
}

static ac_update_span span_of(const ac_stepper *stepper, const ac_parameter *parameter) {
    ac_update_span all = {stepper->parameters->values, stepper->parameters->gradients,
                          stepper->state.data, ac_row(stepper->state, stepper->state.rows - 1), 0};
    return ac_subspan(all, parameter->offset, ac_matrix_size(parameter->value.data));
}

bool ac_stepper_init(ac_stepper *stepper, ac_parameters *parameters,
                     const ac_train_settings *settings, const ac_diversity_settings *diversity,
                     ac_error *error) {
    *stepper = (ac_stepper){parameters, .settings = settings};
    stepper->state =
        ac_matrix_new(&stepper->arena, ac_optimizer_slots(settings->optimizer), parameters->size);
    stepper->matrices = AC_NEW(&stepper->arena, ac_unit_rows, AC_LSTM_GATES * parameters->count);
    if (!ac_arena_check(&stepper->arena, error))
        return false;
    for (size_t i = 0; i < parameters->count; i++) {
        const ac_parameter *parameter = parameters->items[i];
        for (size_t part = 0, parts = count_parts(parameter); part < parts; part++) {
            size_t rows = parameter->value.data.rows / parts;
            size_t size = rows * parameter->value.data.cols;
            ac_unit_rows *matrix = &stepper->matrices[stepper->matrix_count++];
            *matrix =
                (ac_unit_rows){.rows = ac_row_range(parameter->value.data, part * rows, rows),
                               .span = ac_subspan(span_of(stepper, parameter), part * size, size),
                               .gradients = parameter->value.gradient + part * size};
            matrix->name = part_name(parameter, part, &stepper->arena);
            matrix->tau = ac_tau_for(diversity, matrix->name);
            if (!ac_arena_check(&stepper->arena, error) ||
                !ac_unit_rows_init(matrix, diversity, error))
                return false;
        }
    }
    return true;
}

bool ac_stepper_separate(ac_stepper *stepper, ac_error *error) {
    double started = ac_now();
    for (size_t i = 0; i < stepper->matrix_count; i++)
        if (!ac_unit_rows_separate(&stepper->matrices[i], error))
            return false;
    stepper->solver_seconds += ac_now() - started;
    return true;
}

void ac_stepper_restart(ac_stepper *stepper) {
    memset(stepper->state.data, 0, ac_matrix_bytes(stepper->state));
    for (size_t i = 0; i < stepper->matrix_count; i++)
        ac_unit_rows_restart(&stepper->matrices[i]);
}

static bool update_free_weights(const ac_update_rule *rule, ac_update_span span) {
    bool finite = true;
#pragma omp parallel for reduction(&& : finite) num_threads(span.size > SPAN ? ac_threads() : 1)
    for (size_t first = 0; first < span.size; first += SPAN) {
        ac_update_span part = ac_subspan(span, first, ac_min(SPAN, span.size - first));
        if (!isfinite(ac_update(rule, part).length))
            finite = false;
    }
    return finite;
}

static bool turn_if_due(ac_unit_rows *matrix, ac_error *error) {
    return matrix->waited < matrix->interval || ac_unit_rows_constrain(matrix, error);
}

/* Applies `act` to each matrix. With enough matrices each thread takes whole ones; otherwise
 * the threads share each matrix's products. */
static bool constrain(ac_stepper *stepper, bool (*act)(ac_unit_rows *, ac_error *),
                      ac_error *error) {
    size_t failed = SIZE_MAX;
    double started = ac_now();
    bool shared_out =
        stepper->parameters->size > SPAN && 2 * stepper->matrix_count > (size_t)ac_threads();
#pragma omp parallel for schedule(dynamic) num_threads(shared_out ? ac_threads() : 1)
    for (size_t i = 0; i < stepper->matrix_count; i++) {
        ac_unit_rows *matrix = &stepper->matrices[i];
        ac_error failure;
        if (act(matrix, &failure))
            continue;
#pragma omp critical
        if (i < failed) {
            failed = i;
            *error = failure;
        }
    }
    stepper->solver_seconds += ac_now() - started;
    return failed == SIZE_MAX;
}

bool ac_stepper_add_penalty(ac_stepper *stepper, double *sum, ac_error *error) {
    double started = ac_now();
    for (ac_unit_rows *matrix = stepper->matrices;
         matrix < stepper->matrices + stepper->matrix_count; matrix++) {
        if (matrix->penalty.units.rows == 0)
            continue;
        if (!ac_row_penalty_evaluate(&matrix->penalty, matrix->rows, error))
            return ac_fail_in(error, "%s", matrix->name);
        ac_row_penalty_add_gradient(&matrix->penalty, matrix->gradients);
        *sum += matrix->penalty.value;
    }
    stepper->solver_seconds += ac_now() - started;
    return true;
}

bool ac_stepper_step(ac_stepper *stepper, double rate, size_t step, bool *finite, ac_error *error) {
    const ac_parameters *parameters = stepper->parameters;
    double clip = stepper->settings->clip;
    double scale =
        clip > 0 ? fmin(1, clip / (ac_norm(parameters->gradients, parameters->size) + 1e-6)) : 1;
    ac_update_rule rule = ac_update_rule_for(stepper->settings, rate, step, scale);
    *finite = true;
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i]->role == AC_FREE_WEIGHTS)
            *finite &= update_free_weights(&rule, span_of(stepper, parameters->items[i]));
    for (size_t i = 0; i < stepper->matrix_count; i++)
        *finite &= ac_unit_rows_update(&stepper->matrices[i], &rule);
    return !*finite || constrain(stepper, turn_if_due, error);
}

bool ac_stepper_catch_up(ac_stepper *stepper, ac_error *error) {
    return constrain(stepper, ac_unit_rows_catch_up, error);
}

bool ac_stepper_save(ac_stepper *stepper, ac_tensors *tensors, ac_error *error) {
    bool ok = ac_parameters_save(stepper->parameters, tensors, error) &&
              ac_tensors_add_matrix(tensors, "optimizer", stepper->state, error);
    for (size_t i = 0; ok && i < stepper->matrix_count; i++)
        ok = ac_unit_rows_save(&stepper->matrices[i], tensors, error);
    return ok;
}

bool ac_stepper_restore(ac_stepper *stepper, const ac_tensors *tensors, ac_error *error) {
    bool ok = ac_parameters_load(stepper->parameters, tensors, error) &&
              ac_tensors_fill(tensors, "optimizer", stepper->state, error);
    for (size_t i = 0; ok && i < stepper->matrix_count; i++)
        ok = ac_unit_rows_restore(&stepper->matrices[i], tensors, error);
    return ok;
}

void ac_stepper_free(ac_stepper *stepper) {
    for (size_t i = 0; i < stepper->matrix_count; i++)
        ac_unit_rows_free(&stepper->matrices[i]);
    ac_arena_free(&stepper->arena);
}
