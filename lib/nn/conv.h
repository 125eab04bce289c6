/* Convolution without a bias. A batch of images is a matrix with a row for each pixel. */
#ifndef AC_NN_CONV_H
#define AC_NN_CONV_H

#include "nn/conv_scheme.h"
#include "nn/parameters.h"

typedef struct {
    ac_conv_shape shape;
    const ac_conv_scheme *scheme;
    ac_value *weight; /* outputs x inputs x kernel x kernel */
} ac_conv_layer;

/* Declares NAME.weight as hidden units, uniform in He's range, and picks the faster scheme. The
 * shape's output size is worked out here. */
ac_conv_layer ac_conv_new(ac_parameters *parameters, const char *name, ac_conv_shape shape);

/* The convolution plus `residual`, which may be NULL. */
ac_value *ac_conv(ac_tape *tape, const ac_conv_layer *layer, ac_value *input, ac_value *residual);

#endif
