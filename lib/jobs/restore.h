/* The body of ac-restore: it reads and writes files around restore/restorer.h. */
#ifndef AC_JOBS_RESTORE_H
#define AC_JOBS_RESTORE_H

#include "dataset/source.h"
#include "format/signal_writer.h"
#include "model/kind.h"
#include "restore/trial.h"

typedef struct {
    const ac_config *config;
    ac_source source;
    ac_source mask, reference; /* either may have no path */
    ac_model *dictionary;      /* may be NULL */
    ac_output *output;
    ac_signal_format format;
} ac_restore_request;

typedef struct {
    ac_shape size;
    ac_restore_outcome outcome;
    bool has_reference;
    ac_signal_score score;
} ac_restore_result;

bool ac_restore_file(const ac_restore_request *request, ac_restore_result *result, ac_error *error);

void ac_report_restoration(const ac_restore_result *result, json_t *report);

#endif
