#include "sparse/coder.h"

#include "base/log.h"
#include "base/threads.h"
#include "diversity/coherence.h"
#include "linalg/blas.h"
#include "linalg/vector.h"
#include "sparse/gram_pass.h"
#include "sparse/problem.h"

#include <omp.h>
#include <stdlib.h>

/* Samples in one product with the atoms. */
enum { BLOCK = 128 };

typedef struct {
    _Alignas(64) ac_coding_problem problem;
    ac_matrix correlations;
    ac_coding_totals totals;
    ac_csr codes; /* for parallel encoding */
} workspace;

struct ac_coder {
    ac_coding_settings settings;
    ac_matrix units, gram;
    float *lengths, *limits;
    workspace *workspaces;
    int threads;
    ac_arena arena;
};

static void make_workspace(ac_coder *coder, workspace *space) {
    ac_arena *arena = &coder->arena;
    size_t padded = coder->gram.cols, cols = coder->units.cols;
    /* Rounding can admit a few more lasso atoms than there are dimensions. */
    size_t capacity =
        coder->settings.method == AC_LASSO ? cols + 8 : ac_min(coder->settings.k, cols);
    space->correlations = ac_matrix_new(arena, BLOCK, padded);
    space->problem =
        (ac_coding_problem){coder->settings,
                            coder->gram,
                            coder->limits,
                            .code = ac_active_set_new(arena, ac_min(capacity, coder->units.rows)),
                            .open_limits = AC_NEW(arena, float, padded),
                            .remainders = AC_NEW(arena, float, padded),
                            .direction = AC_NEW(arena, float, padded)};
}

ac_coder *ac_coder_new(const ac_coding_settings *settings, ac_matrix atoms, ac_error *error) {
    if (!ac_coding_check(settings, atoms.rows, error))
        return NULL;
    ac_coder *coder = calloc(1, sizeof *coder);
    if (!coder) {
        ac_error_set(error, AC_BAD_DATA, "out of memory");
        return NULL;
    }
    ac_arena *arena = &coder->arena;
    size_t padded = ac_round_up(atoms.rows, AC_PASS_BLOCK);
    coder->settings = *settings;
    coder->units = ac_matrix_new(arena, atoms.rows, atoms.cols);
    coder->gram = ac_matrix_new(arena, atoms.rows, padded);
    coder->lengths = AC_NEW(arena, float, atoms.rows);
    coder->limits = AC_NEW(arena, float, padded);
    coder->workspaces = AC_NEW(arena, workspace, (size_t)ac_threads());
    coder->threads = coder->workspaces ? ac_threads() : 0;
    for (int thread = 0; thread < coder->threads; thread++)
        make_workspace(coder, &coder->workspaces[thread]);
    if (ac_arena_check(arena, error))
        ac_coder_set_atoms(coder, atoms);
    else
        ac_coder_free(&coder);
    return coder;
}

void ac_coder_free(ac_coder **coder) {
    if (!*coder)
        return;
    for (int thread = 0; thread < (*coder)->threads; thread++)
        ac_csr_free(&(*coder)->workspaces[thread].codes);
    ac_arena_free(&(*coder)->arena);
    free(*coder);
    *coder = NULL;
}

void ac_coder_set_atoms(ac_coder *coder, ac_matrix atoms) {
    ac_split_rows(atoms, coder->units, coder->lengths);
    ac_gram(coder->gram, coder->units);
    double lambda = coder->settings.method == AC_LASSO ? coder->settings.lambda : 0;
    for (size_t j = 0; j < coder->gram.cols; j++)
        coder->limits[j] = j < atoms.rows && coder->lengths[j] > 0
                               ? (float)fmin(lambda / coder->lengths[j], AC_BLOCKED)
                               : AC_BLOCKED;
    for (int thread = 0; thread < coder->threads; thread++)
        memcpy(coder->workspaces[thread].problem.open_limits, coder->limits,
               coder->gram.cols * sizeof(float));
}

/* Appends the solution for the atoms' own lengths, with columns ascending. */
static bool append_code(const ac_coder *coder, const ac_active_set *code, ac_csr *codes,
                        ac_error *error) {
    if (!ac_csr_reserve(codes, codes->rows + 1, codes->entries + code->count, error))
        return false;
    uint32_t *columns = codes->columns + codes->entries;
    float *values = codes->values + codes->entries;
    for (size_t i = 0; i < code->count; i++) {
        uint32_t atom = code->atoms[i], rank = 0;
        for (size_t other = 0; other < code->count; other++)
            rank += code->atoms[other] < atom;
        columns[rank] = atom;
        values[rank] = (float)(code->weights[i] / coder->lengths[atom]);
    }
    codes->entries += code->count;
    codes->ends[codes->rows++] = (uint32_t)codes->entries;
    return ac_find_nonfinite(values, code->count) == code->count ||
           ac_fail(error, AC_BAD_DATA,
                   "a code is too large for float32; rescale the data or the atoms");
}

