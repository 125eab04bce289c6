/* The problem is to minimize |x - sum_j w_j u_j| over codes of at most k unit atoms. Each step adds
 * one atom and refits all weights by least squares.
 *
 * For every atom j it keeps c_j, the correlation with the residual, and d_j, the squared distance
 * from the span of the chosen atoms. `omp` (Pati, Rezaiifar and Krishnaprasad 1993) takes the
 * largest |c_j|. `ormp` (Cotter, Adler, Rao and Kreutz-Delgado 1999) takes the largest c_j^2 / d_j,
 * which is the fall in the squared residual. If v is what that span leaves of the new atom i, the
 * update is
 *     c_j -= (c_i / d_i) (u_j . v),    d_j -= (u_j . v)^2 / d_i.
 * With coding.error, it also stops once those falls have brought the residual low enough.
 *
 * A non-negative code takes only atoms with c_j > 0, and its refit is that of Lawson and Hanson's
 * NNLS (Nguyen, Idier, Soussen and Djermoune 2019). While a least squares weight is not positive,
 * the last positive weights move towards those, and the atom that reaches zero first leaves. Its
 * leaving is the update above in reverse.
 *
 * Rounding adds about e^2 E to the squared error of each correlation, where e is GRAM_ERROR and E
 * sums the squared changes of the weights. The weights then miss the least squares fit by e^2 E T
 * in the squared residual, where T is the trace of the inverse of the code's Gram matrix. A step is
 * refused unless that is far below both its gain and the residual. So every step that is taken
 * lowers the true residual, and whether it is taken does not depend on k. */
#include "coding/pursuit_core.h"

#include "coding/rounds.h"
#include "linalg/chosen_dots.h"

#include <math.h>

/* Correlations below this share of the sample's length plus the code's L1 norm are rounding. */
#define ROUNDING 5e-7

/* The error of a product of unit vectors with up to this many terms. It grows as the root of their
 * number. */
#define GRAM_ERROR 2e-7
enum { GRAM_ERROR_TERMS = 128 };

/* The estimate is of first order in e T, so it holds only up to this T. */
#define MAX_INVERSE_TRACE 2e5

/* A step may miss the fit by this share of its gain, and by this share of the residual plus this
 * share of the sample's squared length. */
#define MISS_SHARE 1e-2
#define MISS_FLOOR 1e-9

/* A gain below this share of the squared residual is not worth the solver in double. */
#define NEGLIGIBLE_GAIN 1e-5

ac_pursuit ac_pursuit_new(ac_arena *arena, const ac_atoms *atoms, size_t capacity, bool has_gram,
                          bool by_gain, bool nonnegative) {
    return (ac_pursuit){.code = ac_active_set_new(arena, capacity, has_gram),
                        .unit = has_gram ? NULL : AC_NEW(arena, float, atoms->units.cols),
                        .positive = nonnegative ? AC_NEW(arena, double, capacity) : NULL,
                        .update = {.remainders = AC_NEW(arena, float, atoms->padded),
                                   .by_gain = by_gain,
                                   .one_sided = nonnegative}};
}

void ac_pursuit_pose(ac_pursuit *problem, const ac_atoms *atoms, double sample_length,
                     float *correlations, double allowed, const ac_stepwise_rule *rule) {
    problem->atoms = atoms;
    problem->sample_length = sample_length;
    problem->enough = allowed / (sample_length * sample_length);
    problem->unexplained = 1;
    problem->size = 1;
    problem->travel = 1;
    problem->inverse_trace = 0;
    problem->code.count = 0;
    problem->most_atoms = ac_min(problem->code.capacity, ac_observed_count(atoms));
    /* Every entry lowers the residual, so only rounding could make atoms come and go for ever. */
    problem->entries_left = sample_length > 0 ? 100 + 10 * problem->code.capacity : 0;
    problem->update.correlations = correlations;
    problem->is_cut_short = false;
    problem->refused = SIZE_MAX;
    if (!rule)
        return;
    problem->stepwise = *rule;
    problem->stepwise.variance /= sample_length * sample_length;
    if (rule->robust_cols > 0)
        problem->stepwise.robust_cols = ac_robust_cols(ac_observed_count(atoms));
    if (!ac_stepwise_begin(&problem->stepwise))
        problem->entries_left = 0;
}

