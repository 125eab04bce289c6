/* Cells as processes on this machine. */
#ifndef AC_SWEEP_WORKERS_H
#define AC_SWEEP_WORKERS_H

#include "sweep/plan.h"

/* Runs those of the cells that are not done, each as `program --run N`, as many at once as the
 * threads allow. A cell's failure, even by a signal, is stored as its result. On SIGINT or SIGTERM
 * it lets the running cells save their checkpoints, and then fails. */
bool ac_run_cells(const ac_plan *plan, const char *program, const ac_cell *cells, size_t count,
                  ac_error *error);

/* The cells that are not done, apart from the final ones, in an array that the arena owns. Cells
 * that use another cell's model come last, so that they seldom wait for its training. */
ac_cell *ac_missing_cells(const ac_plan *plan, ac_arena *arena, size_t *count, ac_error *error);

#endif
