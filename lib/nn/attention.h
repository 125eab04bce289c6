/* BiDAF's attention flow (Seo et al. 2017), and the cloze loss on its output. */
#ifndef AC_NN_ATTENTION_H
#define AC_NN_ATTENTION_H

#include "nn/lstm.h"

/* `sequences` holds n passages and then their n questions, and `weight` is 1 x 3 cols. With
 * S_tj = weight . [h_t, u_j, h_t * u_j], each passage row h_t becomes [h, a, h * a, h * b], where
 * a = sum_j softmax_j(S_tj) u_j and b = sum_t softmax_t(max_j S_tj) h_t. */
ac_value *ac_attention_flow(ac_tape *tape, ac_value *weight, ac_sequences sequences,
                            ac_value *states);

/* A passage's words as candidate answers. */
typedef struct {
    ac_sequences passages;
    const uint32_t
        *candidates; /* by row: a number below `candidate_count` for its word, or AC_NO_CANDIDATE */
    size_t candidate_count;
    const uint32_t *answers; /* by passage; AC_NO_CANDIDATE if it is not known */
    uint32_t *chosen_rows;   /* gets, by passage, the first row of the likeliest candidate */
    float *probabilities;    /* gets its probability */
} ac_cloze;

#define AC_NO_CANDIDATE UINT32_MAX

/* A softmax over each passage's candidate rows, summed over the mentions of each candidate. Adds
 * the mean negative log of the answer's sum to the tape's loss, and counts `correct`. */
void ac_cloze_loss(ac_tape *tape, ac_value *scores, ac_cloze cloze);

#endif