/* Returns a pass that changes nothing, and only chooses an atom. */
AC_INLINE ac_gram_pass idle_pass(ac_pursuit *problem) {
    ac_pursuit_step *update = &problem->update;
    update->step = 0;
    update->inverse_remainder = 0;
    update->noise = (float)(ROUNDING * problem->size);
    return (ac_gram_pass){.base = update->remainders, .size = problem->atoms->padded};
}

AC_INLINE ac_gram_pass start(ac_pursuit *problem) {
    float *restrict correlations = problem->update.correlations;
    float *restrict remainders = problem->update.remainders;
    const float *limits = problem->atoms->limits;
    double scale = 1 / problem->sample_length;
    for (size_t j = 0, count = problem->atoms->padded; j < count; j++) {
        correlations[j] = (float)(correlations[j] * scale);
        remainders[j] = limits[j] < AC_BLOCKED ? 1 : 0;
    }
    return idle_pass(problem);
}

/* Projects an atom on the code's span, and returns its squared distance from that. */
AC_INLINE double project(ac_pursuit *problem, size_t atom) {
    ac_active_set *code = &problem->code;
    const ac_atoms *atoms = problem->atoms;
    if (code->gram_rows) {
        for (size_t i = 0; i < code->count; i++)
            code->overlaps[i] = code->gram_rows[i][atom];
    } else {
        float *dots = code->factors; /* free until the next move */
        ac_masked_unit(atoms, atom, problem->unit);
        ac_chosen_dots(atoms->units, code->atoms, code->count, problem->unit, dots);
        for (size_t i = 0; i < code->count; i++)
            code->overlaps[i] = dots[i] * ac_mask_scale(atoms, code->atoms[i]);
    }
    return 1 - ac_active_project(code);
}

/* The squared length of the change in all weights when the atom last projected gains a weight of 1.
 */
