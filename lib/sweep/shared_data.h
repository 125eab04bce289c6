/* The data that cells share: copied into the sweep's folder once, as features where it is images or
 * audio, with each sample's fold. */
#ifndef AC_SWEEP_SHARED_DATA_H
#define AC_SWEEP_SHARED_DATA_H

#include "dataset/collection.h"
#include "dataset/source.h"
#include "sweep/plan.h"

typedef enum { AC_TRAINING_DATA, AC_VALIDATION_DATA, AC_TEST_DATA, AC_DATA_ROLES } ac_data_role;

/* By ac_data_role. */
extern const char *const ac_data_role_names[];

/* Reads a source, and returns a new checksum of its content, or NULL. Audio becomes frames. */
json_t *ac_shared_read(ac_collection *data, const ac_source *given, const ac_config *config,
                       ac_error *error);

/* Writes what is not there yet of what the cells need from this data. */
bool ac_shared_write(const ac_plan *plan, ac_data_role role, const ac_collection *data,
                     ac_error *error);

/* Opens a cell's training data, or the data that it is scored on. The arena must outlive the
 * reader. */
ac_reader *ac_shared_open(const ac_plan *plan, ac_cell cell, const ac_config *config, bool held_out,
                          ac_arena *arena, ac_error *error);

#endif
