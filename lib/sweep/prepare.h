/* Making a sweep's folder, or bringing an existing one up to date. */
#ifndef AC_SWEEP_PREPARE_H
#define AC_SWEEP_PREPARE_H

#include "dataset/source.h"
#include "sweep/plan.h"

typedef struct {
    const char *folder;
    const ac_config *config;
    ac_source sources[AC_DATA_ROLES]; /* a role that is not given has no paths */
    const char *program;              /* runs the cell that `sweep.tau: auto` needs */
} ac_sweep_request;

/* The caller holds the lock of the folder, which therefore exists. */
bool ac_prepare_sweep(ac_plan *plan, const ac_sweep_request *request, ac_error *error);

#endif