AC_INLINE double leverage(const ac_active_set *code) {
    ac_double4 sums = {1, 0, 0, 0};
    for (size_t i = 0; i < code->count; i += 4)
        sums += *(const ac_double4 *)(code->projection + i) *
                *(const ac_double4 *)(code->projection + i);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Updates E and T for a move with the atom last projected. */
AC_INLINE void note_rounding(ac_pursuit *problem, double step, double remainder) {
    double spread = leverage(&problem->code);
    problem->travel += step * step * spread;
    problem->inverse_trace += spread / remainder;
}

AC_INLINE bool is_trusted(const ac_pursuit *problem, double gain) {
    double terms = (double)ac_max(problem->atoms->units.cols, GRAM_ERROR_TERMS) / GRAM_ERROR_TERMS;
    double miss = GRAM_ERROR * GRAM_ERROR * terms * problem->travel * problem->inverse_trace;
    /* Nothing needs to be resolved below the noise, and no residual below the goal. */
    double noise = problem->stepwise.variance;
    double left = problem->unexplained - gain;
    double resolved = left > problem->enough ? left : problem->enough;
    return problem->inverse_trace <= MAX_INVERSE_TRACE && miss <= MISS_SHARE * (gain + noise) &&
           miss <= MISS_SHARE * (resolved + noise) + MISS_FLOOR;
}

/* Adds `step` times v to the fit. The remainder is negative for an atom that leaves. */
AC_INLINE void move(ac_pursuit *problem, size_t atom, double step, double remainder) {
    ac_active_set *code = &problem->code;
    double size = 1 + fabs(step);
    for (size_t i = 0; i < code->count; i++) {
        code->weights[i] -= step * code->projection[i];
        code->factors[i] = (float)code->projection[i];
        size += fabs(code->weights[i]);
    }
    problem->size = size;
    problem->unexplained -= step * step * remainder;
    problem->changed = atom;
    problem->others = code->count;
    problem->update.remainders[atom] = 0;
    problem->update.step = (float)step;
    problem->update.inverse_remainder = (float)(1 / remainder);
    problem->update.noise = (float)(ROUNDING * size);
}

/* The squared residual is a difference of rounded numbers, and may be off by this much. */
AC_INLINE double residual_margin(const ac_pursuit *problem) {
    return 4 * ROUNDING * (problem->size > problem->travel ? problem->size : problem->travel);
}

/* Where float32 can take no further step: whether some atom could still lower the residual
 * noticeably, given the rounding in its c and d. It spoils c. */
static bool may_hide_gain(ac_pursuit *problem) {
    double left = problem->unexplained - residual_margin(problem);
    if (left <= 0)
        return !problem->stepwise.prices;
    float *correlations = problem->update.correlations;
    const float *remainders = problem->update.remainders;
    const float *limits = problem->atoms->limits;
    float noise = problem->update.noise;
    float negative_factor = problem->positive ? 1 : -1;
    float negligible = (float)(NEGLIGIBLE_GAIN * left);
    for (size_t i = 0; i < problem->code.count; i++)
        correlations[problem->code.atoms[i]] = NAN; /* fails every comparison */
    int found = 0;
    for (size_t j = 0; j < problem->atoms->padded; j++) {
        float most = correlations[j] * (correlations[j] < 0 ? negative_factor : 1) + noise;
        found |= (most > 0) & (most * most > negligible * (remainders[j] - AC_MIN_REMAINDER)) &
                 (limits[j] < AC_BLOCKED);
    }
    return found;
}

AC_INLINE void fetch_gram_row(ac_pursuit *problem, size_t atom) {
    const ac_atoms *atoms = problem->atoms;
    ac_active_set *code = &problem->code;
    code->gram_rows[code->count] = ac_row(atoms->gram, atom);
    ac_fetch_row(code->gram_rows[code->count], atoms->padded * sizeof(float));
}

/* Returns false, with the code as it was, if float32 cannot be trusted with the step. */
AC_INLINE bool take(ac_pursuit *problem, size_t atom) {
    ac_active_set *code = &problem->code;
    ac_stepwise_rule *rule = &problem->stepwise;
    if (code->gram_rows)
        fetch_gram_row(problem, atom);
    double remainder = project(problem, atom);
    remainder = remainder > AC_MIN_REMAINDER ? remainder : AC_MIN_REMAINDER;
    double step = problem->update.correlations[atom] / remainder;
    double gain = step * step * remainder;
    note_rounding(problem, step, remainder);
    if (!is_trusted(problem, gain)) {
        problem->refused = atom;
        bool is_wanted =
            !rule->prices || rule->is_exhaustive || gain > rule->prices[atom] * rule->variance;
        problem->is_cut_short = is_wanted && may_hide_gain(problem);
        return false;
    }
    if (problem->positive) {
        memcpy(problem->positive, code->weights, code->count * sizeof *code->weights);
        problem->positive[code->count] = 0;
    }
    move(problem, atom, step, remainder);
    ac_active_add(code, atom, step, remainder);
    if (--problem->entries_left == 0)
        problem->is_cut_short = true;
    if (rule->prices && !ac_stepwise_note_entry(rule, atom, problem->unexplained))
        problem->entries_left = 0;
    return true;
}

AC_INLINE bool has_wrong_sign(const ac_pursuit *problem) {
    bool found = false;
    for (size_t i = 0; problem->positive && i < problem->code.count; i++)
        found |= !(problem->code.weights[i] > 0);
    return found;
}

/* Of the atoms with a wrong sign, the one that reaches zero first leaves. */
AC_INLINE void drop(ac_pursuit *problem) {
    ac_active_set *code = &problem->code;
    double *positive = problem->positive;
    double least_share = INFINITY;
    size_t leaving = 0;
    for (size_t i = 0; i < code->count; i++) {
        double share = positive[i] > 0 ? positive[i] / (positive[i] - code->weights[i]) : 0;
        if (!(code->weights[i] > 0) && !(share >= least_share)) {
            least_share = share;
            leaving = i;
        }
    }
    for (size_t i = 0; i < code->count; i++)
        positive[i] += least_share * (code->weights[i] - positive[i]);

    size_t atom = code->atoms[leaving];
    double weight = code->weights[leaving];
    ac_active_remove(code, leaving);
    positive[leaving] = positive[code->count];
    double remainder = project(problem, atom);
    note_rounding(problem, -weight, -remainder);
    move(problem, atom, -weight, -remainder);
}

AC_INLINE bool is_done(const ac_pursuit *problem) {
    if (has_wrong_sign(problem))
        return false;
    double left = (problem->unexplained > 0 ? problem->unexplained : 0) + residual_margin(problem);
    return problem->code.count == problem->most_atoms || problem->entries_left == 0 ||
           left <= problem->enough;
}

/* Applies the last change, whose u_j . v the pass gives, and makes the next. Returns whether the
 * pursuit goes on. */
AC_INLINE bool advance(ac_pursuit *problem, const ac_gram_pass *pass) {
    size_t atom = ac_pass_choose(pass, &problem->update);
    if (has_wrong_sign(problem)) {
        drop(problem);
    } else if (atom == SIZE_MAX) {
        problem->is_cut_short = may_hide_gain(problem);
        return false;
    } else if (!take(problem, atom)) {
        return false;
    }
    return !is_done(problem);
}

/* Takes over the kernel's code with its c and d, and builds the inverse that the kernel does
 * without. */
AC_INLINE ac_gram_pass resume(ac_pursuit *problem, const ac_first_steps *first) {
    size_t bytes = problem->atoms->padded * sizeof(float);
    memcpy(problem->update.correlations, first->correlations, bytes);
    memcpy(problem->update.remainders, first->remainders, bytes);
    for (size_t i = 0; i < first->count; i++) {
        size_t atom = first->atoms[i];
        fetch_gram_row(problem, atom);
        double remainder = project(problem, atom);
        note_rounding(problem, first->falls[i] / sqrt(remainder), remainder);
        ac_active_add(&problem->code, atom, first->weights[i], remainder);
        problem->update.remainders[atom] = 0;
        problem->size += fabs(first->weights[i]);
        problem->unexplained -= (double)first->falls[i] * first->falls[i];
    }
    return idle_pass(problem);
}

AC_INLINE void pursue_on_gram_body(ac_pursuit *problem, const ac_first_steps *first) {
    const ac_atoms *atoms = problem->atoms;
    ac_gram_pass pass = first && first->count ? resume(problem, first) : start(problem);
    while (advance(problem, &pass))
        pass = (ac_gram_pass){ac_row(atoms->gram, problem->changed), problem->code.gram_rows,
                              problem->code.factors, problem->others, atoms->padded};
}
AC_VECTORIZED(pursue_on_gram, (ac_pursuit * problem, const ac_first_steps *first), (problem, first))

void ac_pursue_on_gram(ac_pursuit *problem, const ac_first_steps *first) {
    if (!is_done(problem))
        pursue_on_gram(problem, first);
}

AC_INLINE void take_round_body(ac_pursuit *problem, size_t round, float *products, float *vector,
                               bool *goes_on) {
    const ac_atoms *atoms = problem->atoms;
    ac_gram_pass pass =
        round == 0 ? start(problem) : (ac_gram_pass){products, .size = atoms->padded};
    *goes_on = advance(problem, &pass);
    if (*goes_on)
        ac_subtract_atoms(atoms, &problem->code, problem->others, problem->unit, vector);
}
AC_VECTORIZED(take_round,
              (ac_pursuit * problem, size_t round, float *products, float *vector, bool *goes_on),
              (problem, round, products, vector, goes_on))

bool ac_pursuit_take_round(ac_pursuit *problem, size_t round, float *products, float *vector) {
    bool goes_on = false;
    if (!is_done(problem))
        take_round(problem, round, products, vector, &goes_on);
    return goes_on;
}
