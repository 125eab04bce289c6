/* The problem is
 *     minimize 0.5 |x - U w|^2 + sum_j l_j |w_j|,
 * where the columns of U are the unit atoms, and l_j is atom j's lambda over its length. With a
 * ridge, U has a further row for each atom (atoms.h).
 *
 * The method is feature-sign search (Lee, Battle, Raina and Ng 2007), which extends Lawson and
 * Hanson's NNLS. It keeps a support S with signs s and the factorization U_S = Q R. With those
 * signs fixed, the best weights and their residual are
 *     R' z = l_S s,    R w = Q'x - z,    r = x - Q (Q'x - z).
 * The weights move towards that point, and an atom whose weight reaches zero on the way
 * leaves. Once they arrive, the atom whose |u_j . r| is furthest above l_j enters. No Gram matrix
 * is formed, since that would square the condition number. */
#include "coding/precise_lasso.h"

#include "coding/lambda_search.h"
#include "coding/precise_atoms.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

/* An atom enters if it is above its limit by this share of the limit, plus this share of the
 * sample's length. */
#define LIMIT_TOLERANCE 1e-6
#define LENGTH_TOLERANCE 1e-14

/* An atom this close to the span of the support counts as lying in it. */
#define DEPENDENT 1e-11

/* Rounding a code to float32 may raise its objective by this share, plus this share of the zero
 * code's objective. */
#define ROUNDING_SHARE 5e-3
#define ROUNDING_FLOOR 1e-9

/* A code that float32 cannot hold is solved again with limits of at least these shares of the
 * sample's length, which keep its weights small. */
static const double least_limits[] = {0, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6};

/* Coding to an error ends within this share of the squared residual. If that cannot be reached, it
 * ends at a limit of this share of the sample's length, which gives the least squares fit. */
#define GOAL_TOLERANCE 1e-6
#define VANISHING_LIMIT 1e-12

struct ac_precise_lasso {
    const ac_atoms *atoms;
    ac_coding_settings settings;
    ac_qr qr;          /* of the support's unit atoms */
    uint32_t *support; /* this and the next two follow the order of the columns of `qr` */
    double *signs, *weights;
    double *goal;                     /* where the weights are moving */
    double *sample, *residual, *unit; /* one value for each dimension */
    double *correlations;             /* of the residual with each unit atom */
    double lambda, sample_length, least_limit;
};

ac_precise_lasso *ac_precise_lasso_new(ac_arena *arena, const ac_atoms *atoms,
                                       const ac_coding_settings *settings) {
    size_t cols = atoms->rows.cols + (atoms->ridge > 0 ? atoms->rows.rows : 0);
    size_t capacity = ac_min(cols, ac_lasso_capacity(atoms));
    ac_precise_lasso solver = {.settings = *settings,
                               .qr = ac_qr_new(arena, cols, capacity),
                               .support = AC_NEW(arena, uint32_t, capacity),
                               .signs = AC_NEW(arena, double, capacity),
                               .weights = AC_NEW(arena, double, capacity),
                               .goal = AC_NEW(arena, double, capacity),
                               .sample = AC_NEW(arena, double, cols),
                               .residual = AC_NEW(arena, double, cols),
                               .unit = AC_NEW(arena, double, cols),
                               .correlations = AC_NEW(arena, double, atoms->rows.rows)};
    return arena->failed ? NULL : ac_arena_copy(arena, &solver, sizeof solver);
}

static double weight_of(const ac_atoms *atoms, size_t atom) {
    return atoms->weights ? atoms->weights[atom] : 1;
}

static double limit_of(const ac_precise_lasso *solver, size_t atom) {
    double lambda = solver->lambda * weight_of(solver->atoms, atom);
    return fmax(lambda / solver->atoms->lengths[atom], solver->least_limit);
}

static double offer(ac_precise_lasso *solver, size_t atom) {
    return ac_offer_atom(solver->atoms, atom, &solver->qr, solver->unit);
}

/* Adds the atom that was offered last. */
static void add(ac_precise_lasso *solver, size_t atom, double sign, double weight) {
    size_t place = solver->qr.count;
    solver->support[place] = (uint32_t)atom;
    solver->signs[place] = sign;
    solver->weights[place] = weight;
    ac_qr_accept(&solver->qr);
}

