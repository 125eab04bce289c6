/* With the codes a_i fixed, the atoms minimize sum_i |x_i - a_i W|^2 / s_i^2. Its normal equations
 * for the change D of W are A D = B, where A = sum a_i' a_i / s_i^2 and B = sum a_i' r_i / s_i^2
 * over the residuals r_i. A few sweeps of Gauss-Seidel solve them, one atom at a time. */
#include "discovery/white_fit.h"

#include "base/cancel.h"
#include "coding/stepwise.h"
#include "coding/stepwise_rule.h"
#include "diversity/separate_nonnegative.h"
#include "linalg/median.h"
#include "linalg/vector.h"

#include <string.h>

enum { SWEEPS = 3 };

/* Noise below this share of the samples' mean square is lost in the rounding of the codes. */
#define LEAST_VARIANCE 1e-5

/* One estimate of the variance is at least this share of the one before, since atoms that were just
 * fitted to few samples leave smaller residuals than the noise does. */
#define STEEPEST_FALL 0.6

/* A few huge rows must not set the scale of all, so the mean square is at most ten median ones. */
static void measure_samples(ac_white_fit *fit) {
    ac_matrix samples = fit->samples;
    for (size_t i = 0; i < samples.rows; i++)
        fit->scratch[i] = ac_dot_exact(ac_row(samples, i), ac_row(samples, i), samples.cols);
    fit->energy = ac_dot_exact(samples.data, samples.data, ac_matrix_size(samples));
    fit->mean_square = fmin(fit->energy / (double)ac_matrix_size(samples),
                            10 * ac_median(fit->scratch, samples.rows) / (double)samples.cols);
}

bool ac_white_fit_init(ac_white_fit *fit, const ac_search_task *task, ac_error *error) {
    ac_matrix samples = task->samples;
    size_t capacity = ac_max(task->max_atoms, task->start.rows);
    *fit = (ac_white_fit){task, samples, .capacity = capacity,
                          .is_nonnegative = task->nonnegative_atoms,
                          .random = ac_random_for(task->seed, "white search", 0)};
    fit->atoms = ac_matrix_new(&fit->arena, capacity, samples.cols);
    fit->atoms.rows = 0;
    fit->shares = AC_NEW(&fit->arena, float, capacity);
    fit->errors = AC_NEW(&fit->arena, double, samples.rows);
    fit->scratch = AC_NEW(&fit->arena, double, samples.rows);
    if (!ac_arena_check(&fit->arena, error))
        return false;
    measure_samples(fit);
    fit->least_variance = LEAST_VARIANCE * fit->mean_square;
    double given = task->coding.noise * task->coding.noise;
    fit->variance = given > 0 ? fmax(given, fit->least_variance) : 0;
    return true;
}

void ac_white_fit_free(ac_white_fit *fit) {
    ac_coder_free(&fit->coder);
    ac_csr_free(&fit->codes);
    ac_csr_free(&fit->users);
    ac_arena_free(&fit->arena);
}

double ac_white_residual_cost(const ac_white_fit *fit, double squared_error) {
    return ac_residual_cost(squared_error, fit->variance, ac_robust_cols(fit->samples.cols));
}

double ac_white_price(const ac_white_fit *fit, double uses) {
    return ac_atom_price(fmax(uses, 0.5) / (double)fit->samples.rows);
}

double ac_white_atom_cost(const ac_white_fit *fit, double uses) {
    return ac_robust_cols(fit->samples.cols) * (1 + log(fmax(uses, 1)));
}

AC_INLINE void find_residual_body(ac_matrix atoms, const float *sample, ac_sparse_row code,
                                  float *residual, double *squared_error) {
    memcpy(residual, sample, atoms.cols * sizeof *residual);
    for (size_t i = 0; i < code.count; i++)
        ac_add_scaled(residual, -code.values[i], ac_row(atoms, code.columns[i]), atoms.cols);
    *squared_error = ac_dot(residual, residual, atoms.cols);
}
AC_VECTORIZED(find_residual,
              (ac_matrix atoms, const float *sample, ac_sparse_row code, float *residual,
               double *squared_error),
              (atoms, sample, code, residual, squared_error))

double ac_white_residual(const ac_white_fit *fit, size_t sample, ac_sparse_row code,
                         float *residual) {
    double squared_error;
    find_residual(fit->atoms, ac_row(fit->samples, sample), code, residual, &squared_error);
    return squared_error;
}

