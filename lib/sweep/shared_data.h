/* The data that cells share: copied into the sweep's folder once, as features where it is images or
 * audio, with each sample's fold. */
#ifndef AC_SWEEP_SHARED_DATA_H
#define AC_SWEEP_SHARED_DATA_H

#include "dataset/collection.h"
#include "dataset/source.h"
#include "sweep/plan.h"

/* Reads a source, and gives the checksum of its content. Audio becomes frames. */
bool ac_shared_read(ac_collection *data, const ac_source *given, const ac_config *config,
                    uint32_t *sum, ac_error *error);

/* Writes the copies of this data that the cells need, apart from those that exist. */
bool ac_shared_write(const ac_plan *plan, ac_data_role role, const ac_collection *data,
                     ac_error *error);

/* Opens the whole copy of one role's data, as the grid's first point has it. `reader` stays NULL if
 * the folder has no such copy. The arena must outlive the reader. */
bool ac_shared_open_copy(ac_reader **reader, const ac_plan *plan, ac_data_role role,
                         ac_arena *arena, ac_error *error);

/* Opens a cell's training data, or the data that it is scored on. The arena must outlive the
 * reader. */
ac_reader *ac_shared_open(const ac_plan *plan, ac_cell cell, const ac_config *config, bool held_out,
                          ac_arena *arena, ac_error *error);

#endif
