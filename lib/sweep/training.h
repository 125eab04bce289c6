/* The task of sweeps whose cells train a model, and score it on held-out data. */
#ifndef AC_SWEEP_TRAINING_H
#define AC_SWEEP_TRAINING_H

#include "sweep/task.h"

extern const ac_sweep_task ac_training_task;

#endif
