/* Learning gets stuck where two atoms share one pattern while another pattern has none. No small
 * step mends that, so this compares whole moves by the objective. Clusters of the residuals in one
 * half of the rows become *candidates*, and the other half is coded three times:
 *
 * 1. With all atoms.
 * 2. Without the *suspects*, the atoms that are likely to be missed least. The rise of a row's
 *    objective is charged to the suspects that it had used.
 * 3. With the candidates in their places. The fall is credited to the candidates that it uses.
 *
 * The cheapest suspect then moves to the best candidate, and so on while the move pays. Each loss
 * is raised by its standard error, and each gain lowered, so that chance moves nothing. */
#include "learning/repair.h"

#include "diversity/neighbours.h"
#include "learning/first_atoms.h"
#include "learning/residual_clusters.h"
#include "linalg/ranked.h"
#include "linalg/vector.h"

#include <string.h>

/* There is at most one suspect for this many atoms, and for this many rows. */
enum { ATOMS_PER_SUSPECT = 8, ROWS_PER_SUSPECT = 64 };

/* Suspects are ranked with a log-normal factor of this deviation, so that trials try others. */
#define JITTER 0.5

/* The weight of a suspect's estimated loss beside its measured one. */
#define PRIOR_WEIGHT 0.1

/* A move pays if this multiple of the gain exceeds the loss. A trial is unfair to a move: learning
 * will improve the raw candidate, and the suspect's neighbours will close its gap. */
#define GAIN_FACTOR 4

typedef struct {
    ac_csr codes;
    double *objectives; /* of each row */
} coding_pass;

typedef struct {
    const ac_learning_task *task;
    const ac_surrogate *surrogate;
    ac_coder *coder;
    ac_matrix rows, residuals;
    ac_matrix atoms; /* those on trial */
    coding_pass whole, reduced, replaced;
    size_t *neighbours; /* each atom's nearest */
    float *cosines;     /* its |cos| with that */
    size_t count;       /* of suspects, and of candidates */
    size_t *suspects;
    size_t *slots; /* each atom's place among the suspects, plus 1; 0 for other atoms */
    ac_matrix candidates;
    ac_arena arena;
} trial;

static void free_trial(trial *work) {
    ac_csr_free(&work->whole.codes);
    ac_csr_free(&work->reduced.codes);
    ac_csr_free(&work->replaced.codes);
    ac_arena_free(&work->arena);
}

static bool code_rows(trial *work, coding_pass *pass, ac_error *error) {
    const ac_coding_settings *coding = &work->task->coding;
    pass->objectives = AC_NEW(&work->arena, double, work->rows.rows);
    ac_coder_set_atoms(work->coder, work->atoms);
    if (!ac_arena_check(&work->arena, error) ||
        !ac_coder_encode_parallel(work->coder, work->rows, &pass->codes, error))
        return false;
    for (size_t i = 0; i < work->rows.rows; i++) {
        ac_sparse_row code = ac_csr_row(&pass->codes, i);
        ac_code_quality fit = ac_measure_code(coding, work->atoms, ac_row(work->rows, i), i, code,
                                              ac_row(work->residuals, i));
        pass->objectives[i] = fit.objective;
    }
    return true;
}

/* If an atom w with the coefficient a hands its work to its nearest neighbour, the objective rises
 * by about 0.5 a^2 |w|^2 sin^2. */
static double handover_loss(const trial *work, size_t atom, double squared_coefficient) {
    double length = work->surrogate->lengths[atom];
    double cosine = work->cosines[atom];
    return 0.5 * squared_coefficient * length * length * (1 - cosine * cosine + 1e-6);
}

/* The same for the rows together, by the running mean of a^2, which has seen many more rows. */
static double usual_handover_loss(const trial *work, size_t atom) {
    double mean = ac_code_product(&work->surrogate->code_products, atom, atom);
    return handover_loss(work, atom, mean * (double)work->rows.rows);
}

/* Takes the atoms of least estimated loss, but never one together with its nearest neighbour. An
 * atom with one near neighbour usually has more, so the sine counts more here. */
