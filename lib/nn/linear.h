/* The fully connected layer. */
#ifndef AC_NN_LINEAR_H
#define AC_NN_LINEAR_H

#include "nn/parameters.h"

typedef struct {
    ac_value *weight, *bias; /* outputs x inputs, and outputs */
} ac_linear_layer;

/* Declares NAME.weight, uniform within `gain` times Glorot's range, and a zero NAME.bias. */
ac_linear_layer ac_linear_new(ac_parameters *parameters, const char *name, size_t inputs,
                              size_t outputs, ac_parameter_role role, double gain);

/* x W' + b */
ac_value *ac_linear(ac_tape *tape, ac_linear_layer layer, ac_value *input);

#endif
