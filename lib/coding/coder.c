#include "coding/coder.h"

#include "base/cancel.h"
#include "base/log.h"
#include "base/threads.h"
#include "coding/coding_settings.h"
#include "coding/gram_pass.h"
#include "coding/sample_views.h"
#include "linalg/vector.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Parts of the input for each thread; several of them balance the load. */
enum { PARTS = 16 };

/* Below this share of the samples' length, lambda leaves codes as dense as they can be. */
#define TINY_LAMBDA 1e-3

typedef struct {
    _Alignas(64) void *solver; /* the method's */
    ac_arena solver_arena;
    ac_matrix correlations;
    ac_matrix filled; /* a block with zeros for its missing values; made when first needed */
    ac_sample_views views;
    ac_coding_totals totals;
    ac_csr parts[PARTS]; /* for parallel encoding; any thread may fill them */
} workspace;

struct ac_coder {
    ac_coding_settings settings;
    ac_atoms atoms;
    bool estimates_noise, needs_noise;

    workspace *workspaces;
    int threads;
    ac_arena arena;
};

static bool allocate(ac_coder *coder, ac_matrix atoms, ac_error *error) {
    coder->atoms = ac_atoms_new(&coder->arena, atoms.rows, atoms.cols, coder->settings.ridge);
    if (coder->settings.method->prepare)
        coder->settings.method->prepare(&coder->arena, &coder->settings, &coder->atoms);
    coder->workspaces = AC_NEW(&coder->arena, workspace, (size_t)ac_threads());
    if (!ac_arena_check(&coder->arena, error))
        return false;
    coder->threads = ac_threads();
    for (int thread = 0; thread < coder->threads; thread++) {
        workspace *space = &coder->workspaces[thread];
        ac_arena *arena = &space->solver_arena;
        space->correlations = ac_correlations_new(&coder->atoms, arena, AC_BLOCK_ROWS);
        space->solver = coder->settings.method->new_solver(arena, &coder->settings, &coder->atoms);
        if (!ac_arena_check(arena, error))
            return false;
    }
    return true;
}

ac_coder *ac_coder_new(const ac_coding_settings *settings, ac_matrix atoms, ac_error *error) {
    if (!ac_coding_check(settings, atoms.rows, error))
        return NULL;
    ac_coder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    coder->settings = *settings;
    if (settings->noise_model == AC_COUNT_NOISE && settings->method->for_counts)
        coder->settings.method = settings->method->for_counts;
    coder->estimates_noise = settings->method->uses_noise && ac_noise_level(settings) == 0;
    if (allocate(coder, atoms, error))
        ac_coder_set_atoms(coder, atoms);
    else
        ac_coder_free(&coder);
    return coder;
}

void ac_coder_free(ac_coder **coder) {
    if (!*coder)
        return;
    for (int thread = 0; thread < (*coder)->threads; thread++) {
        workspace *space = &(*coder)->workspaces[thread];
        for (size_t part = 0; part < PARTS; part++)
            ac_csr_free(&space->parts[part]);
        ac_arena_free(&space->solver_arena);
    }
    ac_arena_free(&(*coder)->arena);
    free(*coder);
    *coder = NULL;
}

/* With coding.error the lasso finds each sample's lambda itself, as a multiple of this one. */
static void set_limits(ac_coder *coder) {
    const ac_coding_settings *settings = &coder->settings;
    double lambda =
        settings->error > 0 && settings->method->uses_lambda ? 1 : ac_l1_weight(settings);
    ac_atoms_set_limits(&coder->atoms, lambda, ac_weights_of(settings, 0));
    ac_atoms_restrict(&coder->atoms, ac_candidates_of(settings, 0));
}

void ac_coder_set_atoms(ac_coder *coder, ac_matrix atoms) {
    ac_atoms_set(&coder->atoms, atoms);
    set_limits(coder);
    ac_coder_forget_noise(coder);
}

static bool change_settings(ac_coder *coder, ac_coding_settings settings, ac_error *error) {
    if (!ac_coding_check(&settings, coder->atoms.rows.rows, error))
        return false;
    coder->settings = settings;
    set_limits(coder);
    return true;
}

