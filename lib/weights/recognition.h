/* What the names and shapes of other programs' tensors tell about their layers. */
#ifndef AC_WEIGHTS_RECOGNITION_H
#define AC_WEIGHTS_RECOGNITION_H

#include "weights/unit_layout.h"
#include "weights/weights.h"

/* Whether the model stores its attention as GPT-2's Conv1D does, as inputs x outputs. */
bool ac_is_like_gpt2(const ac_weights *weights);

/* The layout of a matrix among these weights; plain rows unless another is recognized. */
ac_unit_layout ac_recognize_unit_layout(const ac_weights *weights, const ac_tensor *tensor,
                                        bool is_like_gpt2);

/* Whether it is a convolution with one filter for each channel, whose filters share no input. */
bool ac_is_depthwise(const ac_weights *weights, const ac_tensor *tensor);

/* Whether a matrix holds no layer's units. It is an embedding, or a language model's output layer
 * over one; a mask; a table of biases; or one scale for each unit. */
bool ac_is_lookup_table(const ac_tensor *tensor);

/* Whether it is a layer's matrix in a type that we cannot turn: FP8, or quantized to integers. */
bool ac_is_quantized_matrix(const ac_tensor *tensor);

#endif
