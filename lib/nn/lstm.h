/* A bidirectional LSTM over whole sequences. They lie one after another without padding, so there
 * is nothing to mask, and no sequence can affect another. */
#ifndef AC_NN_LSTM_H
#define AC_NN_LSTM_H

#include "nn/parameters.h"

/* Sequence i has the rows from starts[i] up to starts[i + 1], at least one. */
typedef struct {
    size_t count;
    const size_t *starts;
} ac_sequences;

typedef struct {
    size_t units;
    struct ac_lstm_direction {
        ac_value *input_weight, *state_weight, *input_bias, *state_bias; /* gates i, f, g, o */
    } directions[2];
} ac_lstm_layer;

/* Declares the parameters under PyTorch's names: NAME.weight_ih_l0 and so on. */
ac_lstm_layer ac_lstm_new(ac_parameters *parameters, const char *name, size_t inputs, size_t units);

/* Each row gets the forward and then the backward state. The starts must last until the backward
 * pass. */
ac_value *ac_bilstm(ac_tape *tape, const ac_lstm_layer *layer, ac_sequences sequences,
                    ac_value *input);

#endif