static bool choose_suspects(trial *work, size_t wanted, ac_random *random, ac_error *error) {
    size_t atom_count = work->atoms.rows;
    ac_ranked *order = AC_NEW(&work->arena, ac_ranked, atom_count);
    bool *must_stay = AC_NEW(&work->arena, bool, atom_count);
    if (!ac_arena_check(&work->arena, error) ||
        !ac_nearest_unit_neighbours(work->surrogate->units, work->neighbours, work->cosines, error))
        return false;
    for (size_t j = 0; j < atom_count; j++) {
        double sine_squared = 1 - work->cosines[j] * work->cosines[j];
        double jitter = exp(JITTER * ac_random_normal(random));
        order[j] = (ac_ranked){usual_handover_loss(work, j) * pow(sine_squared, 1.5) * jitter, j};
    }
    ac_sort_ranked(order, atom_count);
    for (size_t i = 0; i < atom_count && work->count < wanted; i++) {
        size_t atom = order[i].index;
        if (must_stay[atom] || work->slots[work->neighbours[atom]])
            continue;
        must_stay[work->neighbours[atom]] = true;
        work->suspects[work->count++] = atom;
        work->slots[atom] = work->count;
    }
    return true;
}

/* Clusters the larger half of the residuals of the last pass. */
static bool choose_candidates(trial *work, ac_error *error) {
    size_t cols = work->rows.cols;
    ac_ranked *order = AC_NEW(&work->arena, ac_ranked, work->rows.rows);
    ac_matrix largest = ac_matrix_new(&work->arena, work->rows.rows / 2, cols);
    work->candidates = ac_matrix_new(&work->arena, work->count, cols);
    if (!ac_arena_check(&work->arena, error))
        return false;
    for (size_t i = 0; i < work->rows.rows; i++)
        order[i] = (ac_ranked){-ac_norm(ac_row(work->residuals, i), cols), i};
    ac_sort_ranked(order, work->rows.rows);
    for (size_t i = 0; i < largest.rows; i++)
        memcpy(ac_row(largest, i), ac_row(work->residuals, order[i].index), cols * sizeof(float));
    if (!ac_cluster_residuals(largest, !work->task->coding.nonnegative, work->candidates, error))
        return false;
    for (size_t m = 0; m < work->count; m++)
        ac_atom_direction(&work->task->dictionary, ac_row(work->candidates, m), cols,
                          ac_row(work->candidates, m));
    return true;
}

/* What the atom in one suspect's place is worth to the rows. */
typedef struct {
    double total, variance; /* of the sum of the rows' shares */
    double estimate;        /* the total by handover_loss() */
} worth;

/* Divides what each row's objective is below that of the reduced pass among the suspects' places in
 * its code, in proportion to handover_loss(). */
static void share_out(const trial *work, const coding_pass *pass, worth *worths) {
    for (size_t row = 0; row < work->rows.rows; row++) {
        ac_sparse_row code = ac_csr_row(&pass->codes, row);
        double sum = 0;
        for (size_t i = 0; i < code.count; i++)
            if (work->slots[code.columns[i]])
                sum += handover_loss(work, code.columns[i], pow(code.values[i], 2));
        double change = work->reduced.objectives[row] - pass->objectives[row];
        for (size_t i = 0; sum > 0 && i < code.count; i++) {
            if (!work->slots[code.columns[i]])
                continue;
            worth *own = &worths[work->slots[code.columns[i]] - 1];
            double estimate = handover_loss(work, code.columns[i], pow(code.values[i], 2));
            own->total += change * estimate / sum;
            own->variance += pow(change * estimate / sum, 2);
            own->estimate += estimate;
        }
    }
}

/* A rare atom may be in none of the rows. So they only correct the usual estimate, by the ratio of
 * what was measured on them to what was estimated for them. */
