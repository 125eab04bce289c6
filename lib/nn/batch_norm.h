/* Batch normalisation of each column, as PyTorch defines it. */
#ifndef AC_NN_BATCH_NORM_H
#define AC_NN_BATCH_NORM_H

#include "nn/parameters.h"

typedef struct {
    ac_value *weight, *bias, *running_mean, *running_var;
} ac_norm_layer;

ac_norm_layer ac_norm_new(ac_parameters *parameters, const char *name, size_t channels);

/* dropout(relu(norm(input))), in one operator because each of the three would keep a copy of a
 * network's largest values. In training it uses the batch's statistics, and updates the layer's. */
ac_value *ac_norm_relu(ac_tape *tape, ac_norm_layer layer, double dropout, ac_value *input);

#endif
