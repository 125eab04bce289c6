/* Sparse codes for rows, given a dictionary. Codes do not depend on the thread count. A NaN in a
 * sample is a value that was not observed, and plays no part in its code. */
#ifndef AC_CODING_CODER_H
#define AC_CODING_CODER_H

#include "coding/coding_method.h"
#include "linalg/csr.h"
#include "linalg/matrix.h"

typedef struct ac_coder ac_coder;

/* Computes what it needs from the atoms, and does not keep them. It borrows the weights. */
ac_coder *ac_coder_new(const ac_coding_settings *settings, ac_matrix atoms, ac_error *error);

void ac_coder_free(ac_coder **coder);
#define AC_CODER AC_SCOPED(ac_coder_free) ac_coder

/* Switches to other atoms of the same shape. */
void ac_coder_set_atoms(ac_coder *coder, ac_matrix atoms);

/* Switches to other L1 weights, which it borrows; see ac_coding_settings. */
bool ac_coder_set_weights(ac_coder *coder, ac_matrix weights, ac_error *error);

/* The same for the candidates of stepwise codes. */
bool ac_coder_set_candidates(ac_coder *coder, ac_matrix candidates, ac_error *error);

/* The most rows from which the noise is estimated. */
enum { AC_CALIBRATION_ROWS = 1024 };

/* Whether the next call will first estimate the noise from its samples. No other call may run
 * beside that one. The estimate holds until the atoms change, or until ac_coder_forget_noise(). */
bool ac_coder_needs_noise(const ac_coder *coder);
void ac_coder_forget_noise(ac_coder *coder);

/* Its own copy of the settings, with the noise that it estimated. */
const ac_coding_settings *ac_coder_settings(const ac_coder *coder);

/* Appends a code for each sample, on the calling thread. Calls may run at once if their `thread`
 * numbers, which are below ac_threads(), differ. `first` is the place of the first sample in the
 * whole input, which matters only if each sample has its own weights. */
bool ac_coder_encode(ac_coder *coder, int thread, ac_matrix samples, size_t first, ac_csr *codes,
                     ac_error *error);

/* Fails if each sample has its own weights or candidates, and there are not this many. */
bool ac_coder_check_weights(const ac_coder *coder, size_t sample_count, ac_error *error);

/* Replaces `codes` with those of the samples from place `first` of the input on. It uses all
 * threads, but codes a single block of AC_BLOCK_ROWS on the calling one. Chunks that start at
 * multiples of that give the same bits as one call. */
bool ac_coder_encode_chunk(ac_coder *coder, ac_matrix samples, size_t first, ac_csr *codes,
                           ac_error *error);

/* The same for the whole input. */
bool ac_coder_encode_parallel(ac_coder *coder, ac_matrix samples, ac_csr *codes, ac_error *error);

/* Totals since the coder was made. */
ac_coding_totals ac_coder_totals(const ac_coder *coder);

/* Warns about unconverged samples, and if every code was zero. */
void ac_coder_warn(const ac_coder *coder);

/* Warns if lambda is tiny for the samples that were coded so far. */
void ac_coder_warn_of_tiny_lambda(const ac_coder *coder);

typedef struct {
    double squared_error, objective;
} ac_code_quality;

/* How well a code fits, from the atoms themselves. `residual` gets x - aW, and 0 where the sample
 * is NaN. `place` is that of the sample in the whole input. */
ac_code_quality ac_measure_code(const ac_coding_settings *settings, ac_matrix atoms,
                                const float *sample, size_t place, ac_sparse_row code,
                                float *residual);

#endif
