#include "discovery/evidence.h"

#include "base/log.h"
#include "diversity/matching.h"
#include "diversity/neighbours.h"
#include "linalg/vector.h"

#include <string.h>

/* Two searches found the same atom if a one-to-one matching pairs theirs at this |cos|. */
#define SAME_ATOM 0.9

/* Codes are not sparse if they use this share of the atoms, or of the dimensions. */
#define DENSE_SHARE_OF_ATOMS 0.75
#define DENSE_SHARE_OF_COLS 0.4

static size_t best_restart(const ac_restarts *restarts) {
    size_t best = 0;
    for (size_t i = 1; i < restarts->count; i++)
        if (restarts->items[i].found.cost < restarts->items[best].found.cost)
            best = i;
    return best;
}

/* With signed codes an atom's sign is free, so its largest entry is made positive. */
static void fix_sign(float *atom, size_t cols) {
    size_t largest = 0;
    for (size_t k = 1; k < cols; k++)
        largest = fabsf(atom[k]) > fabsf(atom[largest]) ? k : largest;
    if (atom[largest] < 0)
        ac_scale(atom, -1, cols);
}

static void copy_by_use(const ac_search_result *found, bool has_free_signs,
                        ac_discovery *discovery) {
    ac_matrix atoms = found->atoms;
    for (size_t j = 0; j < atoms.rows; j++) {
        size_t rank = 0;
        for (size_t k = 0; k < atoms.rows; k++)
            rank += found->uses[k] > found->uses[j] || (found->uses[k] == found->uses[j] && k < j);
        discovery->uses[rank] = found->uses[j];
        memcpy(ac_row(discovery->atoms, rank), ac_row(atoms, j), atoms.cols * sizeof(float));
        if (has_free_signs)
            fix_sign(ac_row(discovery->atoms, rank), atoms.cols);
    }
}

static bool measure_stability(const ac_restarts *restarts, size_t best, ac_discovery *discovery,
                              ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = discovery->atoms.rows;
    size_t *partners = AC_NEW(&arena, size_t, count);
    double *cosines = AC_NEW(&arena, double, count);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < restarts->count; i++) {
        ac_matrix others = restarts->items[i].resampled_atoms;
        if (i == best || others.rows == 0)
            continue;
        if (!ac_match_rows(discovery->atoms, others, partners, cosines, error))
            return false;
        for (size_t j = 0; j < count; j++)
            discovery->stability[j] += cosines[j] >= SAME_ATOM ? 1 : 0;
    }
    for (size_t j = 0; j < count; j++) {
        discovery->stability[j] /= (float)(restarts->count - 1);
        discovery->summary.stable_atoms += discovery->stability[j] >= AC_STABLE_SHARE;
    }
    return true;
}

static bool find_nearest(ac_discovery *discovery, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t *nearest = AC_NEW(&arena, size_t, discovery->atoms.rows);
    if (!ac_arena_check(&arena, error) ||
        !ac_nearest_neighbours(discovery->atoms, nearest, discovery->nearest_cosines, error))
        return false;
    for (size_t j = 0; j < discovery->atoms.rows; j++)
        discovery->nearest[j] = (float)nearest[j];
    return true;
}

static void warn_of_doubts(const ac_restarts *restarts, const ac_search_result *found,
                           const ac_discovery_summary *summary) {
    size_t atoms = summary->atoms;
    size_t cols = restarts->search.samples.cols;
    if (found->reached_limit)
        ac_warn(
            "growth reached its limit of %zu atoms, and more would have paid for themselves, so "
            "these may be mixtures of true ones. The limit is the least of discover.max_atoms, "
            "half the number of rows, and what tau allows",
            restarts->search.max_atoms);
    if (found->unpaying_atoms)
        ac_warn("the data supports only %zu atoms; the other %zu of dictionary.atoms fit noise",
                atoms - found->unpaying_atoms, found->unpaying_atoms);
    if (summary->noise_model == AC_COUNT_NOISE && atoms == 1 && restarts->search.max_atoms > 1 &&
        restarts->search.atoms == 0)
        ac_warn("the counts show no parts: the one atom is their mean, and the samples differ from "
                "it only as noise of dispersion %.3g would",
                summary->noise);
    if (summary->noise_model == AC_WHITE_NOISE && atoms == 1 && summary->mean_nonzeros > 0.9 &&
        restarts->search.atoms == 0)
        ac_warn("the data shows no parts: nearly every row is a multiple of one atom, plus noise");
    if (found->tied_atoms)
        ac_warn("%zu atoms hardly ever appear without one other atom, so the data cannot tell them "
                "from their mixtures with it",
                found->tied_atoms);
    if (summary->restarts > 1 && 4 * summary->stable_atoms < 3 * atoms)
        ac_warn(
            "only %zu of the %zu atoms recur in searches on resampled rows, so the data may have "
            "no true atoms, or too few rows to show them; rely only on those with a stability of "
            "at least %g",
            summary->stable_atoms, atoms, AC_STABLE_SHARE);
    if (summary->noise_model == AC_WHITE_NOISE && summary->mean_nonzeros > 2 &&
        summary->mean_nonzeros >
            fmin(DENSE_SHARE_OF_ATOMS * (double)atoms, DENSE_SHARE_OF_COLS * (double)cols))
        ac_warn(
            "a code has %.1f of the %zu atoms on average, in %zu dimensions. Such codes are not "
            "sparse, so other atoms of the same span may fit as well",
            summary->mean_nonzeros, atoms, cols);
}

bool ac_conclude_discovery(const ac_restarts *restarts, ac_arena *arena, ac_discovery *discovery,
                           ac_error *error) {
    const ac_search_task *search = &restarts->search;
    size_t best = best_restart(restarts);
    const ac_search_result *found = &restarts->items[best].found;
    size_t count = found->atoms.rows;
    if (restarts->repeated_rows)
        ac_warn(
            "%zu rows repeat others exactly and were left out, since copies of one sample would "
            "pass for an atom; uses are counted in the other %zu",
            restarts->repeated_rows, search->samples.rows);
    if (count == 0)
        return ac_fail(
            error, AC_BAD_DATA,
            "no atom explains more than noise of deviation %.3g would. The %zu rows look "
            "like pure noise, or are too few to show their atoms",
            ac_restart_noise(restarts, best), search->samples.rows);
    *discovery = (ac_discovery){ac_matrix_new(arena, count, search->samples.cols),
                                AC_NEW(arena, float, count),
                                restarts->count > 1 ? AC_NEW(arena, float, count) : NULL,
                                AC_NEW(arena, float, count),
                                AC_NEW(arena, float, count),
                                {search->samples.rows, count, restarts->count, 0, found->tied_atoms,
                                 search->coding.noise_model, ac_restart_noise(restarts, best),
                                 found->mean_nonzeros, found->explained, found->reached_limit}};
    if (!ac_arena_check(arena, error))
        return false;
    copy_by_use(found, !search->coding.nonnegative && !search->nonnegative_atoms, discovery);
    if (!find_nearest(discovery, error) ||
        (discovery->stability && !measure_stability(restarts, best, discovery, error)))
        return false;
    warn_of_doubts(restarts, found, &discovery->summary);
    return true;
}