/* With signed codes an atom's sign is free, so it takes the one with the larger positive part. */
static void orient_to_positive(const ac_white_fit *fit, float *atom) {
    double lean = 0;
    for (size_t k = 0; k < fit->atoms.cols; k++)
        lean += atom[k] * fabsf(atom[k]);
    if (lean < 0 && !fit->task->coding.nonnegative)
        ac_scale(atom, -1, fit->atoms.cols);
    ac_nearest_nonnegative_direction(atom, fit->atoms.cols);
}

bool ac_white_add_atom(ac_white_fit *fit, const float *direction, double share) {
    if (fit->atoms.rows == fit->capacity)
        return false;
    float *atom = ac_row(fit->atoms, fit->atoms.rows);
    memcpy(atom, direction, fit->atoms.cols * sizeof *atom);
    if (fit->is_nonnegative)
        orient_to_positive(fit, atom);
    if (!(ac_unit(atom, atom, fit->atoms.cols) > 0))
        return false;
    fit->shares[fit->atoms.rows++] = (float)share;
    return true;
}

void ac_white_keep_atoms(ac_white_fit *fit, const float *is_kept) {
    size_t kept = 0;
    for (size_t j = 0; j < fit->atoms.rows; j++) {
        if (is_kept[j] == 0)
            continue;
        memmove(ac_row(fit->atoms, kept), ac_row(fit->atoms, j), fit->atoms.cols * sizeof(float));
        fit->shares[kept++] = fit->shares[j];
    }
    fit->atoms.rows = kept;
}

static bool find_codes(ac_white_fit *fit, ac_error *error) {
    ac_coder_free(&fit->coder);
    if (fit->atoms.rows == 0) {
        ac_csr_clear(&fit->codes);
        for (size_t i = 0; i < fit->samples.rows; i++)
            if (!ac_csr_add_row(&fit->codes, (ac_sparse_row){0}, error))
                return false;
        return true;
    }
    /* Before the first estimate, every sample counts as noisier than the noise. */
    double variance = fit->variance > 0 ? fit->variance : fit->least_variance;
    ac_coding_settings coding = {.method = &ac_stepwise_method,
                                 .k = ac_max(fit->atoms.cols / 2, 1),
                                 .nonnegative = fit->task->coding.nonnegative,
                                 .noise = sqrt(variance),
                                 .shares = fit->shares,
                                 .is_robust = true};
    fit->coder = ac_coder_new(&coding, fit->atoms, error);
    return fit->coder && ac_coder_encode_parallel(fit->coder, fit->samples, &fit->codes, error);
}

static void estimate_variance(ac_white_fit *fit) {
    if (fit->task->coding.noise > 0)
        return;
    for (size_t i = 0; i < fit->samples.rows; i++)
        fit->scratch[i] = ac_variance_of_residual(fit->errors[i], fit->samples.cols,
                                                  ac_csr_row(&fit->codes, i).count);
    /* Each value of an atom takes one degree of freedom from the residuals. */
    double freedom = (double)ac_matrix_size(fit->samples) - (double)fit->codes.entries;
    double left = fmax(1 - (double)ac_matrix_size(fit->atoms) / fmax(freedom, 1), 0.5);
    double median = ac_median(fit->scratch, fit->samples.rows) / left;
    fit->variance = fmax(median, fmax(STEEPEST_FALL * fit->variance, fit->least_variance));
}

/* Twice the negative log-likelihood of the samples, with Gaussian weights, and the atoms' costs.
 * Unlike the prices, it counts a weight by its size, so it compares fits with unequal noise. */
static double total_cost(const ac_white_fit *fit) {
    double count = (double)fit->samples.rows;
    double cost = (double)ac_matrix_size(fit->samples) * log(fit->variance);
    for (size_t i = 0; i < fit->samples.rows; i++)
        cost += ac_white_residual_cost(fit, fit->errors[i]);
    for (size_t j = 0; j < fit->atoms.rows; j++) {
        ac_sparse_row users = ac_csr_row(&fit->users, j);
        double uses = (double)users.count;
        double energy = 0;
        for (size_t i = 0; i < users.count; i++)
            energy +=
                users.values[i] * users.values[i] / ac_white_own_variance(fit, users.columns[i]);
        cost += ac_white_atom_cost(fit, uses);
        if (uses > 0)
            cost += uses * (1 + log1p(energy / uses) - 2 * log(uses / count));
        if (uses < count)
            cost -= 2 * (count - uses) * log1p(-uses / count);
    }
    return cost;
}

