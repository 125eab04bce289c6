#include "coding/lasso_to_error.h"

#include "coding/gram_pass.h"
#include "coding/lambda_search.h"

/* The squared residual is a difference of rounded numbers. If its error bound exceeds this share of
 * the goal, the solver in double takes over. */
#define MAX_ERROR_SHARE 4e-3

AC_INLINE void set_lambda(ac_lasso_problem *problem, const ac_atoms *atoms, double lambda,
                          float *restrict limits) {
    float factor = (float)lambda;
    const float *unit_limits = atoms->limits;
    for (size_t j = 0; j < atoms->padded; j++) {
        float limit = factor * unit_limits[j];
        bool is_usable = (unit_limits[j] < AC_BLOCKED) & (limit < AC_BLOCKED);
        limits[j] = is_usable ? limit : AC_BLOCKED;
    }
    memcpy(problem->open_limits, limits, atoms->padded * sizeof *limits);
    problem->limits = limits;
    problem->accepted_error =
        ac_accepted_error(problem->sample_length, lambda * atoms->least_limit);
}

/* Sets `projection` to G^-1 b, by which the weights fall as lambda rises, and returns b' G^-1 b. */
AC_INLINE double find_slope(ac_active_set *code, const ac_atoms *atoms) {
    for (size_t i = 0; i < code->count; i++)
        code->overlaps[i] = copysign(atoms->limits[code->atoms[i]], code->weights[i]);
    return ac_active_project(code);
}

/* Keeps the active atoms at their limits while lambda changes. One whose weight reaches zero
 * leaves. */
AC_INLINE void follow_path(ac_active_set *code, const ac_atoms *atoms, double change) {
    double sign = copysign(1, change);
    for (double left = fabs(change); code->count > 0;) {
        size_t leaving = SIZE_MAX;
        double step = ac_active_first_crossing(code, sign, left, &leaving);
        step = step > 0 ? step : 0;
        ac_active_move(code, sign * step);
        if (leaving == SIZE_MAX)
            return;
        left -= step;
        ac_active_remove(code, leaving);
        find_slope(code, atoms);
    }
}

/* With G w = c - l s on the active atoms, |x - U w|^2 = |x|^2 - w . (c + l s). */
AC_INLINE double squared_residual(const ac_lasso_problem *problem, double *error_bound) {
    const ac_active_set *code = &problem->code;
    double square = problem->sample_length * problem->sample_length;
    double size = problem->sample_length;
    for (size_t i = 0; i < code->count; i++) {
        double weight = code->weights[i];
        size_t atom = code->atoms[i];
        square -= weight * problem->correlations[atom] + fabs(weight) * problem->limits[atom];
        size += fabs(weight);
    }
    *error_bound = AC_LASSO_ROUNDING * size * size;
    return square;
}

AC_INLINE void solve_body(ac_lasso_problem *problem, const ac_atoms *atoms, double goal,
                          float *limits, double *lambda) {
    ac_lambda_search search =
        ac_start_lambda_search(goal, problem->sample_length, atoms->least_limit);
    *lambda = ac_first_lambda(&search, atoms->least_limit);
    for (int step = 0; step < AC_MAX_LAMBDA_STEPS; step++) {
        set_lambda(problem, atoms, *lambda, limits);
        ac_solve_lasso(problem);
        double error_bound;
        double square = squared_residual(problem, &error_bound);
        if (!problem->converged || error_bound > MAX_ERROR_SHARE * goal)
            break;
        /* Aiming a little low makes sure that the goal is reached. */
        square += error_bound;
        if (fabs(square - goal) <= error_bound / 2)
            return;
        double next = ac_next_lambda(&search, *lambda, square, find_slope(&problem->code, atoms));
        follow_path(&problem->code, atoms, next - *lambda);
        *lambda = next;
    }
    problem->converged = false;
}
AC_VECTORIZED(solve,
              (ac_lasso_problem * problem, const ac_atoms *atoms, double goal, float *limits,
               double *lambda),
              (problem, atoms, goal, limits, lambda))

double ac_solve_lasso_to_error(ac_lasso_problem *problem, const ac_atoms *atoms, double goal,
                               float *limits) {
    double lambda;
    solve(problem, atoms, goal, limits, &lambda);
    return lambda;
}
