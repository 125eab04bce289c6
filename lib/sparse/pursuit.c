/* Orthogonal matching pursuit on the Gram matrix. Each step adds an atom, refits, and updates every
 * atom's residual correlation and its squared distance from the span of the chosen ones. `omp`
 * takes the largest correlation; `ormp` divides its square by that distance, which gives the fall
 * in the squared residual. */
#include "linalg/fast_math.h"
#include "sparse/gram_pass.h"
#include "sparse/problem.h"

#include <math.h>

/* Closer to the span than this, an atom's distance is mostly rounding. */
#define MIN_REMAINDER 1e-5F

/* Correlations below this share of the sample's length plus the code's L1 norm are rounding. */
#define ROUNDING 5e-7

/* Applies one step, writes each atom's score over `direction`, and returns the best atom. */
AC_INLINE size_t update_and_choose(ac_coding_problem *problem, float step, float inverse_remainder,
                                   float noise, bool by_gain) {
    float *restrict correlations = problem->correlations,
                    *restrict remainders = problem->remainders,
                    *restrict direction = problem->direction;
    size_t size = problem->gram.cols;
    int32_t best = 0; /* floats that are not negative order as their bits do */
    for (size_t j = 0; j < size; j++) {
        float correlation = correlations[j] -= step * direction[j];
        float remainder = remainders[j] -= inverse_remainder * direction[j] * direction[j];
        float score = by_gain ? correlation * correlation / remainder : fabsf(correlation);
        direction[j] = score =
            ((remainder > MIN_REMAINDER) & (fabsf(correlation) > noise)) ? score : 0;
        int32_t bits = ac_bits_of_float(score);
        best = bits > best ? bits : best;
    }
    uint32_t chosen = UINT32_MAX;
    float best_score = ac_float_of_bits(best);
    for (uint32_t j = 0; j < (uint32_t)size; j++) {
        uint32_t candidate = j | -(uint32_t)(direction[j] != best_score);
        chosen = candidate < chosen ? candidate : chosen;
    }
    return best > 0 && chosen < size ? chosen : SIZE_MAX;
}

AC_INLINE void start_body(ac_coding_problem *problem) {
    /* On a unit sample, squares neither overflow nor vanish. */
    double scale = 1 / problem->sample_length;
    for (size_t j = 0; j < problem->gram.cols; j++) {
        problem->correlations[j] = (float)(problem->correlations[j] * scale);
        problem->remainders[j] = problem->limits[j] < AC_BLOCKED ? 1 : 0;
        problem->direction[j] = 0;
    }
    problem->code.count = 0;
    problem->step = 0;
    problem->remainder = problem->size = 1;
}
AC_VECTORIZED(start, (ac_coding_problem * problem), (problem))

AC_INLINE void choose_body(ac_coding_problem *problem, size_t *atom) {
    float step = (float)problem->step, inverse = (float)(1 / problem->remainder),
          noise = (float)(ROUNDING * problem->size);
    *atom = problem->settings.method == AC_ORMP
                ? update_and_choose(problem, step, inverse, noise, true)
                : update_and_choose(problem, step, inverse, noise, false);
}
AC_VECTORIZED(choose, (ac_coding_problem * problem, size_t *atom), (problem, atom))

AC_INLINE void take(ac_coding_problem *problem, size_t atom) {
    ac_active_set *code = &problem->code;
    double remainder = 1 - ac_active_project(code);
    problem->remainders[atom] = 0;
    problem->remainder = remainder > MIN_REMAINDER ? remainder : MIN_REMAINDER;
    double step = problem->step = problem->correlations[atom] / problem->remainder,
           size = 1 + fabs(step);
    for (size_t i = 0; i < code->count; i++) {
        code->weights[i] -= step * code->projection[i];
        code->factors[i] = (float)code->projection[i];
        size += fabs(code->weights[i]);
    }
    problem->size = size;
    ac_active_add(code, atom, step, problem->remainder);
}

void ac_pursuit_start(ac_coding_problem *problem) {
    start(problem);
}

size_t ac_pursuit_choose(ac_coding_problem *problem) {
    size_t atom;
    choose(problem, &atom);
    return atom;
}

void ac_pursuit_take(ac_coding_problem *problem, size_t atom) {
    take(problem, atom);
}

void ac_pursuit_finish(ac_coding_problem *problem) {
    for (size_t i = 0; i < problem->code.count; i++)
        problem->code.weights[i] *= problem->sample_length;
    problem->converged = true;
}

AC_INLINE void solve_body(ac_coding_problem *problem) {
    ac_active_set *code = &problem->code;
    start_body(problem);
    for (size_t atom; code->count < code->capacity;) {
        choose_body(problem, &atom);
        if (atom == SIZE_MAX)
            break;
        const float *gram_row = ac_row(problem->gram, atom);
        ac_active_overlap(code, atom);
        code->gram_rows[code->count] = gram_row;
        take(problem, atom);
        if (code->count < code->capacity)
            ac_pass_store(&(ac_gram_pass){gram_row, code->gram_rows, code->factors, code->count - 1,
                                          problem->gram.cols},
                          problem->direction);
    }
    ac_pursuit_finish(problem);
}
AC_VECTORIZED(solve, (ac_coding_problem * problem), (problem))

void ac_solve_pursuit(ac_coding_problem *problem) {
    solve(problem);
}
