/* Stepwise codes under white noise. stepwise_rule.c has the mathematics, and pursuit.c does the
 * steps. This file sets the prices, and estimates the noise where it is not given. */
#include "coding/stepwise.h"

#include "coding/count_method.h"
#include "coding/pursuit.h"
#include "coding/stepwise_rule.h"
#include "linalg/median.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

/* Without shares, a code is taken to have this many atoms, each as likely as any other. */
#define USUAL_NONZEROS 3.0

/* The scan for the noise's variance divides it by 3 this often, from the rows' mean square. */
enum { SCAN_STEPS = 14, SCAN_ROWS = 96, REFINEMENTS = 3 };

static float price_of(const ac_coding_settings *settings, size_t atom, size_t atom_count) {
    double usual = USUAL_NONZEROS / (double)atom_count;
    return (float)ac_atom_price(settings->shares ? fmax(settings->shares[atom], 1e-9) : usual);
}

typedef struct {
    const ac_coding_settings *settings;
    ac_stepwise_rule rule;
    void *pursuit;
} stepwise_solver;

static void *new_solver(ac_arena *arena, const ac_coding_settings *settings,
                        const ac_atoms *atoms) {
    size_t count = atoms->rows.rows;
    float *prices = AC_NEW(arena, float, count);
    stepwise_solver *solver = AC_NEW(arena, stepwise_solver, 1);
    if (!prices || !solver)
        return NULL;
    for (size_t j = 0; j < count; j++)
        prices[j] = price_of(settings, j, count);
    *solver = (stepwise_solver){
        settings, .rule = {.prices = prices, .most_atoms = settings->is_robust ? settings->k : 0}};
    solver->pursuit = ac_stepwise_pursuit_new(arena, settings, atoms, &solver->rule);
    return solver;
}

static bool solve(void *context, ac_code_block *block, ac_error *error) {
    stepwise_solver *solver = context;
    const ac_coding_settings *settings = solver->settings;
    solver->rule.variance = settings->noise * settings->noise;
    solver->rule.robust_cols =
        settings->is_robust ? ac_robust_cols(ac_observed_count(block->atoms)) : 0;
    /* Non-negative atoms overlap so much that a first atom hides the need for the next. */
    solver->rule.is_exhaustive =
        settings->nonnegative && block->atoms->is_nonnegative && !settings->is_robust;
    return ac_ormp_method.solve(solver->pursuit, block, error);
}

double ac_variance_of_residual(double squared_error, size_t observed, size_t nonzeros) {
    /* The median of a chi-squared variable, by Wilson and Hilferty's formula. */
    double freedom = observed > nonzeros ? (double)(observed - nonzeros) : 1;
    double root = 1 - 2 / (9 * freedom);
    return squared_error / (freedom * root * root * root);
}

/* How well the codes at one noise level describe the samples. */
typedef struct {
    double variance; /* the median of the samples' estimates */
    double cost;     /* twice the negative log-likelihood, with Gaussian weights */
    size_t nonzeros;
} noise_fit;

typedef struct {
    const ac_calibration *task;
    float *residual;
    double *variances;
    ac_csr codes;
} noise_search;

static void free_search(noise_search *search) {
    ac_csr_free(&search->codes);
}

/* The squares of a code's weights for unit atoms go to `energy`. */
static double squared_error_of(noise_search *search, const float *sample, ac_sparse_row code,
                               size_t *observed, double *energy) {
    const ac_atoms *atoms = search->task->atoms;
    size_t cols = atoms->rows.cols;
    memcpy(search->residual, sample, cols * sizeof *sample);
    *energy = 0;
    for (size_t i = 0; i < code.count; i++) {
        double weight = (double)code.values[i] * atoms->lengths[code.columns[i]];
        ac_add_scaled(search->residual, -code.values[i], ac_row(atoms->rows, code.columns[i]),
                      cols);
        *energy += weight * weight;
    }
    *observed = 0;
    for (size_t k = 0; k < cols; k++)
        *observed += !isnan(sample[k]);
    ac_zero_missing(search->residual, search->residual, cols);
    return ac_dot_exact(search->residual, search->residual, cols);
}

static bool fit_at(noise_search *search, ac_matrix samples, double variance, noise_fit *fit,
                   ac_error *error) {
    const ac_calibration *task = search->task;
    task->settings->noise = sqrt(variance);
    if (!task->encode(task->coder, samples, &search->codes, error))
        return false;
    size_t count = 0;
    fit->cost = 0;
    for (size_t row = 0; row < samples.rows; row++) {
        ac_sparse_row code = ac_csr_row(&search->codes, row);
        size_t observed;
        double energy;
        double squared_error =
            squared_error_of(search, ac_row(samples, row), code, &observed, &energy);
        if (squared_error + energy == 0)
            continue;
        search->variances[count++] = ac_variance_of_residual(squared_error, observed, code.count);
        double nonzeros = (double)code.count;
        fit->cost += squared_error / variance + (double)observed * log(variance);
        if (code.count)
            fit->cost += nonzeros * (1 + log1p(energy / nonzeros / variance) - ac_atom_price(1));
        for (size_t i = 0; i < code.count; i++)
            fit->cost += price_of(task->settings, code.columns[i], task->atoms->rows.rows);
    }
    fit->nonzeros = search->codes.entries;
    fit->variance = count ? ac_median(search->variances, count) : 0;
    return true;
}

static double mean_square(ac_matrix samples) {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < ac_matrix_size(samples); i++) {
        sum += isnan(samples.data[i]) ? 0 : (double)samples.data[i] * samples.data[i];
        count += !isnan(samples.data[i]);
    }
    return sum > 0 ? sum / count : 1;
}

/* The variance of the residuals cannot settle the noise alone: at a high level no atom enters, and
 * at a low one the codes fit the noise. So a scan finds the most likely level, and the residuals
 * only refine it. */
static bool estimate_noise(const ac_calibration *task, ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_SCOPED(free_search)
    noise_search search = {task, AC_NEW(&arena, float, task->samples.cols),
                           .variances = AC_NEW(&arena, double, task->samples.rows)};
    if (!ac_arena_check(&arena, error))
        return false;
    double highest = mean_square(task->samples);
    double variance = highest;
    double least_cost = INFINITY;
    noise_fit fit;
    double last_cost = INFINITY;
    for (int step = 0, rises = 0; step <= SCAN_STEPS && rises < 3; step++) {
        double trial = highest * pow(3, -step);
        if (!fit_at(&search, ac_row_range(task->samples, 0, SCAN_ROWS), trial, &fit, error))
            return false;
        /* The lowest levels give the longest codes, so the scan ends once it is past the best. */
        rises = fit.cost > last_cost && fit.nonzeros > 0 ? rises + 1 : 0;
        last_cost = fit.cost;
        if (fit.cost < least_cost) {
            least_cost = fit.cost;
            variance = trial;
        }
    }
    double lowest = variance / 3;
    for (int step = 0; step < REFINEMENTS; step++) {
        if (!fit_at(&search, task->samples, variance, &fit, error))
            return false;
        variance = fmax(fit.variance, lowest);
    }
    task->settings->noise = sqrt(variance);
    return true;
}

const ac_coding_method ac_stepwise_method = {.name = "stepwise",
                                             .uses_noise = true,
                                             .for_counts = &ac_count_method,
                                             .new_solver = new_solver,
                                             .estimate_noise = estimate_noise,
                                             .solve = solve};
