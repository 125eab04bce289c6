/* Several searches of the same samples, run on all threads. Their results do not depend on the
 * number of threads. */
#ifndef AC_DISCOVERY_RESTARTS_H
#define AC_DISCOVERY_RESTARTS_H

#include "discovery/discovery_settings.h"
#include "store/safetensors.h"

/* A restart first searches a random part of the rows, and then goes on from those atoms on all of
 * them. A lone search takes all rows at once. */
typedef struct {
    ac_matrix resampled_atoms; /* from the first step */
    ac_search_result found;    /* its arena owns both */
    bool is_done;
} ac_restart;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_search_task search; /* with the rows that are searched */
    double scale;          /* by which those were divided */
    size_t zero_rows, repeated_rows;
    ac_restart *items;
    size_t count;
    size_t finished; /* the first this many are done, and were reported */
    ac_arena arena;
} ac_restarts;

#define AC_RESTARTS AC_SCOPED(ac_restarts_free) ac_restarts

/* It borrows the task's samples, which must be in random order, and overwrites them. */
bool ac_restarts_begin(ac_restarts *restarts, const ac_discovery_task *task, ac_error *error);

/* Is called each time that `finished` has risen by one, on any thread but never on two at once. */
typedef bool ac_restart_watcher(void *context, ac_restarts *restarts, ac_error *error);

/* Runs the searches that are not finished. `watcher` may be NULL. */
bool ac_restarts_run(ac_restarts *restarts, ac_restart_watcher *watcher, void *context,
                     ac_error *error);

/* Adds tensors that borrow the finished searches. */
bool ac_restarts_save(ac_restarts *restarts, ac_tensors *tensors, ac_error *error);
bool ac_restarts_restore(ac_restarts *restarts, const ac_tensors *tensors, size_t finished,
                         ac_error *error);

/* A search's noise or dispersion, in the units of the samples as they were given. */
static inline double ac_restart_noise(const ac_restarts *restarts, size_t index) {
    return restarts->items[index].found.noise * restarts->scale;
}

void ac_restarts_free(ac_restarts *restarts);

#endif
