/* Each finished search is stored as tensors named searchN.PART. An empty matrix is left out. */
#include "discovery/restarts.h"

#include <string.h>

/* The order of the doubles in the tensor `figures`. */
enum {
    COST,
    NOISE,
    NONZEROS,
    EXPLAINED,
    LIMIT,
    UNPAYING,
    TIED,
    ROUNDS,
    ADDED,
    PRUNED,
    MERGED,
    UNMIXED,
    FIGURES
};

static const char *name_of(ac_arena *arena, size_t index, const char *part) {
    return ac_arena_printf(arena, "search%zu.%s", index, part);
}

static bool save_matrix(ac_tensors *tensors, size_t index, const char *part, ac_matrix matrix,
                        ac_error *error) {
    return matrix.rows == 0 ||
           ac_tensors_add_matrix(tensors, name_of(&tensors->arena, index, part), matrix, error);
}

bool ac_restarts_save(ac_restarts *restarts, ac_tensors *tensors, ac_error *error) {
    for (size_t i = 0; i < restarts->finished; i++) {
        const ac_search_result *found = &restarts->items[i].found;
        double figures[FIGURES] = {[COST] = found->cost,
                                   [NOISE] = found->noise,
                                   [NONZEROS] = found->mean_nonzeros,
                                   [EXPLAINED] = found->explained,
                                   [LIMIT] = found->reached_limit,
                                   [UNPAYING] = (double)found->unpaying_atoms,
                                   [TIED] = (double)found->tied_atoms,
                                   [ROUNDS] = (double)found->moves.rounds,
                                   [ADDED] = (double)found->moves.added,
                                   [PRUNED] = (double)found->moves.pruned,
                                   [MERGED] = (double)found->moves.merged,
                                   [UNMIXED] = (double)found->moves.unmixed};
        void *kept = ac_arena_copy(&tensors->arena, figures, sizeof figures);
        if (!ac_arena_check(&tensors->arena, error) ||
            !ac_tensors_add(tensors, name_of(&tensors->arena, i, "figures"), "F64", 1,
                            &(size_t){FIGURES}, kept, error) ||
            !save_matrix(tensors, i, "atoms", found->atoms, error) ||
            !save_matrix(tensors, i, "uses", (ac_matrix){found->uses, found->atoms.rows, 1},
                         error) ||
            !save_matrix(tensors, i, "resampled_atoms", restarts->items[i].resampled_atoms, error))
            return false;
    }
    return true;
}

static bool restore_matrix(const ac_tensors *tensors, size_t index, const char *part, size_t cols,
                           ac_arena *arena, ac_matrix *matrix, ac_error *error) {
    const char *name = name_of(arena, index, part);
    if (!ac_tensors_find(tensors, name))
        return true;
    return ac_tensors_get_matrix(tensors, name, arena, matrix, error) &&
           (matrix->cols == cols || ac_fail(error, AC_BAD_DATA, "%s has the wrong shape", name));
}

static bool restore_restart(ac_restart *restart, const ac_tensors *tensors, size_t index,
                            size_t cols, ac_error *error) {
    ac_search_result *found = &restart->found;
    ac_arena *arena = &found->arena;
    const ac_tensor *stored = ac_tensors_require(tensors, name_of(arena, index, "figures"), error);
    double figures[FIGURES];
    ac_matrix uses = {0};
    if (!stored || !restore_matrix(tensors, index, "atoms", cols, arena, &found->atoms, error) ||
        !restore_matrix(tensors, index, "uses", 1, arena, &uses, error) ||
        !restore_matrix(tensors, index, "resampled_atoms", cols, arena, &restart->resampled_atoms,
                        error))
        return false;
    if (stored->bytes != sizeof figures || uses.rows != found->atoms.rows)
        return ac_fail(error, AC_BAD_DATA, "the checkpoint's search %zu is not whole", index + 1);
    memcpy(figures, stored->data, sizeof figures);
    found->uses = uses.data;
    found->cost = figures[COST];
    found->noise = figures[NOISE];
    found->mean_nonzeros = figures[NONZEROS];
    found->explained = figures[EXPLAINED];
    found->reached_limit = figures[LIMIT] != 0;
    found->unpaying_atoms = (size_t)figures[UNPAYING];
    found->tied_atoms = (size_t)figures[TIED];
    found->moves =
        (ac_search_moves){(size_t)figures[ROUNDS], (size_t)figures[ADDED], (size_t)figures[PRUNED],
                          (size_t)figures[MERGED], (size_t)figures[UNMIXED]};
    restart->is_done = true;
    return true;
}

bool ac_restarts_restore(ac_restarts *restarts, const ac_tensors *tensors, size_t finished,
                         ac_error *error) {
    for (restarts->finished = 0; restarts->finished < ac_min(finished, restarts->count);
         restarts->finished++)
        if (!restore_restart(&restarts->items[restarts->finished], tensors, restarts->finished,
                             restarts->search.samples.cols, error))
            return false;
    return true;
}
