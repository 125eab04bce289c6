#include "nn/linear.h"

#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

ac_linear_layer ac_linear_new(ac_parameters *parameters, const char *name, size_t inputs,
                              size_t outputs, ac_parameter_role role, double gain) {
    ac_parameter weight = {.rank = 2,
                           .shape = {outputs, inputs},
                           .role = role,
                           .start_range = gain * sqrt(6 / (double)(inputs + outputs))};
    ac_linear_layer layer;
    layer.weight = ac_parameters_add(parameters, weight, "%s.weight", name);
    layer.bias = ac_parameters_add(parameters, (ac_parameter){.rank = 1, .shape = {outputs}},
                                   "%s.bias", name);
    return layer;
}

typedef struct {
    ac_node base;
    ac_linear_layer layer;
    ac_value *input;
} linear_node;

static void backward(ac_tape *tape, ac_node *base) {
    linear_node *node = (linear_node *)base;
    ac_matrix slopes = ac_gradient_matrix(&base->output);
    float *bias = ac_gradient_to_add(tape, node->layer.bias);
    for (size_t row = 0; bias && row < slopes.rows; row++)
        ac_add_scaled(bias, 1, ac_row(slopes, row), slopes.cols);
    ac_add_product_gradient(tape, node->layer.weight, ac_transposed(slopes),
                            ac_plain(node->input->data), slopes.rows);
    ac_add_product_gradient(tape, node->input, ac_plain(slopes), ac_plain(node->layer.weight->data),
                            slopes.cols);
}

ac_value *ac_linear(ac_tape *tape, ac_linear_layer layer, ac_value *input) {
    linear_node *node = input ? ac_tape_record(tape, sizeof *node, backward, input->data.rows,
                                               layer.weight->data.rows)
                              : NULL;
    if (!node)
        return NULL;
    node->layer = layer;
    node->input = input;
    ac_matrix out = node->base.output.data;
    for (size_t row = 0; row < out.rows; row++)
        memcpy(ac_row(out, row), layer.bias->data.data, out.cols * sizeof(float));
    ac_gemm product =
        ac_gemm_of(out, ac_plain(input->data), ac_transposed(layer.weight->data), input->data.cols);
    product.beta = 1;
    ac_multiply_parallel(product);
    return &node->base.output;
}
