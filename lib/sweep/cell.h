/* One cell of a sweep: train, score, and store the result. */
#ifndef AC_SWEEP_CELL_H
#define AC_SWEEP_CELL_H

#include "sweep/plan.h"

/* Runs a cell in this process, unless it is done. Its result has "status" (ok, unbound, infeasible
 * or failed), and "train", "validation", "coherence" and "tight_pairs", or else "message". It
 * fails only if the status is failed. */
bool ac_run_cell(const ac_plan *plan, size_t number, ac_error *error);

/* Stores a failure that the cell could not store itself. */
bool ac_record_failure(const ac_plan *plan, size_t number, const char *message, ac_error *error);

#endif