static void drop(ac_precise_lasso *solver, size_t place) {
    ac_qr_remove(&solver->qr, place);
    for (size_t i = place; i < solver->qr.count; i++) {
        solver->support[i] = solver->support[i + 1];
        solver->signs[i] = solver->signs[i + 1];
        solver->weights[i] = solver->weights[i + 1];
    }
}

/* Moves the weights by `*step` times `direction`, or less if one of them reaches zero first. It
 * then shortens `*step` and returns that weight's place; otherwise it returns SIZE_MAX. */
static size_t move_weights(ac_precise_lasso *solver, const double *direction, double *step) {
    size_t leaving = SIZE_MAX;
    for (size_t i = 0; i < solver->qr.count; i++) {
        double size = fmax(solver->signs[i] * solver->weights[i], 0);
        double shrinking = -solver->signs[i] * direction[i];
        if (shrinking > 0 && size <= *step * shrinking) {
            *step = size / shrinking;
            leaving = i;
        }
    }
    for (size_t i = 0; isfinite(*step) && i < solver->qr.count; i++)
        solver->weights[i] += *step * direction[i];
    return leaving;
}

/* Moves to the best weights for the support's signs, and sets their residual. */
static void settle(ac_precise_lasso *solver) {
    ac_qr *qr = &solver->qr;
    for (;;) {
        double *goal = solver->goal;
        for (size_t i = 0; i < qr->count; i++)
            goal[i] = solver->signs[i] * limit_of(solver, solver->support[i]);
        ac_qr_solve_shifted(qr, solver->sample, goal, solver->residual);

        for (size_t i = 0; i < qr->count; i++)
            goal[i] -= solver->weights[i];
        double step = 1;
        size_t leaving = move_weights(solver, goal, &step);
        if (leaving == SIZE_MAX)
            return;
        drop(solver, leaving);
    }
}

/* The atom outside the support that is furthest above its limit, or SIZE_MAX if none is. */
static size_t worst_violator(ac_precise_lasso *solver) {
    ac_correlate_precisely(solver->atoms, solver->residual, solver->correlations);
    for (size_t i = 0; i < solver->qr.count; i++)
        solver->correlations[solver->support[i]] = 0;

    size_t worst = SIZE_MAX;
    double largest_excess = LENGTH_TOLERANCE * solver->sample_length;
    for (size_t atom = 0; atom < solver->atoms->rows.rows; atom++) {
        double correlation = solver->correlations[atom];
        double size = solver->settings.nonnegative ? correlation : fabs(correlation);
        if (size <= largest_excess)
            continue;
        double excess = size - (1 + LIMIT_TOLERANCE) * limit_of(solver, atom);
        if (excess > largest_excess) {
            largest_excess = excess;
            worst = atom;
        }
    }
    return worst;
}

/* An atom in the span of the support, u = U_S p, takes the place of another. Raising its weight by
 * t and lowering theirs by t p keeps the fit and lowers the L1 term, until one reaches zero.
 * Returns false if none ever does, which only rounding can cause, or if a code with a ridge has no
 * room left. */
static bool enter(ac_precise_lasso *solver, size_t atom, double sign) {
    double weight = 0;
    if (solver->atoms->ridge > 0 && solver->qr.count == solver->qr.capacity)
        return false;
    while (offer(solver, atom) <= DEPENDENT || solver->qr.count == solver->qr.capacity) {
        double *direction = solver->goal;
        ac_qr_express_offer(&solver->qr, direction);
        for (size_t i = 0; i < solver->qr.count; i++)
            direction[i] *= -sign;
        double step = INFINITY;
        size_t leaving = move_weights(solver, direction, &step);
        if (leaving == SIZE_MAX)
            return false;
        weight += sign * step;
        drop(solver, leaving);
    }
    add(solver, atom, sign, weight);
    return true;
}

/* Returns whether it reached the optimum. */
static bool search(ac_precise_lasso *solver) {
    for (size_t entries_left = 100 + 50 * solver->qr.capacity;; entries_left--) {
        settle(solver);
        size_t atom = worst_violator(solver);
        if (atom == SIZE_MAX)
            return true;
        if (entries_left == 0 || !enter(solver, atom, copysign(1, solver->correlations[atom])))
            return false;
    }
}

/* Any weights are a valid start, and the float solver's are usually close. */
static void start_from(ac_precise_lasso *solver, const ac_active_set *code) {
    solver->qr.count = 0;
    for (size_t i = 0; i < code->count && solver->qr.count < solver->qr.capacity; i++) {
        double weight = code->weights[i];
        bool allowed = isfinite(weight) && (weight > 0 || !solver->settings.nonnegative);
        if (allowed && offer(solver, code->atoms[i]) > DEPENDENT)
            add(solver, code->atoms[i], copysign(1, weight), weight);
    }
}

