/* Operators that end a pass. Each adds its mean over the rows to the tape's loss or penalty. The
 * labels and targets must last until the backward pass. */
#ifndef AC_NN_LOSSES_H
#define AC_NN_LOSSES_H

#include "nn/tape.h"

/* A label that is no class of the model: it has no loss, and is never right. */
#define AC_UNKNOWN_CLASS UINT32_MAX

/* Softmax and the negative log of the true class's probability. Counts `correct` too. */
void ac_cross_entropy(ac_tape *tape, ac_value *scores, const uint32_t *labels);

/* 0.5 |output - target|^2 */
void ac_squared_loss(ac_tape *tape, ac_value *outputs, const float *targets);

/* weight * sum |activation|, in training only. */
void ac_l1_penalty(ac_tape *tape, double weight, ac_value *activations);

/* DeCov: weight times half the squared off-diagonal covariance of the columns, in training only. */
void ac_decorrelation_penalty(ac_tape *tape, double weight, ac_value *activations);

/* log(sum(exp(scores))) */
double ac_log_sum_exp(const float *scores, size_t count);

#endif
