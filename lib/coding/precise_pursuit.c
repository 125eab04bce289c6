/* The steps are those of pursuit_core.c, but on the factorization U_S = Q R of the chosen unit
 * atoms, since a Gram matrix would square the condition number. With r the residual, c_j = u_j . r,
 * d_j = 1 - |Q' u_j|^2.
 *
 * Nearly dependent atoms need large weights that cancel, and rounding those to float32 can undo the
 * fit. So each step is judged by the residual of the rounded code, from the atoms as given. */
#include "coding/precise_pursuit.h"

#include "coding/precise_atoms.h"
#include "linalg/qr.h"
#include "linalg/vector.h"

#include <math.h>
#include <string.h>

/* These are shares of the sample's squared length. A residual below the first is the rounding of
 * the sample itself, and no atom is worth a gain below the second. */
#define EXPLAINED 1e-12
#define LEAST_GAIN 1e-13

/* Limits on an atom's independence: the squared change in the fit per squared change in the weights
 * when it enters. Below the first, it is refused for the weights that it would need. Below the
 * second, it is in the span up to its own rounding. */
#define ILL_CONDITIONED 1e-10
#define DEPENDENT 1e-13

/* A code has converged if its squared residual is within this share, plus this floor, of the exact
 * one. */
#define ROUNDING_SHARE 1e-2
#define ROUNDING_FLOOR 1e-9

/* After this many steps that rounding undid, the pursuit ends. */
enum { MAX_FAILURES = 8 };

typedef struct {
    size_t count;
    uint32_t *atoms;
    double *weights; /* of the unit atoms, for the sample at its own length */
    double error;    /* the squared residual after rounding */
} code;

struct ac_precise_pursuit {
    ac_pursuit *problem;
    double energy; /* the sample's squared length */
    ac_qr qr;      /* of the atoms of `trial` */
    code trial, best;
    double exact_error; /* of `trial` before rounding */
    double least_error; /* the least exact one among the steps that were undone or refused */
    double *goal;       /* where the weights are moving */
    double *sample, *residual, *scratch; /* one value for each dimension */

    double *correlations, *remainders, *products; /* one value for each atom */
    bool *is_closed;                              /* in the code, or refused */
    bool has_correlations;
    size_t projected; /* the columns of Q that `remainders` accounts for */
};

static code code_new(ac_arena *arena, size_t capacity) {
    return (code){.atoms = AC_NEW(arena, uint32_t, capacity),
                  .weights = AC_NEW(arena, double, capacity)};
}

ac_precise_pursuit *ac_precise_pursuit_new(ac_arena *arena, const ac_atoms *atoms,
                                           size_t capacity) {
    size_t cols = atoms->rows.cols;
    size_t count = atoms->rows.rows;
    ac_precise_pursuit solver = {.qr = ac_qr_new(arena, cols, capacity),
                                 .trial = code_new(arena, capacity),
                                 .best = code_new(arena, capacity),
                                 .goal = AC_NEW(arena, double, capacity),
                                 .sample = AC_NEW(arena, double, cols),
                                 .residual = AC_NEW(arena, double, cols),
                                 .scratch = AC_NEW(arena, double, cols),
                                 .correlations = AC_NEW(arena, double, count),
                                 .remainders = AC_NEW(arena, double, count),
                                 .products = AC_NEW(arena, double, count),
                                 .is_closed = AC_NEW(arena, bool, count)};
    return arena->failed ? NULL : ac_arena_copy(arena, &solver, sizeof solver);
}

static void copy_code(code *to, size_t count, const uint32_t *atoms, const double *weights) {
    to->count = count;
    memcpy(to->atoms, atoms, count * sizeof *atoms);
    memcpy(to->weights, weights, count * sizeof *weights);
}

static double rounded_error(ac_precise_pursuit *solver, const code *own) {
    const ac_atoms *atoms = solver->problem->atoms;
    double *residual = memcpy(solver->scratch, solver->sample, solver->qr.rows * sizeof *residual);
    for (size_t i = 0; i < own->count; i++)
        ac_add_atom(atoms, own->atoms[i], -ac_stored_weight(atoms, own->atoms[i], own->weights[i]),
                    residual);
    return ac_dot_double(residual, residual, solver->qr.rows);
}

static double offer(ac_precise_pursuit *solver, size_t atom) {
    return ac_offer_atom(solver->problem->atoms, atom, &solver->qr, solver->scratch);
}

/* Adds the atom that was offered last. */
static void add(ac_precise_pursuit *solver, size_t atom, double weight) {
    solver->trial.atoms[solver->trial.count] = (uint32_t)atom;
    solver->trial.weights[solver->trial.count++] = weight;
    solver->is_closed[atom] = true;
    ac_qr_accept(&solver->qr);
}

