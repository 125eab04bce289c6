/* What a new command may do with a folder that holds a sweep already: continue it, make it grow,
 * or replace it if nothing would be lost. */
#ifndef AC_SWEEP_REPLANNING_H
#define AC_SWEEP_REPLANNING_H

#include "sweep/plan.h"

/* Fails unless the keys that the config sets agree with the plan. */
bool ac_require_planned(const ac_plan *plan, const ac_config *config, ac_error *error);

/* Whether some cell has scores. */
bool ac_has_succeeded(const ac_plan *plan);

/* Whether some cell has failed and the config differs from the plan's, so that the command is
 * probably a correction. A key that the command leaves at its default counts as a difference too.
 */
bool ac_corrects_failure(const ac_plan *plan, const ac_config *config);

/* Replaces `plan` by `earlier`, with the taus, grid and seeds that the config sets. Fails, leaving
 * `plan` as it was, if the config changes anything else or drops a cell that has scores. */
bool ac_continue_plan(ac_plan *plan, const ac_plan *earlier, const ac_config *config,
                      ac_error *error);

/* Fails unless the data of each role, and the files that the settings name, are the plan's. */
bool ac_require_planned_data(const ac_plan *plan, const ac_planned_data found[static AC_DATA_ROLES],
                             uint32_t files_checksum, ac_error *error);

/* Removes any copy of a test set, which a command that failed while adding --test may have left. */
bool ac_clear_test_data(const ac_plan *plan, ac_error *error);

/* Removes what was made for the folder's plan, apart from plan.json and the logs. */
bool ac_clear_folder(const ac_plan *plan, ac_error *error);

#endif