/* The objective of the present weights, from the atoms themselves and with lambda as given. */
static double objective(ac_precise_lasso *solver, bool rounded_to_float) {
    size_t cols = solver->qr.rows;
    double *residual = memcpy(solver->unit, solver->sample, cols * sizeof *residual);
    double sum = 0;
    for (size_t i = 0; i < solver->qr.count; i++) {
        size_t atom = solver->support[i];
        double value = rounded_to_float ? ac_stored_weight(solver->atoms, atom, solver->weights[i])
                                        : solver->weights[i] / solver->atoms->lengths[atom];
        ac_add_atom(solver->atoms, atom, -value, residual);
        sum += solver->lambda * weight_of(solver->atoms, atom) * fabs(value);
    }
    for (size_t k = 0; k < cols; k++)
        sum += residual[k] * residual[k] / 2;
    return sum;
}

static void store_code(const ac_precise_lasso *solver, ac_active_set *code) {
    code->count = solver->qr.count;
    memcpy(code->atoms, solver->support, code->count * sizeof *code->atoms);
    memcpy(code->weights, solver->weights, code->count * sizeof *code->weights);
}

/* The b' G^-1 b of lambda_search.h, which is the squared residual that b alone leaves. */
static double find_slope(ac_precise_lasso *solver) {
    for (size_t i = 0; i < solver->qr.count; i++)
        solver->goal[i] = solver->signs[i] * solver->atoms->limits[solver->support[i]];
    memset(solver->unit, 0, solver->qr.rows * sizeof *solver->unit);
    ac_qr_solve_shifted(&solver->qr, solver->unit, solver->goal, solver->residual);
    return ac_dot_double(solver->residual, solver->residual, solver->qr.rows);
}

/* Sets the lambda whose code leaves the residual of coding.error. */
static void find_lambda(ac_precise_lasso *solver) {
    double least_limit = solver->atoms->least_limit;
    if (least_limit == 0)
        return;
    double goal = (1 - GOAL_TOLERANCE) * ac_allowed_residual(&solver->settings, solver->atoms);
    ac_lambda_search bracket = ac_start_lambda_search(goal, solver->sample_length, least_limit);
    if (solver->lambda == 0)
        solver->lambda = ac_first_lambda(&bracket, least_limit);
    solver->least_limit = 0;
    for (int step = 0; step < AC_MAX_LAMBDA_STEPS && search(solver); step++) {
        double square = ac_dot_double(solver->residual, solver->residual, solver->qr.rows);
        double slope = find_slope(solver);
        bool is_enough = square <= goal && slope == 0; /* unpenalized atoms reach the goal alone */
        bool is_beyond_reach =
            square > goal && solver->lambda * least_limit < VANISHING_LIMIT * solver->sample_length;
        if (is_enough || is_beyond_reach || fabs(square - goal) <= GOAL_TOLERANCE * goal)
            return;
        solver->lambda = ac_next_lambda(&bracket, solver->lambda, square, slope);
    }
}

void ac_solve_lasso_precisely(ac_precise_lasso *solver, const ac_atoms *atoms, double lambda,
                              const float *sample, ac_lasso_problem *problem) {
    solver->atoms = atoms;
    solver->lambda = lambda;
    solver->sample_length = problem->sample_length;
    for (size_t k = 0; k < atoms->rows.cols; k++)
        solver->sample[k] = sample[k];
    start_from(solver, &problem->code);
    if (solver->settings.error > 0)
        find_lambda(solver);

    double zero_objective = solver->sample_length * solver->sample_length / 2;
    double best = zero_objective;
    double good_enough = -1;
    problem->code.count = 0;
    for (size_t attempt = 0; attempt < AC_COUNT(least_limits) && best > good_enough; attempt++) {
        solver->least_limit = least_limits[attempt] * solver->sample_length;
        if (search(solver) && attempt == 0)
            good_enough =
                (1 + ROUNDING_SHARE) * objective(solver, false) + ROUNDING_FLOOR * zero_objective;
        double reached = objective(solver, true);
        if (reached < best) {
            best = reached;
            store_code(solver, &problem->code);
        }
    }
    problem->converged = best <= good_enough;
}
