/* A cell that trains a model and scores it. */
#ifndef AC_SWEEP_TRAINING_CELL_H
#define AC_SWEEP_TRAINING_CELL_H

#include "sweep/cell_result.h"

/* The `run_cell` of the training task; see task.h. */
bool ac_train_and_score(const ac_plan *plan, ac_cell cell, ac_config *config,
                        ac_cell_result *result, ac_arena *arena, ac_error *error);

#endif
