/* The likelihood of counts against lgamma, and stepwise choices against every subset. */
#include "coding/count_likelihood.h"
#include "coding/count_stepwise.h"
#include "linalg/cpu.h"
#include "made_up_counts.h"

static long double log_probability(long double x, long double mean, long double r) {
    return lgammal(x + r) - lgammal(r) - lgammal(x + 1) + r * logl(r / (r + mean)) +
           (x > 0 ? x * logl(mean / (r + mean)) : 0);
}

static double log_uniform(double low, double high) {
    return low * pow(high / low, ac_random_uniform(&rng));
}

REPEATED_TEST(the_costs_are_those_of_the_negative_binomial, AC_CODE_LEVELS) {
    ac_limit_code((ac_code_level)round);
    for (int trial = 0; trial < 3000; trial++) {
        double r = (float)log_uniform(AC_LEAST_DISPERSION, AC_POISSON_DISPERSION);
        float x = floorf((float)log_uniform(0.3, 1e7));
        float mean =
            (x + 0.5F) * (float)(trial % 2 ? log_uniform(1e-4, 1e4) : log_uniform(0.99, 1.01));
        long double saturated = log_probability(x, x, r);
        double deviance = (double)(2 * (saturated - log_probability(x, mean, r)));
        NEAR(ac_count_deviance(&x, &mean, 1, r), deviance, 2e-3 + 1e-4 * deviance);
        long double poisson = x > 0 ? x * logl(x) - x - lgammal(x + 1.0L) : 0;
        NEAR(ac_count_saturated_cost(&x, 1, r), (double)(2 * (poisson - saturated)), 1e-3);
    }
}

/* A Poisson count n of a rate with a gamma prior has a closed marginal probability. */
TEST(a_rate_costs_what_its_integral_says) {
    for (int trial = 0; trial < 300; trial++) {
        float shape = (float)log_uniform(0.01, 10);
        float n = floorf((float)log_uniform(0.3, 1e4));
        double exposure = log_uniform(0.1, 1e3); /* the prior's mean is 1 */
        double all = (double)n + shape;
        float rate = (float)(all / (exposure + shape));
        double marginal = lgamma(all) - lgamma((double)shape) + shape * log((double)shape) -
                          all * log(exposure + shape);
        double at_rate = n * log((double)rate) - exposure * rate;
        double expected = 2 * (at_rate - marginal);
        NEAR(ac_count_rates_cost(&rate, &shape, &n, 1), expected, 2e-3 + 1e-5 * expected);
    }
}

REPEATED_TEST(the_dispersion_is_found_from_either_side, 4) {
    enum { SIZE = 20000 };
    int dispersion = round % 2 ? 1 : 20;
    float *counts = AC_NEW(&pool, float, SIZE);
    float *means = AC_NEW(&pool, float, SIZE);
    for (size_t i = 0; i < SIZE; i++) {
        means[i] = (float)log_uniform(0.1, 100);
        counts[i] = draw_count(means[i], dispersion);
    }
    ac_fitted_counts fit = {counts, means, AC_NEW(&pool, float, SIZE), SIZE};
    NEAR(ac_estimate_dispersion(fit, round < 2 ? 0.1 : 1e4), dispersion, 0.08 * dispersion);
}

static ac_count_solver solver_for(ac_matrix rows) {
    ac_count_atoms *atoms = AC_NEW(&pool, ac_count_atoms, 1);
    *atoms = ac_count_atoms_new(&pool, rows.rows, rows.cols);
    for (size_t atom = 0; atom < rows.rows; atom++) {
        ac_count_atoms_set(atoms, atom, ac_row(rows, atom));
        atoms->shares[atom] = 0.3F;
    }
    return ac_count_solver_new(&pool, atoms);
}

static ac_count_sample whole_row(ac_matrix counts, size_t row) {
    ac_count_sample sample = {.size = counts.cols, .counts = ac_row(counts, row)};
    for (size_t f = 0; f < counts.cols; f++)
        sample.total += sample.counts[f];
    return sample;
}

