/* Orthogonal matching pursuit on the Gram matrix. Each step adds an atom, refits, and updates every
 * atom's residual correlation and its squared distance from the span of the chosen ones. `omp`
 * takes the largest correlation; `ormp` divides its square by that distance, which gives the fall
 * in the squared residual. */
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
        int32_t bits;
        memcpy(&bits, &score, sizeof bits);
        best = bits > best ? bits : best;
    }
    uint32_t chosen = UINT32_MAX;
    float best_score;
    memcpy(&best_score, &best, sizeof best);
    for (uint32_t j = 0; j < (uint32_t)size; j++) {
        uint32_t candidate = j | -(uint32_t)(direction[j] != best_score);
        chosen = candidate < chosen ? candidate : chosen;
    }
    return best > 0 && chosen < size ? chosen : SIZE_MAX;
}

AC_INLINE void solve_body(ac_coding_problem *problem) {
    ac_active_set *code = &problem->code;
    /* On a unit sample, squares neither overflow nor vanish. */
    double scale = 1 / problem->sample_length;
    for (size_t j = 0; j < problem->gram.cols; j++) {
        problem->correlations[j] = (float)(problem->correlations[j] * scale);
        problem->remainders[j] = problem->limits[j] < AC_BLOCKED ? 1 : 0;
        problem->direction[j] = 0;
    }
    code->count = 0;
    double step = 0, remainder = 1, size = 1;
    while (code->count < code->capacity) {
        float noise = (float)(ROUNDING * size);
        size_t atom =
            problem->settings.method == AC_ORMP
                ? update_and_choose(problem, (float)step, (float)(1 / remainder), noise, true)
                : update_and_choose(problem, (float)step, (float)(1 / remainder), noise, false);
        if (atom == SIZE_MAX)
            break;
        const float *gram_row = ac_row(problem->gram, atom);
        problem->remainders[atom] = 0;
        ac_active_overlap(code, atom);
        remainder = fmax(gram_row[atom] - ac_active_project(code), MIN_REMAINDER);
        step = problem->correlations[atom] / remainder;
        size = 1 + fabs(step);
        for (size_t i = 0; i < code->count; i++) {
            code->weights[i] -= step * code->projection[i];
            code->factors[i] = (float)code->projection[i];
            size += fabs(code->weights[i]);
        }
        if (code->count + 1 < code->capacity)
            ac_pass_store(&(ac_gram_pass){gram_row, code->gram_rows, code->factors, code->count,
                                          problem->gram.cols},
                          problem->direction);
        ac_active_add(code, atom, gram_row, step, remainder);
    }
    for (size_t i = 0; i < code->count; i++)
        code->weights[i] *= problem->sample_length;
    problem->converged = true;
}
AC_VECTORIZED(solve, (ac_coding_problem * problem), (problem))

void ac_solve_pursuit(ac_coding_problem *problem) {
    solve(problem);
}