/* Adds `sign` times the squared products with one column of Q to d. */
static void shift_remainders(ac_precise_pursuit *solver, size_t column, double sign) {
    const ac_atoms *atoms = solver->problem->atoms;
    ac_correlate_precisely(atoms, ac_qr_column(&solver->qr, column), solver->products);
    for (size_t j = 0; j < atoms->rows.rows; j++)
        solver->remainders[j] += sign * solver->products[j] * solver->products[j];
}

static void update_remainders(ac_precise_pursuit *solver) {
    if (solver->projected == 0)
        ac_unit_squares(solver->problem->atoms, solver->remainders);
    for (; solver->projected < solver->qr.count; solver->projected++)
        shift_remainders(solver, solver->projected, -1);
}

static void drop(ac_precise_pursuit *solver, size_t place) {
    code *trial = &solver->trial;
    solver->is_closed[trial->atoms[place]] = false;
    if (solver->projected > 0)
        update_remainders(solver);
    ac_qr_remove(&solver->qr, place);
    if (solver->projected > 0)
        shift_remainders(solver, --solver->projected, 1);
    trial->count--;
    for (size_t i = place; i < trial->count; i++) {
        trial->atoms[i] = trial->atoms[i + 1];
        trial->weights[i] = trial->weights[i + 1];
    }
}

/* Moves the weights to the least squares fit. In a non-negative code, an atom whose weight reaches
 * zero on the way leaves. */
static void refit(ac_precise_pursuit *solver) {
    code *trial = &solver->trial;
    double *goal = solver->goal;
    for (;;) {
        memset(goal, 0, trial->count * sizeof *goal);
        ac_qr_solve_shifted(&solver->qr, solver->sample, goal, solver->residual);
        size_t leaving = SIZE_MAX;
        double step = 1;
        for (size_t i = 0; solver->problem->positive && i < trial->count; i++) {
            double weight = trial->weights[i];
            double share = weight > 0 ? weight / (weight - goal[i]) : 0;
            if (goal[i] <= 0 && share <= step) {
                step = share;
                leaving = i;
            }
        }
        if (leaving == SIZE_MAX)
            break;
        for (size_t i = 0; i < trial->count; i++)
            trial->weights[i] += step * (goal[i] - trial->weights[i]);
        drop(solver, leaving);
    }
    memcpy(trial->weights, goal, trial->count * sizeof *goal);
    solver->exact_error = ac_dot_double(solver->residual, solver->residual, solver->qr.rows);
    solver->has_correlations = false;
}

/* Returns whether the trial is the best code so far. */
static bool keep_if_better(ac_precise_pursuit *solver) {
    double error = rounded_error(solver, &solver->trial);
    if (!(error < solver->best.error))
        return false;
    copy_code(&solver->best, solver->trial.count, solver->trial.atoms, solver->trial.weights);
    solver->best.error = error;
    return true;
}

/* Makes the trial the least squares fit on the best code's atoms. */
static void return_to_best(ac_precise_pursuit *solver) {
    for (size_t i = 0; i < solver->trial.count; i++)
        solver->is_closed[solver->trial.atoms[i]] = false;
    solver->trial.count = 0;
    solver->qr.count = 0;
    solver->projected = 0;
    for (size_t i = 0; i < solver->best.count; i++)
        if (offer(solver, solver->best.atoms[i]) > 0)
            add(solver, solver->best.atoms[i], solver->best.weights[i]);
    refit(solver);
}

/* The open atom of the best score, or SIZE_MAX if none would lower the residual. */
static size_t choose(ac_precise_pursuit *solver) {
    const ac_pursuit *problem = solver->problem;
    if (!solver->has_correlations) {
        ac_correlate_precisely(problem->atoms, solver->residual, solver->correlations);
        update_remainders(solver);
        solver->has_correlations = true;
    }
    size_t chosen = SIZE_MAX;
    double best_score = 0;
    for (size_t j = 0; j < problem->atoms->rows.rows; j++) {
        double correlation = solver->correlations[j];
        double remainder = solver->remainders[j];
        double square = correlation * correlation;
        if (solver->is_closed[j] || (problem->positive && correlation <= 0) ||
            remainder <= DEPENDENT || square <= LEAST_GAIN * solver->energy * remainder)
            continue;
        double score = problem->update.by_gain ? square / remainder : square;
        if (score > best_score) {
            best_score = score;
            chosen = j;
        }
    }
    return chosen;
}

typedef enum { TAKEN, REFUSED, UNDONE } outcome;

