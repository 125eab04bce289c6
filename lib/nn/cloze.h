/* The loss of a reader that picks its answer from the passage. */
#ifndef AC_NN_CLOZE_H
#define AC_NN_CLOZE_H

#include "nn/lstm.h"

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
