/* The body of ac-restore: it reads and writes files around restore/restorer.h. */
#ifndef AC_JOBS_RESTORE_H
#define AC_JOBS_RESTORE_H

#include "dataset/source.h"
#include "format/signal_writer.h"
#include "media/mask.h"
#include "model/kind.h"

typedef struct {
    const ac_config *config;
    ac_source source;
    ac_source mask, reference; /* either may have no path */
    ac_mask_sense mask_sense;
    ac_model *dictionary; /* may be NULL */
    ac_signal_format format;
} ac_restore_request;

/* Restores one picture, sound or stack, and adds its size, noise and score to the report. */
bool ac_restore_file(const ac_restore_request *request, ac_output *output, json_t *report,
                     ac_error *error);

#endif