static bool measure_losses(trial *work, ac_ranked *losses, ac_error *error) {
    worth *worths = AC_NEW(&work->arena, worth, work->count);
    for (size_t m = 0; m < work->count; m++)
        memset(ac_row(work->atoms, work->suspects[m]), 0, work->atoms.cols * sizeof(float));
    if (!code_rows(work, &work->reduced, error))
        return false;
    share_out(work, &work->whole, worths);
    for (size_t m = 0; m < work->count; m++) {
        double usual = usual_handover_loss(work, work->suspects[m]);
        double prior = PRIOR_WEIGHT * usual;
        double measured = fmax(worths[m].total, 0) + sqrt(worths[m].variance);
        double ratio = (measured + prior) / (worths[m].estimate + prior);
        losses[m] = (ac_ranked){usual > 0 ? usual * ratio : 0, m};
    }
    return true;
}

/* The gains are negated, to sort the best first. */
static bool measure_gains(trial *work, ac_ranked *gains, ac_error *error) {
    const ac_surrogate *surrogate = work->surrogate;
    worth *worths = AC_NEW(&work->arena, worth, work->count);
    for (size_t m = 0; m < work->count; m++) {
        size_t atom = work->suspects[m];
        ac_add_scaled(ac_row(work->atoms, atom), surrogate->lengths[atom],
                      ac_row(work->candidates, m), work->atoms.cols);
        work->cosines[atom] = 0;
    }
    if (!code_rows(work, &work->replaced, error))
        return false;
    share_out(work, &work->replaced, worths);
    for (size_t m = 0; m < work->count; m++)
        gains[m] = (ac_ranked){sqrt(worths[m].variance) - worths[m].total, m};
    return true;
}

static void pair_up(const trial *work, ac_ranked *losses, ac_ranked *gains, ac_atom_moves *moves) {
    ac_sort_ranked(losses, work->count);
    ac_sort_ranked(gains, work->count);
    size_t count = 0;
    for (; count < work->count && -gains[count].key * GAIN_FACTOR > losses[count].key; count++) {
        moves->atoms[count] = work->suspects[losses[count].index];
        memcpy(ac_row(moves->directions, count), ac_row(work->candidates, gains[count].index),
               work->atoms.cols * sizeof(float));
    }
    moves->directions.rows = count;
}

bool ac_can_repair(const ac_coding_settings *coding) {
    return coding->method->uses_lambda ||
           (coding->method->uses_noise ? coding->noise : coding->error) == 0;
}

bool ac_find_atom_moves(const ac_learning_task *task, const ac_surrogate *surrogate,
                        ac_coder *coder, ac_matrix rows, ac_random random, ac_arena *arena,
                        ac_atom_moves *moves, ac_error *error) {
    size_t atom_count = surrogate->atoms.rows;
    size_t half = rows.rows / 2;
    size_t wanted = ac_max(ac_min(atom_count / ATOMS_PER_SUSPECT, rows.rows / ROWS_PER_SUSPECT), 1);
    AC_SCOPED(free_trial)
    trial work = {task, surrogate, coder, .rows = ac_row_range(rows, 0, half)};
    work.residuals = ac_matrix_new(&work.arena, half, rows.cols);
    work.atoms = ac_matrix_new(&work.arena, atom_count, rows.cols);
    work.neighbours = AC_NEW(&work.arena, size_t, atom_count);
    work.cosines = AC_NEW(&work.arena, float, atom_count);
    work.suspects = AC_NEW(&work.arena, size_t, wanted);
    work.slots = AC_NEW(&work.arena, size_t, atom_count);
    ac_ranked *losses = AC_NEW(&work.arena, ac_ranked, wanted);
    ac_ranked *gains = AC_NEW(&work.arena, ac_ranked, wanted);
    *moves =
        (ac_atom_moves){AC_NEW(arena, size_t, wanted), ac_matrix_new(arena, wanted, rows.cols)};
    if (!ac_arena_check(&work.arena, error) || !ac_arena_check(arena, error))
        return false;
    memcpy(work.atoms.data, surrogate->atoms.data, ac_matrix_bytes(work.atoms));
    if (!choose_suspects(&work, wanted, &random, error) || !code_rows(&work, &work.whole, error) ||
        !choose_candidates(&work, error))
        return false;
    work.rows = ac_row_range(rows, half, half);
    if (!code_rows(&work, &work.whole, error) || !measure_losses(&work, losses, error) ||
        !measure_gains(&work, gains, error))
        return false;
    pair_up(&work, losses, gains, moves);
    return true;
}
