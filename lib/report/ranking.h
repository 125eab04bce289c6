/* The few samples with the highest scores in a stream. */
#ifndef AC_REPORT_RANKING_H
#define AC_REPORT_RANKING_H

#include "base/buffer.h"
#include "report/sample_fit.h"

typedef struct {
    double score;
    size_t index; /* in the input, from 0 */
    ac_buffer name;
    float *values; /* the ranking's `width` values; NULL if that is 0 */
    ac_sample_fit fit;
    double amount, share; /* in an atom's ranking: its amount in the code, and share of the code */
} ac_ranked_sample;

typedef struct {
    ac_ranked_sample *samples; /* by falling score; among equals, the first in the input leads */
    size_t count, capacity;
} ac_ranking;

/* An empty ranking whose samples have room for `width` values each. The arena owns all but the
 * names. */
ac_ranking ac_ranking_new(ac_arena *arena, size_t capacity, size_t width);

/* NULL if the score is too low. Otherwise it makes room, and returns an entry for the caller to
 * fill, which has the score and an empty name. */
ac_ranked_sample *ac_ranking_admit(ac_ranking *ranking, double score);

void ac_ranking_free_names(ac_ranking *ranking);

#endif
