#include "discovery/white_finish.h"

#include "discovery/white_grow.h"
#include "discovery/white_prune.h"
#include "discovery/white_unmix.h"
#include "diversity/coherence.h"
#include "diversity/separate.h"
#include "diversity/separate_nonnegative.h"
#include "linalg/median.h"
#include "linalg/vector.h"

#include <string.h>

enum { PROJECTIONS = 6 };

/* Two mixtures of one tied atom become copies, so pruning follows. */
static bool settle_ties(ac_white_fit *fit, size_t *tied, ac_error *error) {
    AC_SCRATCH arena = {0};
    float *is_kept = AC_NEW(&arena, float, fit->atoms.rows);
    if (!ac_arena_check(&arena, error) || !ac_white_settle_ties(fit, tied, error))
        return false;
    if (*tied == 0)
        return true;
    if (!ac_white_refine(fit, 1, error) || !ac_white_prune(fit, is_kept, error))
        return false;
    ac_white_keep_atoms(fit, is_kept);
    return ac_white_code(fit, error) && ac_white_settle_ties(fit, tied, error) &&
           ac_white_refine(fit, 1, error);
}

/* Removes a third of the excess at a time, since the other atoms' worth changes with each. */
static bool shrink_to(ac_white_fit *fit, size_t wanted, ac_error *error) {
    AC_SCRATCH arena = {0};
    double *worth = AC_NEW(&arena, double, fit->atoms.rows);
    double *sorted = AC_NEW(&arena, double, fit->atoms.rows);
    float *is_kept = AC_NEW(&arena, float, fit->atoms.rows);
    if (!ac_arena_check(&arena, error))
        return false;
    while (fit->atoms.rows > wanted) {
        size_t count = fit->atoms.rows;
        size_t leaving = (count - wanted + 2) / 3;
        if (!ac_white_measure_worth(fit, worth, error))
            return false;
        double highest =
            ac_select(memcpy(sorted, worth, count * sizeof *worth), count, leaving - 1);
        fit->moves.pruned += leaving;
        for (size_t j = 0; j < count; j++) {
            is_kept[j] = worth[j] > highest || leaving == 0 ? 1 : 0;
            leaving -= is_kept[j] == 0;
        }
        ac_white_keep_atoms(fit, is_kept);
        if (!ac_white_refine(fit, 2, error))
            return false;
    }
    return true;
}

/* Adds the best proposals, and random directions where the residuals give too few. */
static bool pad_to(ac_white_fit *fit, size_t wanted, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_white_proposals proposals;
    size_t missing = wanted - fit->atoms.rows;
    float *direction = AC_NEW(&arena, float, fit->atoms.cols);
    if (!ac_white_propose(fit, missing, &arena, &proposals, error))
        return false;
    ac_white_adopt(fit, &proposals, missing);
    while (fit->atoms.rows < wanted) {
        ac_random_fill(&fit->random, direction, fit->atoms.cols, 1);
        ac_white_add_atom(fit, direction, 1 / (double)fit->samples.rows);
    }
    return ac_white_refine(fit, 3, error);
}

/* Alternates fitting with the projection, in which a much used atom moves less. */
static bool obey_tau(ac_white_fit *fit, ac_error *error) {
    double tau = fit->task->tau;
    for (int turn = 0; turn < PROJECTIONS && tau < 1 && fit->atoms.rows > 1; turn++) {
        ac_angles angles;
        if ((turn > 0 && !ac_white_refine(fit, 1, error)) ||
            !ac_measure_angles(fit->atoms, tau, &angles, error))
            return false;
        if (angles.coherence <= tau)
            break;
        bool ok = fit->is_nonnegative ? ac_separate_nonnegative(fit->atoms, tau, fit->shares, error)
                                      : ac_separate(fit->atoms, tau, fit->shares, error);
        if (!ok || !ac_white_code(fit, error))
            return false;
    }
    return true;
}

bool ac_white_finish(ac_white_fit *fit, ac_search_result *result, ac_error *error) {
    size_t wanted = fit->task->atoms;
    if (!settle_ties(fit, &result->tied_atoms, error))
        return false;
    result->unpaying_atoms = wanted > fit->atoms.rows ? wanted - fit->atoms.rows : 0;
    if ((result->unpaying_atoms && !pad_to(fit, wanted, error)) ||
        (wanted && !shrink_to(fit, wanted, error)) || !obey_tau(fit, error))
        return false;

    result->atoms = fit->atoms;
    result->atoms.data =
        ac_arena_copy(&result->arena, fit->atoms.data, ac_matrix_bytes(fit->atoms));
    result->uses = AC_NEW(&result->arena, float, fit->atoms.rows);
    for (size_t j = 0; result->uses && j < fit->atoms.rows; j++)
        result->uses[j] = (float)ac_csr_row(&fit->users, j).count;
    double unexplained = 0;
    for (size_t i = 0; i < fit->samples.rows; i++)
        unexplained += fit->errors[i];
    result->cost = fit->cost;
    result->noise = fit->task->coding.noise > 0 ? fit->task->coding.noise : sqrt(fit->variance);
    result->mean_nonzeros = (double)fit->codes.entries / (double)fit->samples.rows;
    result->explained = 1 - unexplained / fit->energy;
    result->reached_limit = fit->reached_limit && !wanted;
    result->moves = fit->moves;
    return ac_arena_check(&result->arena, error);
}
