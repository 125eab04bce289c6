/* Operators that treat each unit by itself, or only choose among them. */
#ifndef AC_NN_POINTWISE_H
#define AC_NN_POINTWISE_H

#include "nn/tape.h"

typedef enum { AC_RELU, AC_TANH, AC_SIGMOID } ac_activation;

ac_value *ac_activate(ac_tape *tape, ac_activation kind, ac_value *input);

/* In training, zeroes each value with probability `rate` and scales the others up to match. */
ac_value *ac_dropout(ac_tape *tape, double rate, ac_value *input);

/* Keeps the k largest in size in each row, the first among equals, and zeroes the rest. 0 keeps
 * all. */
ac_value *ac_keep_largest(ac_tape *tape, size_t k, ac_value *input);

#endif
