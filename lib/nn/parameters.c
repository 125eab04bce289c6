#include "nn/parameters.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ac_value *ac_parameters_add(ac_parameters *parameters, ac_parameter parameter, const char *format,
                            ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parameter.name, sizeof parameter.name, format, arguments);
    va_end(arguments);
    parameter.value.data = (ac_matrix){NULL, parameter.shape[0], 1};
    for (size_t axis = 1; axis < parameter.rank; axis++)
        parameter.value.data.cols *= parameter.shape[axis];
    parameter.offset = parameters->size;
    parameter.value.is_constant = parameter.role == AC_UNTRAINED;

    ac_error ignored;
    ac_parameter *added = ac_arena_copy(&parameters->arena, &parameter, sizeof parameter);
    if (!added ||
        !AC_GROW(parameters->items, parameters->capacity, parameters->count + 1, &ignored)) {
        parameters->arena.failed = true;
        return NULL;
    }
    parameters->size +=
        ac_round_up(ac_matrix_size(parameter.value.data), 16); /* each on a cache line */
    parameters->items[parameters->count++] = added;
    return &added->value;
}

bool ac_parameters_allocate(ac_parameters *parameters, bool with_gradients, ac_error *error) {
    parameters->values = AC_NEW(&parameters->arena, float, parameters->size);
    parameters->gradients =
        with_gradients ? AC_NEW(&parameters->arena, float, parameters->size) : NULL;
    if (!ac_arena_check(&parameters->arena, error))
        return ac_fail_in(error, "a network of %zu weights", parameters->size);
    for (size_t i = 0; i < parameters->count; i++) {
        ac_parameter *parameter = parameters->items[i];
        parameter->value.data.data = parameters->values + parameter->offset;
        parameter->value.gradient =
            with_gradients ? parameters->gradients + parameter->offset : NULL;
    }
    return true;
}

void ac_parameters_randomize(ac_parameters *parameters, uint64_t seed) {
    for (size_t i = 0; i < parameters->count; i++) {
        const ac_parameter *parameter = parameters->items[i];
        ac_random random = ac_random_for(seed, parameter->name, 0);
        for (size_t k = 0; k < ac_matrix_size(parameter->value.data); k++)
            parameter->value.data.data[k] =
                (float)(parameter->start_mean +
                        parameter->start_range * (2 * ac_random_uniform(&random) - 1));
    }
}

void ac_parameters_begin_gradients(ac_parameters *parameters) {
    for (size_t i = 0; i < parameters->count; i++)
        parameters->items[i]->value.has_gradient = false;
}

void ac_parameters_end_gradients(ac_parameters *parameters) {
    for (size_t i = 0; i < parameters->count; i++) {
        ac_value *value = &parameters->items[i]->value;
        if (!value->has_gradient && !value->is_constant)
            memset(value->gradient, 0, ac_matrix_bytes(value->data));
    }
}

bool ac_parameters_save(const ac_parameters *parameters, ac_tensors *tensors, ac_error *error) {
    for (size_t i = 0; i < parameters->count; i++) {
        const ac_parameter *parameter = parameters->items[i];
        float *copy = ac_arena_copy(&tensors->arena, parameter->value.data.data,
                                    ac_matrix_bytes(parameter->value.data));
        if (!ac_tensors_add(tensors, parameter->name, "F32", parameter->rank, parameter->shape,
                            copy, error))
            return false;
    }
    return true;
}

bool ac_parameters_load(ac_parameters *parameters, const ac_tensors *tensors, ac_error *error) {
    for (size_t i = 0; i < parameters->count; i++)
        if (!ac_tensors_fill(tensors, parameters->items[i]->name, parameters->items[i]->value.data,
                             error))
            return false;
    return true;
}

void ac_parameters_free(ac_parameters *parameters) {
    free(parameters->items);
    ac_arena_free(&parameters->arena);
    *parameters = (ac_parameters){0};
}
