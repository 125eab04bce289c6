/* Some questions of a corpus, laid out for a reader. */
#ifndef AC_DATASET_QUESTION_BATCH_H
#define AC_DATASET_QUESTION_BATCH_H

#include "base/random.h"
#include "dataset/corpus.h"

enum { AC_WORD_BYTES = 16 };

/* Zero-initialize to get an empty one. Words are numbered anew, from 0, within the batch. */
typedef struct {
    size_t count, word_count;
    size_t *starts;       /* the first row of each passage, then of each question, then the total */
    uint32_t *tokens;     /* by row: its word */
    uint32_t *candidates; /* by passage row: its word if that may be the answer, else AC_NO_WORD */
    uint32_t *answers;    /* by question; may be AC_NO_WORD */
    uint32_t *words;      /* by word: its number in the vocabulary */
    uint32_t *vector_rows; /* by word */
    uint32_t *letters;     /* by word: AC_WORD_BYTES bytes, padded with zeros */
    uint32_t *chosen_rows; /* by question, for the reader to fill */
    float *probabilities;
    ac_arena arena;
} ac_question_batch;

/* Replaces the batch. The candidates are a passage's entities, or all its words if it has none.
 * With `shuffle`, each question's entities are swapped for others at random. */
bool ac_question_batch_fill(ac_question_batch *batch, const ac_corpus *corpus,
                            const size_t *indices, size_t count, ac_random *shuffle,
                            ac_error *error);

void ac_question_batch_free(ac_question_batch *batch);

#endif
