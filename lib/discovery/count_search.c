/* The search begins with one atom, the mean. Each round adds atoms, fits, and prunes those that do
 * not pay. While that keeps most of the new atoms, the dictionary grows. Later rounds also unmix
 * atoms, and are taken back unless they lower the cost. */
#include "discovery/count_search.h"

#include "base/cancel.h"
#include "base/log.h"
#include "coding/count_likelihood.h"
#include "discovery/count_fitting.h"
#include "discovery/count_moves.h"
#include "discovery/count_proposals.h"
#include "diversity/separate_nonnegative.h"

#include <math.h>
#include <string.h>

/* Samples that always mix the same parts in smooth proportions fit as well with the parts' pieces
 * as atoms, at a higher cost that no single move lowers. So each round first fits with this
 * surcharge on every use of an atom, which makes the atoms move in to where the samples lie. */
#define SURCHARGE 10.0

/* Refinement ends after this much work, some ten seconds' worth, if it has not before. */
#define MOST_WORK 8e9

/* A fit has converged once a turn gains less than this for each sample. */
#define TOLERANCE 0.01

#define MOST_ROUNDS 20
#define IDLE_ROUNDS 3

enum {
    SURCHARGED_TURNS = 8,
    FITTING_TURNS = 15,
    LEAST_ADDED = 3,
    PILOT_SAMPLES = 1000, /* the fewest on which the atoms are first grown */
};

typedef struct {
    const ac_search_task *task;
    ac_count_trials trials;
    ac_count_state best;
    ac_count_pruning pruning;
    bool reached_limit;
} search;

static void release(search *run) {
    ac_count_model_free(&run->trials.model);
    ac_count_state_free(&run->trials.before);
    ac_count_state_free(&run->best);
}

static double fit_all(ac_count_model *model, size_t turns) {
    ac_count_select(model, NULL);
    return ac_count_converge(model, turns, TOLERANCE * (double)model->table.rows.rows);
}

/* Estimates the dispersion, unless it is given, lists the cells that matter at it, and refits. */
static bool update_noise(search *run, ac_error *error) {
    ac_count_model *model = &run->trials.model;
    if ((run->task->coding.dispersion == 0 && !ac_count_update_dispersion(model, error)) ||
        !ac_count_table_list(&model->table, run->task->samples, &model->state.atoms,
                             model->state.codes, model->state.dispersion, error))
        return false;
    fit_all(model, 3);
    return true;
}

static bool begin(search *run, ac_matrix start, ac_error *error) {
    const ac_search_task *task = run->task;
    ac_count_model *model = &run->trials.model;
    double given = fmin(task->coding.dispersion, AC_POISSON_DISPERSION);
    run->pruning =
        (ac_count_pruning){.least = 1, .most = task->atoms ? task->atoms : task->max_atoms};
    if (!ac_count_model_init(model, task->samples, given > 0 ? given : 10, error) ||
        !ac_count_model_reserve(model, start.rows, error))
        return false;
    for (size_t atom = 0; atom < start.rows; atom++) {
        /* A value of exactly zero could never grow. */
        for (size_t f = 0; f < start.cols; f++)
            model->rows.data[f] = ac_row(start, atom)[f] + 1e-4F * model->base[f];
        ac_count_add_atom(model, model->rows.data);
    }
    if (start.rows == 0)
        ac_count_add_atom(model, model->base);
    fit_all(model, 3);
    return update_noise(run, error);
}

static bool play_round(search *run, size_t added, bool refines, ac_error *error) {
    ac_count_trials *trials = &run->trials;
    ac_count_model *model = &trials->model;
    ac_random random = ac_random_for(run->task->seed, "count search", trials->moves.rounds++);
    if (!ac_count_grow(model, added, &random, error))
        return false;
    trials->moves.added += added;
    model->surcharge = (float)(refines ? 2 * SURCHARGE * ac_random_uniform(&random) : SURCHARGE);
    ac_count_select(model, NULL);
    ac_count_converge(model, SURCHARGED_TURNS, -INFINITY);
    model->surcharge = 0;
    fit_all(model, FITTING_TURNS);
    if (!ac_count_prune(trials, &run->pruning, error))
        return false;
    run->reached_limit |= run->pruning.paying_removed > 0 && run->task->atoms == 0;
    if (refines) {
        fit_all(model, FITTING_TURNS);
        if (!ac_count_unmix(trials, ac_count_living_atoms(model) * 2 / 3, &random, error))
            return false;
    }
    double cost = fit_all(model, FITTING_TURNS);
    ac_detail("round %zu: %zu atoms, cost %.0f, dispersion %.3g, work %.3g", trials->moves.rounds,
              ac_count_living_atoms(model), cost, model->state.dispersion, model->work);
    return ac_check_not_cancelled(error);
}

static bool grow(search *run, ac_error *error) {
    ac_count_model *model = &run->trials.model;
    for (;;) {
        size_t before = ac_count_living_atoms(model);
        size_t added = ac_max(before / 2, LEAST_ADDED);
        if (!play_round(run, added, false, error) || !update_noise(run, error))
            return false;
        if (ac_count_living_atoms(model) <= before + added / 4)
            return true;
    }
}

/* Adds atoms that do not pay, up to the number that was asked for. */
static bool fill_up(search *run, ac_error *error) {
    size_t living = ac_count_living_atoms(&run->trials.model);
    size_t wanted = run->task->atoms;
    run->pruning.least = ac_max(wanted, 1);
    return living >= wanted || play_round(run, wanted - living, false, error);
}