static outcome try_atom(ac_precise_pursuit *solver, size_t atom) {
    ac_qr *qr = &solver->qr;
    double distance = offer(solver, atom);
    ac_qr_express_offer(qr, solver->goal);
    double independence =
        distance * distance / (1 + ac_dot_double(solver->goal, solver->goal, qr->count));
    solver->is_closed[atom] = true;
    if (independence <= DEPENDENT)
        return REFUSED;
    /* In a non-negative code, such an atom pushes another out before the weights can grow. */
    if (independence <= ILL_CONDITIONED && !solver->problem->positive) {
        double fall =
            ac_dot_double(ac_qr_column(qr, qr->count), solver->residual, qr->rows) / distance;
        solver->least_error = fmin(solver->least_error, solver->exact_error - fall * fall);
        return REFUSED;
    }
    add(solver, atom, 0);
    refit(solver);
    if (keep_if_better(solver))
        return TAKEN;
    solver->least_error = fmin(solver->least_error, solver->exact_error);
    return_to_best(solver);
    solver->is_closed[atom] = true;
    return UNDONE;
}

/* Sets `best` to the problem's code, or to the zero code if that is better. */
static void begin(ac_precise_pursuit *solver, ac_pursuit *problem, const float *sample) {
    solver->problem = problem;
    solver->energy = problem->sample_length * problem->sample_length;
    solver->least_error = INFINITY;
    solver->trial.count = 0;
    for (size_t k = 0; k < solver->qr.rows; k++)
        solver->sample[k] = sample[k];
    code *best = &solver->best;
    copy_code(best, problem->code.count, problem->code.atoms, problem->code.weights);
    for (size_t i = 0; i < best->count; i++)
        best->weights[i] *= problem->sample_length;
    best->error = rounded_error(solver, best);
    if (!(best->error < solver->energy)) {
        best->count = 0;
        best->error = solver->energy;
    }
}

/* Adds atoms until there are enough. Returns whether the code has converged. */
static bool grow(ac_precise_pursuit *solver, const uint32_t *proposals, size_t proposal_count,
                 double enough) {
    ac_pursuit *problem = solver->problem;
    const code *best = &solver->best;
    size_t failures = 0;
    size_t next = 0;
    bool wants_more = best->count < problem->most_atoms;
    while (wants_more && best->error > enough && failures < MAX_FAILURES) {
        size_t atom = next < proposal_count ? proposals[next++] : choose(solver);
        if (atom == SIZE_MAX)
            break;
        outcome result = try_atom(solver, atom);
        failures += result == UNDONE;
        if (result != TAKEN)
            proposal_count = 0;
        else
            wants_more =
                best->count < problem->most_atoms &&
                (!problem->stepwise.prices ||
                 ac_stepwise_note_entry(&problem->stepwise, atom, best->error / solver->energy));
    }
    double exact =
        wants_more ? fmin(solver->exact_error, solver->least_error) : solver->exact_error;
    /* A stepwise code has no use for a gain below the least price of an atom. */
    double floor = ROUNDING_FLOOR + ac_atom_price(1) * problem->stepwise.variance;
    return best->error <= fmax(enough, (1 + ROUNDING_SHARE) * exact + floor * solver->energy);
}

/* The backward pass of a stepwise code. The rule needs the inverse of the Gram matrix, which is
 * built here from Q and R in the problem's own active set. The atoms that stay are then fitted
 * afresh. */
static void drop_unpaid_atoms(ac_precise_pursuit *solver) {
    ac_pursuit *problem = solver->problem;
    ac_active_set *set = &problem->code;
    code *best = &solver->best;
    set->count = 0;
    solver->qr.count = 0;
    for (size_t i = 0; i < best->count; i++) {
        double distance = offer(solver, best->atoms[i]);
        ac_qr_express_offer(&solver->qr, set->projection);
        for (size_t padding = i; padding % 4; padding++)
            set->projection[padding] = 0;
        ac_qr_accept(&solver->qr);
        ac_active_add(set, best->atoms[i], best->weights[i] / problem->sample_length,
                      distance * distance);
    }
    ac_stepwise_drop(&problem->stepwise, set, best->error / solver->energy,
                     problem->positive != NULL);
    if (set->count == best->count)
        return;
    copy_code(best, set->count, set->atoms, set->weights);
    return_to_best(solver);
    best->count = 0;
    best->error = solver->energy;
    keep_if_better(solver);
}

ac_unit_code ac_pursue_precisely(ac_precise_pursuit *solver, ac_pursuit *problem,
                                 const float *sample, const uint32_t *proposals,
                                 size_t proposal_count) {
    const code *best = &solver->best;
    begin(solver, problem, sample);
    double enough = fmax(problem->enough, EXPLAINED) * solver->energy;
    bool converged = true;
    if (best->error > enough) {
        for (size_t j = 0; j < problem->atoms->rows.rows; j++)
            solver->is_closed[j] = !(problem->atoms->limits[j] < AC_BLOCKED);
        return_to_best(solver);
        keep_if_better(solver);
        converged = grow(solver, proposals, proposal_count, enough);
    }
    if (problem->stepwise.prices)
        drop_unpaid_atoms(solver);
    return (ac_unit_code){best->count, best->atoms, best->weights, converged};
}