static double cost_of_subset(ac_count_solver *solver, unsigned subset) {
    ac_count_code *code = &solver->fit->code;
    code->size = 0;
    for (uint32_t atom = 0; subset >> atom; atom++) {
        code->atoms[code->size] = atom;
        code->amounts[code->size] = (float)solver->view.sample.total / 3;
        code->size += subset >> atom & 1;
    }
    ac_fit_amounts(&solver->view, solver->fit);
    return code->cost;
}

REPEATED_TEST(stepwise_choices_nearly_always_match_the_best_subset, 2 * AC_CODE_LEVELS) {
    enum { ATOMS = 6, ROWS = 100, PRICE = 1 };
    ac_limit_code((ac_code_level)(round / 2));
    int dispersion = round % 2 ? 1 : 30;
    ac_matrix atoms = spiky_atoms(ATOMS, 45);
    ac_matrix counts = planted_counts(atoms, ROWS, round % 2 ? 40 : 3000, dispersion);
    ac_count_solver solver = solver_for(atoms);
    const float prices[ATOMS] = {PRICE, PRICE, PRICE, PRICE, PRICE, PRICE};
    size_t missed = 0;
    for (size_t row = 0; row < ROWS; row++) {
        ac_count_view_set(&solver.view, whole_row(counts, row), dispersion);
        double best = INFINITY;
        for (unsigned subset = 1; subset < 1 << ATOMS; subset++)
            best = fmin(best, cost_of_subset(&solver, subset) + PRICE * __builtin_popcount(subset));
        solver.fit->code.size = 0;
        ac_choose_count_atoms(&solver, prices);
        missed += solver.fit->code.cost + PRICE * (double)solver.fit->code.size > best + 1;
    }
    ck_assert_uint_le(missed, 3);
}

TEST(pooled_zeros_cost_the_same_under_poisson_noise) {
    enum { FEATURES = 500 };
    ac_matrix atoms = spiky_atoms(4, FEATURES);
    ac_matrix counts = planted_counts(atoms, 20, 50, 5);
    ac_count_solver solver = solver_for(atoms);
    float means[FEATURES] = {0};
    float listed[FEATURES];
    uint32_t features[FEATURES];
    for (size_t row = 0; row < counts.rows; row++) {
        ac_count_sample whole = whole_row(counts, row);
        ac_count_view_set(&solver.view, whole, AC_POISSON_DISPERSION);
        double cost = cost_of_subset(&solver, 15);
        ac_count_sample few = ac_pool_zeros(whole, means, AC_POISSON_DISPERSION, features, listed);
        ck_assert(few.rest_is_zero && few.size < 80);
        ac_count_view_set(&solver.view, few, AC_POISSON_DISPERSION);
        NEAR(cost_of_subset(&solver, 15), cost, 0.05);
    }
}

TEST(the_covariance_inverts_the_information) {
    enum { ATOMS = 5 };
    const int dispersion = 10;
    ac_matrix atoms = spiky_atoms(ATOMS, 37);
    ac_count_sample sample = whole_row(planted_counts(atoms, 1, 500, dispersion), 0);
    ac_count_solver solver = solver_for(atoms);
    ac_count_view_set(&solver.view, sample, dispersion);
    cost_of_subset(&solver, (1 << ATOMS) - 1);
    ac_count_fit_covariance(solver.fit, solver.covariance);
    const float *amounts = solver.fit->code.amounts;
    for (size_t i = 0; i < ATOMS; i++) {
        for (size_t j = 0; j < ATOMS; j++) {
            double product = solver.covariance[i * ATOMS + j];
            for (size_t f = 0; f < atoms.cols; f++) {
                double mean = solver.fit->means[f];
                double weight = sample.counts[f] / mean / (mean + mean * mean / dispersion);
                for (size_t k = 0; k < ATOMS; k++)
                    product += weight * amounts[i] * ac_row(atoms, i)[f] * amounts[k] *
                               ac_row(atoms, k)[f] * solver.covariance[k * ATOMS + j];
            }
            NEAR(product, i == j, 1e-3);
        }
    }
}
