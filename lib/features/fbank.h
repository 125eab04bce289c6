/* Log mel filter banks, as Kaldi's compute-fbank-feats gives them without dither. */
#ifndef AC_FEATURES_FBANK_H
#define AC_FEATURES_FBANK_H

#include "config/field.h"
#include "linalg/matrix.h"

typedef struct {
    size_t filters, sample_rate;
    double frame_ms, shift_ms;
    bool subtract_mean;
    size_t key_folders;
} ac_fbank_settings;

extern const ac_section ac_fbank_section;

typedef struct {
    size_t frame, shift; /* in samples */
    ac_matrix transform; /* windowed cosines, then sines: a frame's spectrum is one product */
    ac_matrix filters;
} ac_fbank;

/* The arena owns the tables. */
bool ac_fbank_init(ac_fbank *fbank, const ac_fbank_settings *settings, ac_arena *arena,
                   ac_error *error);

/* Only whole frames count. */
static inline size_t ac_fbank_frames(const ac_fbank *fbank, size_t samples) {
    return samples < fbank->frame ? 0 : 1 + (samples - fbank->frame) / fbank->shift;
}

/* Writes the first `out.rows` frames of samples that run from -1 to 1. */
bool ac_fbank_compute(const ac_fbank *fbank, const float *samples, ac_matrix out, ac_error *error);

#endif
