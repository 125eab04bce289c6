/* Running one cell of a sweep, and storing its result. */
#ifndef AC_SWEEP_CELL_H
#define AC_SWEEP_CELL_H

#include "sweep/plan.h"

/* Runs a cell in this process, unless it is done. A tau that cannot be met is a result,
 * not a failure. A cell that a signal stops fails, but stores only its checkpoint. */
bool ac_run_cell(const ac_plan *plan, ac_cell cell, ac_error *error);

#endif