static void note_zero_code(const ac_coder *coder, const float *correlations,
                           ac_coding_totals *totals) {
    for (size_t j = 0; j < coder->units.rows; j++) {
        float correlation = coder->settings.nonnegative ? correlations[j] : fabsf(correlations[j]);
        totals->largest_lambda =
            fmax(totals->largest_lambda, (double)correlation * coder->lengths[j]);
    }
}

static bool encode_sample(const ac_coder *coder, workspace *space, const float *sample,
                          float *correlations, ac_csr *codes, ac_error *error) {
    ac_coding_problem *problem = &space->problem;
    problem->correlations = correlations;
    problem->sample_length = ac_norm(sample, coder->units.cols);
    problem->code.count = 0;
    problem->converged = true;
    if (problem->sample_length > 1e-3 * AC_BLOCKED)
        return ac_fail(error, AC_BAD_DATA,
                       "a sample's length, %g, is too near the limit of float32; rescale the data",
                       problem->sample_length);
    if (problem->sample_length > 0)
        (coder->settings.method == AC_LASSO ? ac_solve_lasso : ac_solve_pursuit)(problem);
    space->totals.samples++;
    space->totals.nonzeros += problem->code.count;
    space->totals.unconverged += !problem->converged;
    if (space->totals.nonzeros == 0)
        note_zero_code(coder, correlations, &space->totals);
    return append_code(coder, &problem->code, codes, error);
}

bool ac_coder_encode(ac_coder *coder, int thread, ac_matrix samples, ac_csr *codes,
                     ac_error *error) {
    workspace *space = &coder->workspaces[thread];
    for (size_t first = 0; first < samples.rows; first += BLOCK) {
        ac_matrix block = ac_row_range(samples, first, BLOCK);
        ac_gemm product = ac_gemm_of(ac_row_range(space->correlations, 0, block.rows),
                                     ac_plain(block), ac_transposed(coder->units), block.cols);
        product.cols = coder->units.rows;
        ac_multiply(product);
        for (size_t i = 0; i < block.rows; i++)
            if (!encode_sample(coder, space, ac_row(block, i), ac_row(space->correlations, i),
                               codes, error))
                return false;
    }
    return true;
}

bool ac_coder_encode_parallel(ac_coder *coder, ac_matrix samples, ac_csr *codes, ac_error *error) {
    size_t threads = (size_t)coder->threads,
           share = ac_round_up((samples.rows + threads - 1) / threads, BLOCK);
    bool ok = true;
#pragma omp parallel for num_threads(coder->threads)
    for (size_t part = 0; part < threads; part++) {
        ac_csr *own = &coder->workspaces[part].codes;
        ac_error failure;
        ac_csr_clear(own);
        if (part * share < samples.rows &&
            !ac_coder_encode(coder, (int)part, ac_row_range(samples, part * share, share), own,
                             &failure)) {
#pragma omp critical
            {
                ok = false;
                *error = failure;
            }
        }
    }
    ac_csr_clear(codes);
    for (size_t part = 0; ok && part < threads; part++)
        ok = ac_csr_append(codes, &coder->workspaces[part].codes, error);
    return ok;
}

ac_coding_totals ac_coder_totals(const ac_coder *coder) {
    ac_coding_totals sum = {0};
    for (int thread = 0; thread < coder->threads; thread++) {
        const ac_coding_totals *part = &coder->workspaces[thread].totals;
        sum.samples += part->samples;
        sum.nonzeros += part->nonzeros;
        sum.unconverged += part->unconverged;
        sum.largest_lambda = fmax(sum.largest_lambda, part->largest_lambda);
    }
    return sum;
}

void ac_coder_warn(const ac_coder *coder) {
    ac_coding_totals totals = ac_coder_totals(coder);
    if (totals.unconverged)
        ac_warn("%zu of %zu samples did not converge to float32 accuracy; nearly dependent atoms "
                "with a tiny coding.lambda cause this",
                totals.unconverged, totals.samples);
    if (totals.samples && totals.nonzeros == 0 && coder->settings.method == AC_LASSO)
        ac_warn("every code is zero: coding.lambda is %g, and the largest useful lambda is %g",
                coder->settings.lambda, totals.largest_lambda);
}

ac_fit ac_code_fit(const ac_coding_settings *settings, ac_matrix atoms, const float *sample,
                   ac_sparse_row code, float *residual) {
    double size = 0;
    memcpy(residual, sample, atoms.cols * sizeof *residual);
    for (size_t i = 0; i < code.count; i++) {
        ac_add_scaled(residual, -code.values[i], ac_row(atoms, code.columns[i]), atoms.cols);
        size += fabsf(code.values[i]);
    }
    double squared_error = ac_dot_exact(residual, residual, atoms.cols);
    return (ac_fit){squared_error,
                    squared_error / 2 +
                        (settings->method == AC_LASSO ? settings->lambda * size : 0)};
}