typedef struct {
    ac_matrix products; /* A */
    ac_matrix pulls;    /* B */
} normal_equations;

AC_INLINE void add_sample_body(const normal_equations *sums, ac_sparse_row code, float weight,
                               const float *residual) {
    for (size_t i = 0; i < code.count; i++) {
        float factor = weight * code.values[i];
        float *products = ac_row(sums->products, code.columns[i]);
        for (size_t other = 0; other < code.count; other++)
            products[code.columns[other]] += factor * code.values[other];
        ac_add_scaled(ac_row(sums->pulls, code.columns[i]), factor, residual, sums->pulls.cols);
    }
}
AC_VECTORIZED(add_sample,
              (const normal_equations *sums, ac_sparse_row code, float weight,
               const float *residual),
              (sums, code, weight, residual))

/* `sums` may be NULL. */
static bool code_and_sum(ac_white_fit *fit, const normal_equations *sums, ac_error *error) {
    AC_SCRATCH arena = {0};
    float *residual = AC_NEW(&arena, float, fit->samples.cols);
    if (!ac_arena_check(&arena, error) || !ac_check_not_cancelled(error) || !find_codes(fit, error))
        return false;
    for (size_t i = 0; i < fit->samples.rows; i++) {
        ac_sparse_row code = ac_csr_row(&fit->codes, i);
        fit->errors[i] = ac_white_residual(fit, i, code, residual);
        double variance = fmax(ac_white_own_variance(fit, i), fit->least_variance);
        if (sums)
            add_sample(sums, code, (float)(1 / variance), residual);
    }
    if (!ac_csr_transpose(&fit->users, &fit->codes, fit->atoms.rows, error))
        return false;
    for (size_t j = 0; j < fit->atoms.rows; j++)
        fit->shares[j] = (float)(fmax((double)ac_csr_row(&fit->users, j).count, 0.5) /
                                 (double)fit->samples.rows);
    estimate_variance(fit);
    return true;
}

bool ac_white_code(ac_white_fit *fit, ac_error *error) {
    if (!code_and_sum(fit, NULL, error))
        return false;
    fit->cost = total_cost(fit);
    return true;
}

AC_INLINE void sweep_body(const normal_equations *sums, ac_matrix atoms, bool nonnegative,
                          ac_matrix changes) {
    for (size_t j = 0; j < atoms.rows; j++) {
        const float *products = ac_row(sums->products, j);
        float *change = ac_row(changes, j);
        if (!(products[j] > 0))
            continue;
        memcpy(change, ac_row(sums->pulls, j), atoms.cols * sizeof *change);
        for (size_t k = 0; k < atoms.rows; k++)
            if (products[k] != 0 && k != j)
                ac_add_scaled(change, -products[k], ac_row(changes, k), atoms.cols);
        ac_scale(change, 1 / products[j], atoms.cols);
        const float *atom = ac_row(atoms, j);
        for (size_t k = 0; nonnegative && k < atoms.cols; k++)
            change[k] = change[k] > -atom[k] ? change[k] : -atom[k];
    }
}
AC_VECTORIZED(sweep,
              (const normal_equations *sums, ac_matrix atoms, bool nonnegative, ac_matrix changes),
              (sums, atoms, nonnegative, changes))

static bool update_atoms(ac_white_fit *fit, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix atoms = fit->atoms;
    normal_equations sums = {ac_matrix_new(&arena, atoms.rows, atoms.rows),
                             ac_matrix_new(&arena, atoms.rows, atoms.cols)};
    ac_matrix changes = ac_matrix_new(&arena, atoms.rows, atoms.cols);
    if (!ac_arena_check(&arena, error) || !code_and_sum(fit, &sums, error))
        return false;
    for (int pass = 0; pass < SWEEPS; pass++)
        sweep(&sums, atoms, fit->is_nonnegative, changes);
    for (size_t j = 0; j < atoms.rows; j++) {
        float *moved = ac_row(changes, j);
        ac_add_scaled(moved, 1, ac_row(atoms, j), atoms.cols);
        double length = ac_norm(moved, atoms.cols);
        if (length > 0 && length < INFINITY)
            ac_unit(ac_row(atoms, j), moved, atoms.cols);
    }
    return true;
}

bool ac_white_refine(ac_white_fit *fit, int updates, ac_error *error) {
    for (int update = 0; update < updates; update++)
        if (!update_atoms(fit, error))
            return false;
    return ac_white_code(fit, error);
}