bool ac_coder_set_weights(ac_coder *coder, ac_matrix weights, ac_error *error) {
    ac_coding_settings settings = coder->settings;
    settings.weights = weights;
    return change_settings(coder, settings, error);
}

bool ac_coder_set_candidates(ac_coder *coder, ac_matrix candidates, ac_error *error) {
    ac_coding_settings settings = coder->settings;
    settings.candidates = candidates;
    return change_settings(coder, settings, error);
}

bool ac_coder_needs_noise(const ac_coder *coder) {
    return coder->needs_noise;
}

void ac_coder_forget_noise(ac_coder *coder) {
    coder->needs_noise = coder->estimates_noise;
}

const ac_coding_settings *ac_coder_settings(const ac_coder *coder) {
    return &coder->settings;
}

AC_INLINE void measure_body(const float *sample, size_t cols, double *length) {
    *length = ac_norm(sample, cols);
}
AC_VECTORIZED(measure, (const float *sample, size_t cols, double *length), (sample, cols, length))

/* Points the block at a copy of its samples with zeros for the missing values. */
static bool fill_gaps(workspace *space, ac_code_block *block, double *lengths, ac_error *error) {
    ac_matrix samples = block->samples;
    if (!space->filled.data)
        space->filled = ac_matrix_new(&space->solver_arena, AC_BLOCK_ROWS, samples.cols);
    if (!ac_arena_check(&space->solver_arena, error))
        return false;
    block->samples = ac_row_range(space->filled, 0, samples.rows);
    ac_zero_missing(block->samples.data, samples.data, ac_matrix_size(samples));
    for (size_t row = 0; row < samples.rows; row++)
        measure(ac_row(block->samples, row), samples.cols, &lengths[row]);
    return true;
}

/* Solves each sample on its own view of the atoms. `raw` still has the missing values. */
static bool solve_on_views(ac_coder *coder, workspace *space, const ac_code_block *block,
                           ac_matrix raw, ac_error *error) {
    for (size_t row = 0; row < raw.rows; row += AC_VIEW_ROWS) {
        ac_code_block part = ac_block_part(block, row, AC_VIEW_ROWS);
        part.correlations = block->correlations; /* the first rows are still in the cache */
        if (!ac_view_samples(&space->views, &part, ac_row_range(raw, row, AC_VIEW_ROWS),
                             &coder->settings, &space->solver_arena, error) ||
            !coder->settings.method->solve(space->solver, &part, error))
            return false;
    }
    return true;
}

static bool encode_block(ac_coder *coder, workspace *space, ac_matrix samples, size_t first,
                         ac_csr *codes, ac_error *error) {
    double lengths[AC_BLOCK_ROWS];
    ac_code_block block = {&coder->atoms,          samples,       lengths,
                           space->correlations,    codes,         &space->totals,
                           .is_correlated = false, .first = first};
    bool has_gaps = false;
    for (size_t row = 0; row < samples.rows; row++) {
        measure(ac_row(samples, row), samples.cols, &lengths[row]);
        has_gaps |= isnan(lengths[row]);
    }
    if (has_gaps && !fill_gaps(space, &block, lengths, error))
        return false;
    for (size_t row = 0; row < samples.rows; row++) {
        if (!(lengths[row] <= 1e-3 * AC_BLOCKED))
            return ac_fail(
                error, AC_BAD_DATA,
                "a sample's length, %g, is too near the limit of float32; rescale the data",
                lengths[row]);
        space->totals.length_sum += lengths[row];
    }

    if (coder->settings.method->takes_raw_blocks)
        block.samples = samples;
    else if (has_gaps || coder->settings.weights.rows > 1 || coder->settings.candidates.rows > 1)
        return solve_on_views(coder, space, &block, samples, error);
    return coder->settings.method->solve(space->solver, &block, error);
}

/* The key whose file has a row for each sample, if there is one, and the number of those rows. */
static const char *key_by_sample(const ac_coding_settings *settings, size_t *rows) {
    *rows = ac_max(settings->weights.rows, settings->candidates.rows);
    if (*rows <= 1)
        return NULL;
    return settings->weights.rows > 1 ? "coding.weights" : "coding.candidates";
}

