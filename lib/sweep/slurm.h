/* Cells as Slurm job arrays. */
#ifndef AC_SWEEP_SLURM_H
#define AC_SWEEP_SLURM_H

#include "sweep/plan.h"

/* Submits the cells that are not done, in arrays no larger than the cluster allows, and a job that
 * collects once they have all ended. `options` is a NULL-terminated list for sbatch. Sets "jobs"
 * and "collect_job" in the report. */
bool ac_submit_to_slurm(const ac_plan *plan, const char *program, const char *const *options,
                        json_t *report, ac_error *error);

#endif
