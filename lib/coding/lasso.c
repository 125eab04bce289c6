/* The problem is
 *     minimize 0.5 |x - sum_j w_j u_j|^2 + sum_j l_j |w_j|,
 * for unit atoms u_j with limits l_j. At its optimum, the residual's correlation r_j = u_j . x -
 * (G w)_j equals l_j sign(w_j) for the active atoms S, and lies within +-l_j for the others. Those
 * are the KKT conditions.
 *
 * An atom j above its limit enters with the sign s of r_j. With p = G_SS^-1 G_Sj, the move
 *     w_j += s t,    w_S -= s t p
 * keeps every active atom at its limit, and lowers |r_j| by t (1 - G_jS p). It ends when j reaches
 * its limit too, and an active atom whose weight crosses zero on the way leaves. Every move lowers
 * the objective. This is Goldfarb and Idnani's (1983) active-set method, applied to the lasso's
 * dual. */
#include "coding/lasso.h"

#include "coding/gram_pass.h"

#include <math.h>

/* An atom's squared distance from the span of the active ones is never taken as less than the
 * Gram matrix's rounding. A dependent atom then moves along the null direction until another
 * leaves, with no case of its own. */
#define MIN_REMAINDER 3e-7

/* After a pass, the other violators that it found enter too if they still have this share of the
 * worst one's excess. Weaker ones mostly leave again. */
#define WORTH_ENTERING 0.2

AC_INLINE const float *gram_row_of(const ac_lasso_problem *problem, size_t atom) {
    return problem->lazy_gram ? ac_lazy_gram_row(problem->lazy_gram, atom)
                              : ac_row(problem->gram, atom);
}

/* The squared distance from the active atoms' span, of the atom whose overlaps are set. */
AC_INLINE double find_remainder(ac_active_set *code) {
    double remainder = 1 - ac_active_project(code);
    return remainder > MIN_REMAINDER ? remainder : MIN_REMAINDER;
}

AC_INLINE void start_from_body(ac_lasso_problem *problem, const double *weights, size_t count) {
    ac_active_set *code = &problem->code;
    code->count = 0;
    for (size_t atom = 0; atom < count; atom++) {
        code->gram_rows[atom] = gram_row_of(problem, atom);
        ac_active_overlap(code, atom);
        ac_active_add(code, atom, weights[atom], find_remainder(code));
    }
}
AC_VECTORIZED(start_from, (ac_lasso_problem * problem, const double *weights, size_t count),
              (problem, weights, count))

void ac_start_lasso_from(ac_lasso_problem *problem, const double *weights, size_t count) {
    start_from(problem, weights, count);
}

AC_INLINE bool enter(ac_lasso_problem *problem, size_t atom, double sign, double excess) {
    ac_active_set *code = &problem->code;
    const float *gram_row = gram_row_of(problem, atom);
    ac_fetch_row(gram_row, problem->gram.cols * sizeof *gram_row);
    for (double weight = 0;;) {
        double remainder = find_remainder(code);
        size_t leaving = SIZE_MAX;
        double step = ac_active_first_crossing(code, sign, excess / remainder, &leaving);
        if (!(step > 0) || (leaving == SIZE_MAX && code->count == code->capacity)) {
            if (leaving == SIZE_MAX && weight == 0)
                return false;
            step = 0; /* a tie: this weight reached zero together with the last one */
        }
        ac_active_move(code, sign * step);
        weight += sign * step;
        if (leaving == SIZE_MAX) {
            code->gram_rows[code->count] = gram_row;
            ac_active_add(code, atom, weight, remainder);
            problem->open_limits[atom] = AC_BLOCKED;
            return true;
        }
        excess -= step * remainder;
        problem->open_limits[code->atoms[leaving]] = problem->limits[code->atoms[leaving]];
        ac_active_remove(code, leaving);
    }
}

/* The active atoms are at their limits by construction; this catches a drifted inverse. */
AC_INLINE bool active_atoms_hold(ac_lasso_problem *problem) {
    ac_active_set *code = &problem->code;
    bool hold = true;
    for (size_t i = 0; i < code->count; i++) {
        size_t atom = code->atoms[i];
        double residual = problem->correlations[atom] - ac_active_overlap(code, atom);
        hold &= fabs(residual - copysign(problem->limits[atom], code->weights[i])) <=
                problem->accepted_error;
    }
    return hold;
}

AC_INLINE void solve_body(ac_lasso_problem *problem) {
    ac_active_set *code = &problem->code;
    bool one_sided = problem->nonnegative;
    bool moved = true;
    double tolerance = 0;
    for (size_t i = 0; i < code->count; i++)
        problem->open_limits[code->atoms[i]] = AC_BLOCKED;
    for (size_t passes_left = 100 + 50 * code->capacity; moved && passes_left > 0; passes_left--) {
        double size = problem->sample_length;
        for (size_t i = 0; i < code->count; i++) {
            code->factors[i] = (float)code->weights[i];
            size += fabs(code->weights[i]);
        }
        tolerance = AC_LASSO_ROUNDING * size;
        uint32_t violators[AC_MAX_VIOLATORS];
        ac_gram_pass pass = {problem->correlations, code->gram_rows, code->factors, code->count,
                             problem->gram.cols};
        size_t count =
            ac_pass_violators(&pass, problem->open_limits, one_sided, (float)tolerance, violators);

        moved = false;
        double required = tolerance / 2;
        for (size_t i = 0; i < count; i++) {
            size_t atom = violators[i];
            double residual = problem->correlations[atom] - ac_active_overlap(code, atom);
            double excess = (one_sided ? residual : fabs(residual)) - problem->limits[atom];
            if (excess <= required)
                continue;
            if (!enter(problem, atom, copysign(1, residual), excess)) {
                tolerance = fmax(tolerance, excess);
            } else if (!moved) {
                moved = true;
                required += WORTH_ENTERING * excess;
            }
        }
    }
    problem->converged =
        !moved && tolerance <= problem->accepted_error && active_atoms_hold(problem);
    for (size_t i = 0; i < code->count; i++)
        problem->open_limits[code->atoms[i]] = problem->limits[code->atoms[i]];
}
AC_VECTORIZED(solve, (ac_lasso_problem * problem), (problem))

void ac_solve_lasso(ac_lasso_problem *problem) {
    solve(problem);
}
