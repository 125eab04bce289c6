#include "nn/losses.h"

#include "linalg/fast_math.h"
#include "linalg/vector.h"

typedef struct {
    ac_node base;
    ac_value *input;
    const uint32_t *labels;
    const float *targets;
    float weight; /* includes the mean over rows */
} loss_node;

static loss_node *record(ac_tape *tape, void (*backward)(ac_tape *, ac_node *), double weight,
                         ac_value *input) {
    loss_node *node = input ? ac_tape_record(tape, sizeof *node, backward, 0, 0) : NULL;
    if (node) {
        node->input = input;
        node->weight = (float)(weight / (double)input->data.rows);
    }
    return node;
}

double ac_log_sum_exp(const float *scores, size_t count) {
    float largest = scores[ac_argmax(scores, count)];
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += ac_exp(scores[i] - largest);
    return largest + log(sum);
}

static void cross_entropy_backward(ac_tape *tape, ac_node *base) {
    loss_node *node = (loss_node *)base;
    ac_matrix scores = node->input->data;
    if (!ac_gradient_to_add(tape, node->input))
        return;
    for (size_t row = 0; row < scores.rows; row++) {
        if (node->labels[row] == AC_UNKNOWN_CLASS)
            continue;
        const float *in = ac_row(scores, row);
        float *gradient = ac_row(ac_gradient_matrix(node->input), row),
              normalizer = (float)ac_log_sum_exp(in, scores.cols), weight = node->weight;
        /* Vanishing probabilities would breed denormals in every layer below. */
        for (size_t i = 0; i < scores.cols; i++)
            gradient[i] += in[i] - normalizer < -30 ? 0 : weight * ac_exp(in[i] - normalizer);
        gradient[node->labels[row]] -= weight;
    }
}

void ac_cross_entropy(ac_tape *tape, ac_value *scores, const uint32_t *labels) {
    loss_node *node = record(tape, cross_entropy_backward, 1, scores);
    if (!node)
        return;
    node->labels = labels;
    for (size_t row = 0; row < scores->data.rows; row++) {
        if (labels[row] == AC_UNKNOWN_CLASS)
            continue;
        const float *in = ac_row(scores->data, row);
        tape->loss +=
            (ac_log_sum_exp(in, scores->data.cols) - in[labels[row]]) / (double)scores->data.rows;
        tape->correct += ac_argmax(in, scores->data.cols) == labels[row];
    }
}

static void squared_backward(ac_tape *tape, ac_node *base) {
    loss_node *node = (loss_node *)base;
    float *gradient = ac_gradient_to_add(tape, node->input);
    for (size_t i = 0; gradient && i < ac_matrix_size(node->input->data); i++)
        gradient[i] += node->weight * (node->input->data.data[i] - node->targets[i]);
}

void ac_squared_loss(ac_tape *tape, ac_value *outputs, const float *targets) {
    loss_node *node = record(tape, squared_backward, 1, outputs);
    if (!node)
        return;
    node->targets = targets;
    double sum = 0;
    for (size_t i = 0; i < ac_matrix_size(outputs->data); i++) {
        double difference = (double)outputs->data.data[i] - targets[i];
        sum += difference * difference;
    }
    tape->loss += sum / 2 / (double)outputs->data.rows;
}

static void l1_backward(ac_tape *tape, ac_node *base) {
    loss_node *node = (loss_node *)base;
    const float *in = node->input->data.data;
    float *gradient = ac_gradient_to_add(tape, node->input), weight = node->weight;
    for (size_t i = 0; gradient && i < ac_matrix_size(node->input->data); i++)
        gradient[i] += in[i] == 0 ? 0 : copysignf(weight, in[i]);
}

void ac_l1_penalty(ac_tape *tape, double weight, ac_value *activations) {
    if (!tape->training || weight == 0 || !record(tape, l1_backward, weight, activations))
        return;
    double sum = 0;
    size_t size = ac_matrix_size(activations->data);
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++)
        sum += fabsf(activations->data.data[i]);
    tape->penalty += weight * sum / (double)activations->data.rows;
}
