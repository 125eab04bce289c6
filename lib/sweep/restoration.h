/* The task of sweeps that add noise to clean signals, and score their restoration. Each signal is
 * restored from its own noisy patches, as by ac-restore, so the folds are just groups of signals.
 */
#ifndef AC_SWEEP_RESTORATION_H
#define AC_SWEEP_RESTORATION_H

#include "sweep/task.h"

extern const ac_sweep_task ac_restoration_task;

#endif