static bool refine(search *run, ac_error *error) {
    ac_count_model *model = &run->trials.model;
    double best = ac_count_model_cost(model);
    double worthwhile = 20 + 2 * TOLERANCE * (double)model->table.rows.rows;
    double work_limit = model->work + MOST_WORK;
    if (!ac_count_model_save(model, &run->best, error))
        return false;
    for (size_t round = 0, idle = 0;
         round < MOST_ROUNDS && idle < IDLE_ROUNDS && model->work < work_limit; round++) {
        if (!play_round(run, ac_max(ac_count_living_atoms(model) / 4, LEAST_ADDED), true, error))
            return false;
        double cost = ac_count_model_cost(model);
        idle = cost < best - worthwhile ? 0 : idle + 1;
        if (cost < best) {
            if (!update_noise(run, error) || !ac_count_model_save(model, &run->best, error))
                return false;
            best = ac_count_model_cost(model);
        } else {
            ac_count_model_restore(model, &run->best);
            fit_all(model, 0);
        }
    }
    return true;
}

/* Copies out the living atoms and their uses. */
static bool collect(const ac_count_model *model, ac_search_result *result, ac_error *error) {
    const ac_count_state *state = &model->state;
    size_t living = ac_count_living_atoms(model);
    if (!result->uses) {
        result->atoms = ac_matrix_new(&result->arena, living, state->atoms.features);
        result->uses = AC_NEW(&result->arena, float, living);
    }
    if (!ac_arena_check(&result->arena, error))
        return false;
    for (size_t atom = 0, row = 0; atom < state->atoms.count; atom++) {
        if (!state->usage[atom].is_alive)
            continue;
        memcpy(ac_row(result->atoms, row), ac_row(state->atoms.rows, atom),
               result->atoms.cols * sizeof(float));
        result->uses[row++] = (float)state->usage[atom].uses;
    }
    return true;
}

/* Projects the atoms so that they obey tau, and refits, by turns. */
static bool obey_tau(search *run, ac_search_result *result, ac_error *error) {
    ac_count_model *model = &run->trials.model;
    ac_count_state *state = &model->state;
    for (size_t turn = 0; run->task->tau < 1 && turn < FITTING_TURNS; turn++) {
        if (turn > 0)
            ac_count_refit(model, 0);
        if (!collect(model, result, error))
            return false;
        for (size_t row = 0; row < result->atoms.rows; row++)
            result->uses[row] += 1; /* as a mass, which must be positive */
        /* The margin is for the rounding when the atoms are scaled to sum to 1 again. */
        if (!ac_separate_nonnegative(result->atoms, run->task->tau * (1 - 1e-6), result->uses,
                                     error))
            return false;
        for (size_t atom = 0, row = 0; atom < state->atoms.count; atom++)
            if (state->usage[atom].is_alive)
                ac_count_atoms_set(&state->atoms, atom, ac_row(result->atoms, row++));
        fit_all(model, 0);
    }
    return true;
}

/* Sets the cost with no zero pooled, so that searches compare, and the share of the deviance about
 * the features' frequencies that the codes explain. It leaves the model unfit for more moves. */
static void measure(ac_count_model *model, ac_search_result *result) {
    ac_count_state *state = &model->state;
    ac_count_solver *solver = &model->solver;
    ac_matrix samples = model->table.rows;
    double deviance = 0;
    double plain_deviance = 0;
    for (size_t i = 0; i < samples.rows; i++) {
        ac_count_fit_whole_row(model, i);
        ac_count_sample whole = solver->view.sample;
        state->codes[i].cost = solver->fit->code.cost;
        float *means = solver->fit->means;
        deviance += ac_count_deviance(whole.counts, means, whole.size, state->dispersion);
        for (size_t f = 0; f < samples.cols; f++)
            means[f] = (float)whole.total * model->table.frequencies[f] + solver->view.background;
        plain_deviance += ac_count_deviance(whole.counts, means, whole.size, state->dispersion);
        result->mean_nonzeros += (double)state->codes[i].size / (double)samples.rows;
    }
    result->cost = ac_count_model_cost(model);
    result->explained =
        result->atoms.rows > 1 && deviance < plain_deviance ? 1 - deviance / plain_deviance : 0;
}

/* Brings a search to where its dictionary has stopped growing. Most atoms show in a quarter of a
 * large table, so growth begins there. */
static bool begin_and_grow(search *run, ac_error *error) {
    const ac_search_task *task = run->task;
    if (task->start.rows > 0)
        return begin(run, task->start, error) &&
               ac_count_prune(&run->trials, &run->pruning, error) && update_noise(run, error);
    if (task->samples.rows / 4 < PILOT_SAMPLES)
        return begin(run, task->start, error) && grow(run, error);
    ac_search_task quarter = *task;
    quarter.samples.rows /= 4;
    AC_SCOPED(release) search pilot = {.task = &quarter};
    ac_search_result found = {0};
    bool ok = begin_and_grow(&pilot, error) && collect(&pilot.trials.model, &found, error) &&
              begin(run, found.atoms, error);
    ac_arena_free(&found.arena);
    run->trials.moves = pilot.trials.moves;
    return ok && grow(run, error);
}

bool ac_search_counts(const ac_search_task *task, ac_search_result *result, ac_error *error) {
    AC_SCOPED(release) search run = {.task = task};
    ac_count_model *model = &run.trials.model;
    if (!begin_and_grow(&run, error) || !fill_up(&run, error) || !refine(&run, error) ||
        !obey_tau(&run, result, error) || !collect(model, result, error))
        return false;
    measure(model, result);
    result->noise = model->state.dispersion;
    result->reached_limit = run.reached_limit && result->atoms.rows == task->max_atoms;
    result->unpaying_atoms = run.pruning.unpaying_left;
    result->moves = run.trials.moves;
    return true;
}
