/* The public functions that find sparse codes. */
#include "api/arguments.h"
#include "api/dictionary.h"
#include "base/cancel.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/threads.h"
#include "coding/coder.h"
#include "coding/coding_settings.h"
#include "coding/unused_keys.h"
#include "kinds/dictionary_weights.h"

#include <stdlib.h>
#include <string.h>

/* Samples are coded in chunks, between which a call can be cancelled. A chunk doubles while it
 * takes less than this many seconds and has fewer than this many values for each thread. */
#define CHUNK_SECONDS 0.05
enum { CHUNK_VALUES = 1 << 18 };

enum { MAX_RESERVED_ENTRIES = 1 << 22 };

struct aclsm_coder {
    ac_config config;
    ac_model model; /* for its normalizer and weights; it has neither if made from plain atoms */
    ac_coder *inner;
    size_t atom_count, cols, threads;
    bool allows_nan;
    ac_matrix own_weights, own_candidates; /* from the settings or the dictionary */
    void (*warn)(const char *message, void *context);
    void *warning_context;
    float *normalized;
    size_t normalized_capacity;
    ac_csr codes;
};

static bool set_up(aclsm_coder *coder, ac_matrix atoms, ac_error *error) {
    AC_PLAIN_NUMBERS;
    ac_coding_settings coding = {0};
    ac_config_read(&coder->config, &ac_coding_section, &coding);
    coder->model.config = &coder->config;
    if (!ac_weights_for_model(&coder->model, &coding, &coder->model.arena, error))
        return false;
    coder->own_weights = coding.weights;
    coder->own_candidates = coding.candidates;
    ac_warn_of_unused_coding_keys(&coder->config, NULL);
    coder->allows_nan = ac_api_allows_nan(&coder->config);
    coder->inner = ac_coder_new(&coding, atoms, error);
    coder->atom_count = atoms.rows;
    coder->cols = atoms.cols;
    coder->threads = (size_t)ac_threads();
    return coder->inner != NULL;
}

/* `dictionary` is NULL for plain atoms. */
static int new_coder(aclsm_coder **coder, ac_matrix atoms, const aclsm_dictionary *dictionary,
                     const aclsm_extras *extras, const char *settings, aclsm_error *error) {
    ac_error failure;
    aclsm_coder *made = calloc(1, sizeof *made);
    bool ok = (made || ac_fail_memory(&failure)) &&
              ac_api_read_settings(&made->config, settings, &failure) &&
              (dictionary ? ac_api_dictionary_model(dictionary, extras, &made->config, &made->model,
                                                    &failure)
                          : ac_api_check_matrix(atoms, &failure)) &&
              set_up(made, atoms, &failure);
    *coder = ok ? made : NULL;
    if (!ok)
        aclsm_coder_free(made);
    return ac_api_status(ok, &failure, error);
}

int aclsm_coder_new(aclsm_coder **coder, const float *atoms, size_t atom_count, size_t cols,
                    const char *settings, aclsm_error *error) {
    return new_coder(coder, ac_api_view(atoms, atom_count, cols), NULL, NULL, settings, error);
}

int aclsm_coder_with(aclsm_coder **coder, const aclsm_dictionary *dictionary,
                     const aclsm_extras *extras, const char *settings, aclsm_error *error) {
    return new_coder(coder, ac_api_view(dictionary->atoms, dictionary->count, dictionary->cols),
                     dictionary, extras, settings, error);
}

int aclsm_coder_for(aclsm_coder **coder, const aclsm_dictionary *dictionary, const char *settings,
                    aclsm_error *error) {
    return aclsm_coder_with(coder, dictionary, NULL, settings, error);
}

typedef bool row_setter(ac_coder *coder, ac_matrix rows, ac_error *error);

/* Sets `count` rows with a value for each atom, or for NULL the coder's `own`. */
static int set_rows(aclsm_coder *coder, row_setter *set, const float *values, size_t count,
                    ac_matrix own, aclsm_error *error) {
    ac_error failure;
    ac_matrix given = values ? ac_api_view(values, count, coder->atom_count) : own;
    bool ok =
        (!values || ac_api_check_shape(given, &failure)) && set(coder->inner, given, &failure);
    return ac_api_status(ok, &failure, error);
}

int aclsm_coder_set_weights(aclsm_coder *coder, const float *weights, size_t count,
                            aclsm_error *error) {
    return set_rows(coder, ac_coder_set_weights, weights, count, coder->own_weights, error);
}

int aclsm_coder_set_candidates(aclsm_coder *coder, const float *candidates, size_t count,
                               aclsm_error *error) {
    return set_rows(coder, ac_coder_set_candidates, candidates, count, coder->own_candidates,
                    error);
}

void aclsm_coder_set_warning_handler(aclsm_coder *coder,
                                     void (*handler)(const char *message, void *context),
                                     void *context) {
    coder->warn = handler;
    coder->warning_context = context;
}

