/* Comparing a matrix with one in another file, for ac-inspect --match. */
#ifndef AC_JOBS_MATCH_H
#define AC_JOBS_MATCH_H

#include "config/config.h"
#include "linalg/matrix.h"
#include "record/column_info.h"

typedef struct {
    const char *path;
    double least_cosine; /* at which a pair counts as matched */
} ac_match_request;

/* Pairs the rows with those of the file's matrix of the same name, or of its only matrix, and sets
 * "match" in the report. `columns`, which may be NULL, gives the names by which features are
 * matched. */
bool ac_match_with_file(const ac_match_request *request, const ac_config *config, const char *name,
                        ac_matrix rows, const ac_column_info *columns, json_t *report,
                        ac_error *error);

#endif