static bool encode_rows(ac_coder *coder, int thread, ac_matrix samples, size_t first, ac_csr *codes,
                        ac_error *error) {
    size_t rows;
    const char *key = key_by_sample(&coder->settings, &rows);
    if (key && first + samples.rows > rows)
        return ac_fail(error, AC_BAD_DATA,
                       "%s has %zu rows, but there are more samples than that; it needs "
                       "one row, or a row for each sample",
                       key, rows);
    for (size_t row = 0; row < samples.rows; row += AC_BLOCK_ROWS)
        if (!encode_block(coder, &coder->workspaces[thread],
                          ac_row_range(samples, row, AC_BLOCK_ROWS), first + row, codes, error))
            return false;
    return true;
}

/* Trial codes do not count in the totals. */
static bool encode_on_trial(void *context, ac_matrix samples, ac_csr *codes, ac_error *error) {
    ac_coder *coder = context;
    ac_coding_totals totals = coder->workspaces[0].totals;
    ac_csr_clear(codes);
    bool ok = encode_rows(coder, 0, samples, 0, codes, error);
    coder->workspaces[0].totals = totals;
    return ok;
}

static bool require_noise(ac_coder *coder, ac_matrix samples, ac_error *error) {
    if (!coder->needs_noise || samples.rows == 0)
        return true;
    ac_calibration task = {&coder->settings, &coder->atoms,
                           ac_row_range(samples, 0, AC_CALIBRATION_ROWS), encode_on_trial, coder};
    coder->needs_noise = !coder->settings.method->estimate_noise(&task, error);
    return !coder->needs_noise;
}

bool ac_coder_encode(ac_coder *coder, int thread, ac_matrix samples, size_t first, ac_csr *codes,
                     ac_error *error) {
    return require_noise(coder, samples, error) &&
           encode_rows(coder, thread, samples, first, codes, error);
}

bool ac_coder_check_weights(const ac_coder *coder, size_t sample_count, ac_error *error) {
    size_t rows;
    const char *key = key_by_sample(&coder->settings, &rows);
    if (!key || rows == sample_count)
        return true;
    return ac_fail(error, AC_BAD_DATA,
                   "%s has %zu rows, but there are %zu samples; it needs one row, or a "
                   "row for each sample",
                   key, rows, sample_count);
}

bool ac_coder_encode_chunk(ac_coder *coder, ac_matrix samples, size_t first, ac_csr *codes,
                           ac_error *error) {
    ac_csr_clear(codes);
    if (!require_noise(coder, samples, error))
        return false;
    if (coder->threads == 1 || samples.rows <= AC_BLOCK_ROWS)
        return encode_rows(coder, 0, samples, first, codes, error);
    size_t share = ac_round_up(samples.rows / (PARTS * (size_t)coder->threads) + 1, AC_BLOCK_ROWS);
    size_t parts = (samples.rows + share - 1) / share;
    const int *cancel_flag = ac_cancel_flag();
    bool ok = true;
#pragma omp parallel for schedule(dynamic) num_threads(coder->threads)
    for (size_t part = 0; part < parts; part++) {
        ac_csr *own = &coder->workspaces[part / PARTS].parts[part % PARTS];
        ac_csr filling = *own; /* a local copy avoids false sharing between parts */
        ac_error failure;
        ac_csr_clear(&filling);
        const int *own_flag = ac_cancel_flag();
        ac_watch_cancel_flag(cancel_flag);
        if (!ac_coder_encode(coder, omp_get_thread_num(),
                             ac_row_range(samples, part * share, share), first + part * share,
                             &filling, &failure)) {
#pragma omp critical
            {
                ok = false;
                *error = failure;
            }
        }
        ac_watch_cancel_flag(own_flag);
        *own = filling;
    }
    for (size_t part = 0; ok && part < parts; part++)
        ok = ac_csr_append(codes, &coder->workspaces[part / PARTS].parts[part % PARTS], error);
    return ok;
}

bool ac_coder_encode_parallel(ac_coder *coder, ac_matrix samples, ac_csr *codes, ac_error *error) {
    return ac_coder_check_weights(coder, samples.rows, error) &&
           ac_coder_encode_chunk(coder, samples, 0, codes, error);
}

