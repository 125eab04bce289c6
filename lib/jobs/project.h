/* Projecting a matrix, or the tensors of a model, from an input to an output. */
#ifndef AC_JOBS_PROJECT_H
#define AC_JOBS_PROJECT_H

#include "io/output.h"
#include "jobs/selection.h"

typedef struct {
    const ac_config *config;
    ac_source source;
    size_t rows, cols; /* if not 0, random rows take the source's place */
    ac_tensor_choice choice;
    bool minimize;
    ac_output *output;
    const char *output_folder; /* used in place of `output` for a folder or an index */
    const char *format;        /* NULL leaves it to the output's extension, and then to the input */
    json_t *report;
} ac_project_request;

/* Sets "matrices" in the report. */
bool ac_project_file(const ac_project_request *request, ac_error *error);

#endif
