/* One cost judges every move: the stepwise codes' costs, plus d (1 + ln uses) for each atom of d
 * values. The search starts from a short run of lasso learning, and repeats rounds of these moves:
 *
 * - Grow: add the directions that many residuals share (white_grow.c).
 * - Prune: remove or merge the atoms that do not pay for themselves (white_prune.c).
 * - Unmix: take out of each atom what it has absorbed of others (white_unmix.c).
 * - Fit: code the samples, estimate the noise, and update the atoms (white_fit.c).
 *
 * The noise's level is the median of the samples' own, so it falls as atoms are found. When rounds
 * no longer lower the cost, the common atoms are unmixed all at once (white_common.c), and the
 * rounds go on if that helped. */
#include "discovery/white_search.h"

#include "base/log.h"
#include "coding/lasso_method.h"
#include "discovery/white_common.h"
#include "discovery/white_finish.h"
#include "discovery/white_grow.h"
#include "discovery/white_prune.h"
#include "discovery/white_unmix.h"
#include "learning/learn.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 60, IDLE_ROUNDS = 2, MOST_TRIALS = 4, MOST_CLOSING_ROUNDS = 8, UPDATES = 2 };

/* A round proposes this share of the present number of atoms, and at least the other. */
#define GROWTH 0.4
enum { LEAST_PROPOSALS = 24 };

/* A few atoms need few samples, so the samples in use start at this many, and double as needed. */
enum { FIRST_ROWS = 8192, ROWS_PER_ATOM = 32 };

/* A round is idle if it finds no more atoms, and lowers the cost of a sample by less than this. */
#define LEAST_PROGRESS 0.25

/* Growth from nothing stalls when samples have many atoms, since their residuals then look like
 * noise. The lasso's smoother objective gets past that. */
static bool start_by_lasso(ac_white_fit *fit, ac_error *error) {
    enum { MOST_ATOMS = 256, ROWS_FOR_AN_ATOM = 8, STEPS = 100, BATCH = 256 };
    AC_SCRATCH arena = {0};
    size_t cols = fit->samples.cols;
    size_t count = ac_min(ac_min(2 * cols, MOST_ATOMS),
                          ac_min(fit->capacity, fit->samples.rows / ROWS_FOR_AN_ATOM + 1));
    ac_learning_task task = {
        .dictionary = {count, STEPS, BATCH, .nonnegative = fit->is_nonnegative},
        .coding = {&ac_lasso_method, 0.8 * sqrt(fit->mean_square),
                   .nonnegative = fit->task->coding.nonnegative},
        .diversity = {.tau = 1},
        .seed = fit->task->seed,
        .samples = fit->samples,
        .is_quiet = true};
    ac_matrix atoms = ac_matrix_new(&arena, count, cols);
    if (!ac_arena_check(&arena, error) || !ac_learn_atoms(&task, atoms, NULL, error))
        return false;
    for (size_t j = 0; j < count; j++)
        ac_white_add_atom(fit, ac_row(atoms, j), 0.1);
    return true;
}

static bool start(ac_white_fit *fit, ac_error *error) {
    ac_matrix given = fit->task->start;
    for (size_t j = 0; j < given.rows; j++)
        ac_white_add_atom(fit, ac_row(given, j), 3 / (double)given.rows);
    if (given.rows == 0)
        fit->samples.rows = ac_min(fit->samples.rows, FIRST_ROWS);
    return (given.rows > 0 || start_by_lasso(fit, error)) && ac_white_refine(fit, UPDATES, error);
}

/* `survivors` gets the number of atoms after pruning and before growth. */
static bool take_round(ac_white_fit *fit, bool grows, size_t *survivors, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_white_proposals proposals = {0};
    float *is_kept = AC_NEW(&arena, float, fit->atoms.rows);
    size_t count = ac_max(LEAST_PROPOSALS, (size_t)(GROWTH * (double)fit->atoms.rows));
    if (!ac_arena_check(&arena, error) ||
        (grows && !ac_white_propose(fit, count, &arena, &proposals, error)) ||
        !ac_white_prune(fit, is_kept, error) || !ac_white_unmix(fit, is_kept, error))
        return false;
    ac_white_keep_atoms(fit, is_kept);
    *survivors = fit->atoms.rows;
    if (grows)
        fit->reached_limit = proposals.paying > 0 && 20 * *survivors >= 19 * fit->capacity;
    ac_white_adopt(fit, &proposals, proposals.paying);
    fit->moves.rounds++;
    if (!ac_white_refine(fit, UPDATES, error))
        return false;
    ac_detail("round %zu: %zu atoms on %zu rows, %.2f in a code, cost %.1f", fit->moves.rounds,
              fit->atoms.rows, fit->samples.rows,
              (double)fit->codes.entries / (double)fit->samples.rows, fit->cost);
    return true;
}