ac_coding_totals ac_coder_totals(const ac_coder *coder) {
    ac_coding_totals sum = {0};
    for (int thread = 0; thread < coder->threads; thread++) {
        const ac_coding_totals *part = &coder->workspaces[thread].totals;
        sum.samples += part->samples;
        sum.nonzeros += part->nonzeros;
        sum.unconverged += part->unconverged;
        sum.by_shortcut += part->by_shortcut;
        sum.fractional += part->fractional;
        sum.length_sum += part->length_sum;
        sum.largest_lambda = fmax(sum.largest_lambda, part->largest_lambda);
    }
    return sum;
}

static const char *remedy_for_unconverged(const ac_coding_settings *settings) {
    if (settings->error > 0)
        return "raise coding.error";
    if (settings->method->uses_noise)
        return "raise coding.noise, or use coding.nonnegative";
    return settings->method->uses_k ? "lower coding.k" : "raise coding.lambda";
}

void ac_coder_warn(const ac_coder *coder) {
    ac_coding_totals totals = ac_coder_totals(coder);
    const ac_coding_settings *settings = &coder->settings;
    bool to_error = settings->error > 0;
    if (totals.fractional)
        ac_warn("%zu of %zu samples have values that are not whole numbers, but "
                "coding.noise_model=counts takes each value as a number of events; give the raw "
                "counts, not shares or normalized values",
                totals.fractional, totals.samples);
    if (totals.unconverged && settings->noise_model == AC_COUNT_NOISE)
        ac_warn("%zu of %zu samples need more atoms than a code of counts can hold; lower "
                "coding.dispersion, or use coding.candidates",
                totals.unconverged, totals.samples);
    else if (totals.unconverged)
        ac_warn(
            "%zu of %zu samples did not converge: the atoms are so nearly dependent that float32 "
            "cannot hold their best codes; %s",
            totals.unconverged, totals.samples, remedy_for_unconverged(settings));
    if (totals.samples == 0 || totals.nonzeros > 0)
        return;
    if (to_error)
        ac_warn("every code is zero: coding.error is %g, and the rows are within that of zero or "
                "beyond the atoms' reach",
                settings->error);
    else if (settings->method->uses_noise)
        ac_warn("every code is zero: no atom explains more than noise would, with coding.%s at %g",
                ac_noise_level_name(settings), ac_noise_level(settings));
    else if (settings->method->uses_lambda)
        ac_warn("every code is zero: coding.lambda is %g, and the largest useful lambda is %g",
                settings->lambda, totals.largest_lambda);
}

void ac_coder_warn_of_tiny_lambda(const ac_coder *coder) {
    ac_coding_totals totals = ac_coder_totals(coder);
    double length = totals.length_sum / (double)totals.samples;
    double limit = coder->atoms.least_limit;
    bool lambda_decides = coder->settings.error == 0 && coder->settings.ridge == 0;
    if (lambda_decides && limit > 0 && limit < TINY_LAMBDA * length)
        ac_warn(
            "coding.lambda is %g, which is tiny for rows of mean length %.3g, so codes are dense "
            "and slow to find; use input.normalize=l2, or a lambda near %.2g",
            coder->settings.lambda, length, 0.15 * length * coder->settings.lambda / limit);
}

ac_code_quality ac_measure_code(const ac_coding_settings *settings, ac_matrix atoms,
                                const float *sample, size_t place, ac_sparse_row code,
                                float *residual) {
    const float *weights = ac_weights_of(settings, place);
    double penalty = 0;
    memcpy(residual, sample, atoms.cols * sizeof *residual);
    for (size_t i = 0; i < code.count; i++) {
        ac_add_scaled(residual, -code.values[i], ac_row(atoms, code.columns[i]), atoms.cols);
        double size = fabsf(code.values[i]);
        double lambda = ac_l1_weight(settings) * (weights ? weights[code.columns[i]] : 1);
        penalty += (lambda + settings->ridge * size / 2) * size;
    }
    ac_zero_missing(residual, residual, atoms.cols);
    double squared_error = ac_dot_exact(residual, residual, atoms.cols);
    return (ac_code_quality){squared_error, squared_error / 2 + penalty};
}
