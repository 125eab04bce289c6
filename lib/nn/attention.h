/* BiDAF's attention flow (Seo et al. 2017). */
#ifndef AC_NN_ATTENTION_H
#define AC_NN_ATTENTION_H

#include "nn/lstm.h"

/* `sequences` holds n passages and then their n questions, and `weight` is 1 x 3 cols. With
 * S_tj = weight . [h_t, u_j, h_t * u_j], each passage row h_t becomes [h, a, h * a, h * b], where
 * a = sum_j softmax_j(S_tj) u_j and b = sum_t softmax_t(max_j S_tj) h_t. */
ac_value *ac_attention_flow(ac_tape *tape, ac_value *weight, ac_sequences sequences,
                            ac_value *states);

#endif