/* Codes up to `count` rows from `first` on, into `coder->codes`. */
static bool encode_chunk(aclsm_coder *coder, ac_matrix samples, size_t first, size_t count,
                         ac_error *error) {
    ac_matrix chunk = ac_row_range(samples, first, count);
    if (!ac_check_not_cancelled(error) ||
        !ac_api_check_values(chunk, first, coder->allows_nan, error))
        return false;
    if (coder->model.normalizer.method != AC_NORMALIZE_NONE) {
        if (!AC_GROW(coder->normalized, coder->normalized_capacity, ac_matrix_size(chunk), error))
            return false;
        chunk.data = memcpy(coder->normalized, chunk.data, ac_matrix_bytes(chunk));
        ac_normalizer_apply(&coder->model.normalizer, chunk);
    }
    return ac_coder_encode_chunk(coder->inner, chunk, first, &coder->codes, error);
}

/* Gets the codes of the rows from `first` on. */
typedef bool code_sink(void *context, const ac_csr *codes, size_t first, ac_error *error);

static bool encode_chunks(aclsm_coder *coder, ac_matrix samples, code_sink *take, void *context,
                          ac_error *error) {
    if (!ac_api_check_shape(samples, error) ||
        !ac_coder_check_weights(coder->inner, samples.rows, error))
        return false;
    size_t count = coder->threads * AC_BLOCK_ROWS;
    /* The first chunk gives the noise, which must not depend on the number of threads. */
    ac_coder_forget_noise(coder->inner);
    if (ac_coder_needs_noise(coder->inner))
        count = ac_max(count, ac_round_up(AC_CALIBRATION_ROWS, AC_BLOCK_ROWS));
    for (size_t first = 0; first < samples.rows; first += coder->codes.rows) {
        double started = ac_now();
        if (!encode_chunk(coder, samples, first, count, error) ||
            !take(context, &coder->codes, first, error))
            return false;
        if (ac_now() - started < CHUNK_SECONDS &&
            count * samples.cols < CHUNK_VALUES * coder->threads)
            count *= 2;
    }
    ac_coder_warn(coder->inner);
    ac_coder_warn_of_tiny_lambda(coder->inner);
    return true;
}

static bool encode(aclsm_coder *coder, ac_matrix samples, code_sink *take, void *context,
                   ac_error *error) {
    if (coder->warn)
        ac_log_divert_warnings(coder->warn, coder->warning_context);
    bool ok = samples.rows == 0 || encode_chunks(coder, samples, take, context, error);
    if (coder->warn)
        ac_log_divert_warnings(NULL, NULL);
    return ok;
}

static bool take_dense(void *context, const ac_csr *codes, size_t first, ac_error *error) {
    (void)error;
    const ac_matrix *dense = context;
    for (size_t i = 0; i < codes->rows; i++)
        ac_sparse_row_expand(ac_csr_row(codes, i), ac_row(*dense, first + i), dense->cols);
    return true;
}

int aclsm_encode(aclsm_coder *coder, const float *samples, size_t count, float *codes,
                 aclsm_error *error) {
    ac_error failure;
    ac_matrix dense = {codes, count, coder->atom_count};
    bool ok = encode(coder, ac_api_view(samples, count, coder->cols), take_dense, &dense, &failure);
    return ac_api_status(ok, &failure, error);
}

typedef struct {
    aclsm_codes *codes;
    size_t atom_capacity, value_capacity;
} growing_codes;

static bool take_sparse(void *context, const ac_csr *more, size_t first, ac_error *error) {
    growing_codes *growing = context;
    aclsm_codes *codes = growing->codes;
    size_t start = codes->starts[first];
    size_t room = start + more->entries;
    /* Growing may copy the arrays, so the first chunk estimates their final size. */
    if (first == 0)
        room = ac_max(room, ac_min(codes->count * (room / more->rows + 2), MAX_RESERVED_ENTRIES));
    if (!AC_GROW(codes->atoms, growing->atom_capacity, room, error) ||
        !AC_GROW(codes->values, growing->value_capacity, room, error))
        return false;
    for (size_t i = 0; i < more->rows; i++)
        codes->starts[first + i + 1] = start + more->ends[i];
    if (more->entries) {
        memcpy(codes->atoms + start, more->columns, more->entries * sizeof *codes->atoms);
        memcpy(codes->values + start, more->values, more->entries * sizeof *codes->values);
    }
    return true;
}

int aclsm_encode_sparse(aclsm_coder *coder, const float *samples, size_t count, aclsm_codes *codes,
                        aclsm_error *error) {
    ac_error failure;
    *codes = (aclsm_codes){count, .starts = calloc(count + 1, sizeof *codes->starts)};
    bool ok = (codes->starts || ac_fail_memory(&failure)) &&
              encode(coder, ac_api_view(samples, count, coder->cols), take_sparse,
                     &(growing_codes){.codes = codes}, &failure);
    if (!ok)
        aclsm_codes_free(codes);
    return ac_api_status(ok, &failure, error);
}

void aclsm_codes_free(aclsm_codes *codes) {
    free(codes->starts);
    free(codes->atoms);
    free(codes->values);
    *codes = (aclsm_codes){0};
}

double aclsm_coder_noise(const aclsm_coder *coder) {
    return ac_noise_level(ac_coder_settings(coder->inner));
}

size_t aclsm_unconverged(const aclsm_coder *coder) {
    return ac_coder_totals(coder->inner).unconverged;
}

void aclsm_coder_free(aclsm_coder *coder) {
    if (!coder)
        return;
    ac_coder_free(&coder->inner);
    ac_csr_free(&coder->codes);
    ac_model_free(&coder->model);
    ac_config_free(&coder->config);
    free(coder->normalized);
    free(coder);
}
