/* The model of a cell. It is trained with a checkpoint, and shared by the cells that differ only in
 * what is done with it afterwards. */
#ifndef AC_SWEEP_CELL_MODEL_H
#define AC_SWEEP_CELL_MODEL_H

#include "sweep/plan.h"

/* Whether the key affects the trained model, or the data that it is trained on. */
bool ac_shapes_model(const ac_plan *plan, const char *key);

/* Whether no cell with the same model has a lower number. */
bool ac_is_first_of_its_model(const ac_plan *plan, ac_cell cell);

/* Loads the cell's model, or trains it, from its checkpoint if it has one. The model is then ready
 * for use with `config`, which is the cell's. Of the result, only the matrices are sure to be set.
 */
bool ac_get_cell_model(const ac_plan *plan, ac_cell cell, ac_config *config, ac_model *model,
                       ac_training_result *result, ac_error *error);

/* Call once the cell has its final result. */
void ac_remove_checkpoint(const ac_plan *plan, ac_cell cell);

#endif