static bool grow_until_idle(ac_white_fit *fit, ac_error *error) {
    size_t all_rows = fit->task->samples.rows;
    double least_cost = fit->cost;
    size_t most_atoms = fit->atoms.rows;
    /* Atoms from other rows have been through idle rounds already. */
    int patience = fit->task->start.rows ? 1 : IDLE_ROUNDS;
    for (int round = 0, idle = 0; round < MOST_ROUNDS && idle < patience; round++) {
        size_t survivors;
        if (!take_round(fit, true, &survivors, error))
            return false;
        bool gains = fit->cost < least_cost - LEAST_PROGRESS * (double)fit->samples.rows ||
                     (fit->cost < least_cost && survivors > most_atoms + most_atoms / 200);
        idle = gains ? 0 : idle + 1;
        least_cost = fmin(least_cost, fit->cost);
        most_atoms = ac_max(most_atoms, survivors);
        if (fit->samples.rows < all_rows &&
            (idle > 0 || fit->samples.rows < ROWS_PER_ATOM * fit->atoms.rows)) {
            fit->samples.rows = ac_min(all_rows, 2 * fit->samples.rows);
            if (!ac_white_code(fit, error))
                return false;
            least_cost = fit->cost;
            idle = 0;
        }
    }
    if (fit->samples.rows == all_rows)
        return true;
    fit->samples.rows = all_rows;
    return ac_white_refine(fit, 1, error);
}

/* Rounds without growth, until one removes nothing. */
static bool close_rounds(ac_white_fit *fit, ac_error *error) {
    for (int round = 0; round < MOST_CLOSING_ROUNDS; round++) {
        size_t before = fit->atoms.rows;
        size_t survivors;
        if (!take_round(fit, false, &survivors, error))
            return false;
        if (survivors + before / 200 >= before)
            break;
    }
    return true;
}

/* Unmixes the common atoms, and goes back unless that lowers the cost. */
static bool try_unmixing_common(ac_white_fit *fit, bool *helped, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_white_fit before = *fit;
    float *atoms = ac_arena_copy(&arena, fit->atoms.data, ac_matrix_bytes(fit->atoms));
    float *shares = ac_arena_copy(&arena, fit->shares, fit->atoms.rows * sizeof *shares);
    if (!ac_arena_check(&arena, error) || !ac_white_unmix_common(fit, helped, error))
        return false;
    if (!*helped)
        return true;
    if (!ac_white_refine(fit, UPDATES, error) || !close_rounds(fit, error))
        return false;
    *helped = fit->cost < before.cost - LEAST_PROGRESS * (double)fit->samples.rows;
    if (fit->cost < before.cost)
        return true;
    fit->atoms.rows = before.atoms.rows;
    fit->variance = before.variance;
    memcpy(fit->atoms.data, atoms, ac_matrix_bytes(fit->atoms));
    memcpy(fit->shares, shares, fit->atoms.rows * sizeof *shares);
    return ac_white_code(fit, error);
}

bool ac_search_white(const ac_search_task *task, ac_search_result *result, ac_error *error) {
    AC_SCOPED(ac_white_fit_free) ac_white_fit fit = {0};
    if (!ac_white_fit_init(&fit, task, error) || !start(&fit, error))
        return false;
    bool helped = true;
    for (int trial = 0; helped && trial < MOST_TRIALS; trial++)
        if (!grow_until_idle(&fit, error) || !close_rounds(&fit, error) ||
            !try_unmixing_common(&fit, &helped, error))
            return false;
    return ac_white_finish(&fit, result, error);
}
