/* Viterbi decoding of frame scores in a loop of phones, with a bigram and a minimum duration. */
#ifndef AC_METRICS_PHONE_DECODER_H
#define AC_METRICS_PHONE_DECODER_H

#include "config/field.h"
#include "linalg/matrix.h"

typedef struct {
    size_t min_frames;
    double bigram_weight, insertion_penalty, prior_weight;
    const char *map;
} ac_decode_settings;

extern const ac_section ac_decode_section;

/* Adds an utterance to the counts of which phone follows which. They are (phones + 1) squared; the
 * last row counts first phones, and the last column final ones. */
void ac_count_bigrams(ac_matrix counts, const uint32_t *frame_labels, size_t frames);

typedef struct {
    size_t phones, min_frames;
    float *log_priors; /* already weighted */
    ac_matrix moves;   /* the score of each step of the bigram, laid out as its counts */
} ac_phone_decoder;

/* `frame_counts` has the training frames of each phone. The arena owns the tables. */
bool ac_phone_decoder_init(ac_phone_decoder *decoder, const ac_decode_settings *settings,
                           const float *frame_counts, ac_matrix bigram_counts, ac_arena *arena,
                           ac_error *error);

/* Writes the phone of each frame on the best path, on which no phone follows itself. Scores are
 * log posteriors, up to a constant for each frame. */
bool ac_decode_phones(const ac_phone_decoder *decoder, ac_matrix scores, uint32_t *path,
                      ac_error *error);

#endif
