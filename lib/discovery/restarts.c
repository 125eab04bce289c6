#include "discovery/restarts.h"

#include "base/cancel.h"
#include "base/progress.h"
#include "base/random.h"
#include "base/threads.h"
#include "discovery/count_search.h"
#include "discovery/usable_rows.h"
#include "discovery/white_search.h"
#include "diversity/coherence.h"

#include <string.h>

enum {
    USUAL_RESTARTS = 6,
    FEWER_RESTARTS = 3,
    MANY_VALUES = 10 * 1000 * 1000,
    LEAST_ROWS = 8,
    MANY_COUNTS = 16
};

/* With fewer rows a rare atom would not recur, and with more an accident of the sample would. */
#define RESAMPLED_SHARE 0.7

/* With a given number of atoms, a search grows beyond it and then keeps the best. */
static size_t room_for_atoms(const ac_discovery_task *task, ac_matrix samples) {
    size_t wanted = task->search.atoms;
    size_t room = ac_min(task->max_atoms, wanted ? wanted + wanted / 2 + 8 : samples.rows / 2);
    while (room > ac_max(wanted, 1) && ac_welch_bound(room, samples.cols) > task->search.tau)
        room--;
    return room;
}

static bool require_rows(const ac_restarts *restarts, ac_error *error) {
    size_t rows = restarts->search.samples.rows;
    if (restarts->search.samples.cols < 2)
        return ac_fail(error, AC_BAD_DATA,
                       "each row is a single value, which has no parts; to learn from a long "
                       "signal, cut it into windows with ac-patches");
    return rows >= LEAST_ROWS ||
           ac_fail(error, AC_BAD_DATA,
                   "atoms cannot be told from noise in fewer than %d rows, and there are %zu%s",
                   LEAST_ROWS, rows,
                   restarts->repeated_rows + restarts->zero_rows
                       ? " without those that are all zeros or repeat another"
                       : "");
}

bool ac_restarts_begin(ac_restarts *restarts, const ac_discovery_task *task, ac_error *error) {
    *restarts = (ac_restarts){task->search, .scale = 1};
    ac_search_task *search = &restarts->search;
    /* A few counts may be equal by chance, and the size of counts is what tells their noise. */
    bool is_white = search->coding.noise_model == AC_WHITE_NOISE;
    ac_drop_zero_rows(&search->samples);
    restarts->zero_rows = task->search.samples.rows - search->samples.rows;
    if (!ac_drop_repeated_rows(&search->samples, is_white ? 0 : MANY_COUNTS, error))
        return false;
    restarts->repeated_rows =
        task->search.samples.rows - restarts->zero_rows - search->samples.rows;
    if (!require_rows(restarts, error) ||
        !ac_check_welch_bound(search->atoms, search->samples.cols, search->tau, error))
        return false;
    if (is_white)
        restarts->scale = ac_scale_to_unit_size(search->samples);
    search->coding.noise /= restarts->scale;
    search->max_atoms = room_for_atoms(task, search->samples);
    restarts->count = task->restarts                                  ? task->restarts
                      : ac_matrix_size(search->samples) > MANY_VALUES ? FEWER_RESTARTS
                                                                      : USUAL_RESTARTS;
    restarts->items = AC_NEW(&restarts->arena, ac_restart, restarts->count);
    return ac_arena_check(&restarts->arena, error);
}

static ac_search *search_for(const ac_search_task *task) {
    return task->coding.noise_model == AC_COUNT_NOISE ? ac_search_counts : ac_search_white;
}

static bool search_part(ac_search_task task, ac_search_result *result, ac_error *error) {
    AC_SCRATCH arena = {0};
    ac_matrix all = task.samples;
    size_t *order = AC_NEW(&arena, size_t, all.rows);
    task.samples = ac_matrix_new(&arena, (size_t)(RESAMPLED_SHARE * (double)all.rows), all.cols);
    if (!ac_arena_check(&arena, error))
        return false;
    ac_random random = ac_random_for(task.seed, "resampled rows", 0);
    ac_random_order(&random, order, all.rows);
    for (size_t row = 0; row < task.samples.rows; row++)
        memcpy(ac_row(task.samples, row), ac_row(all, order[row]), all.cols * sizeof(float));
    return search_for(&task)(&task, result, error);
}

static void free_result(ac_search_result *result) {
    ac_arena_free(&result->arena);
}

static bool run_restart(const ac_restarts *restarts, size_t index, ac_error *error) {
    ac_restart *restart = &restarts->items[index];
    ac_search_task task = restarts->search;
    ac_random random = ac_random_for(task.seed, "restart", index);
    task.seed = ac_random_bits(&random);
    AC_SCOPED(free_result) ac_search_result first = {0};
    if (restarts->count > 1 && !search_part(task, &first, error))
        return false;
    task.start = first.atoms;
    if (!search_for(&task)(&task, &restart->found, error))
        return false;
    ac_search_moves *moves = &restart->found.moves;
    *moves =
        (ac_search_moves){moves->rounds + first.moves.rounds, moves->added + first.moves.added,
                          moves->pruned + first.moves.pruned, moves->merged + first.moves.merged,
                          moves->unmixed + first.moves.unmixed};
    restart->resampled_atoms = first.atoms;
    if (first.atoms.rows)
        restart->resampled_atoms.data =
            ac_arena_copy(&restart->found.arena, first.atoms.data, ac_matrix_bytes(first.atoms));
    return ac_arena_check(&restart->found.arena, error);
}

static int threads_for(const ac_restarts *restarts) {
    return (int)ac_max(ac_min((size_t)ac_threads(), restarts->count - restarts->finished), 1);
}

bool ac_restarts_run(ac_restarts *restarts, ac_restart_watcher *watcher, void *context,
                     ac_error *error) {
    AC_PROGRESS *progress = ac_progress_start("searches", restarts->finished, restarts->count);
    const int *cancel_flag = ac_cancel_flag();
    size_t first = restarts->finished;
    size_t failed = SIZE_MAX; /* the first search that did, so that the message is repeatable */
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(threads_for(restarts))
    for (size_t index = first; index < restarts->count; index++) {
        if (__atomic_load_n(&failed, __ATOMIC_RELAXED) < index)
            continue;
        ac_error failure;
        const int *own_flag = ac_cancel_flag();
        int own_threads = ac_set_caller_threads(1);
        ac_watch_cancel_flag(cancel_flag);
        bool ok = run_restart(restarts, index, &failure);
        ac_watch_cancel_flag(own_flag);
        ac_set_caller_threads(own_threads);
#pragma omp critical(ac_restarts)
        {
            restarts->items[index].is_done = ok;
            while (ok && restarts->finished < ac_min(restarts->count, failed) &&
                   restarts->items[restarts->finished].is_done) {
                ac_progress_update(progress, ++restarts->finished);
                ok = !watcher || watcher(context, restarts, &failure);
            }
            if (!ok && index < failed) {
                __atomic_store_n(&failed, index, __ATOMIC_RELAXED);
                *error = failure;
            }
        }
    }
    return failed == SIZE_MAX;
}

void ac_restarts_free(ac_restarts *restarts) {
    for (size_t i = 0; restarts->items && i < restarts->count; i++)
        free_result(&restarts->items[i].found);
    ac_arena_free(&restarts->arena);
}
