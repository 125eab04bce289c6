/* What a cell has found, and its file in the sweep's folder. */
#ifndef AC_SWEEP_CELL_RESULT_H
#define AC_SWEEP_CELL_RESULT_H

#include "sweep/plan.h"

/* In rising priority; a setting takes the highest status of its cells. */
typedef enum {
    AC_CELL_UNBOUND, /* no pair of rows ever reached tau, so the constraint did nothing */
    AC_CELL_OK,
    AC_CELL_INFEASIBLE, /* tau cannot be met */
    AC_CELL_MISSING,    /* it has not been run */
    AC_CELL_FAILED,
} ac_cell_status;

/* By ac_cell_status. */
extern const char *const ac_cell_status_names[];

typedef struct {
    ac_cell_status status;
    const char *message;      /* why there are no scores; NULL if there are */
    double train, validation; /* `train` is NaN if the task has no training score */
    /* Indexed by ac_score: a regression's held-out scores, such as r2. The rest are NaN. */
    double regression[AC_SCORE_COUNT];
    double coherence;   /* the largest over its matrices */
    size_t tight_pairs; /* summed over its matrices */
    const ac_trained_matrix *matrices;
    size_t matrix_count;
    const ac_bounds *bounds; /* NULL without sweep.bounds */
    double seconds;
} ac_cell_result;

static inline bool ac_status_has_scores(ac_cell_status status) {
    return status == AC_CELL_UNBOUND || status == AC_CELL_OK;
}

/* Whether the cell is done, so that a rerun skips it. */
static inline bool ac_status_is_final(ac_cell_status status) {
    return status != AC_CELL_MISSING && status != AC_CELL_FAILED;
}

/* A result without any score. */
ac_cell_result ac_empty_cell_result(ac_cell_status status, const char *message);

/* The metrics that `regression` can hold; NULL past the last. */
const ac_metric *ac_regression_metric(size_t index);

/* Reads what ac_trained_matrices_to_json() gives, into an array that the arena owns. */
ac_trained_matrix *ac_trained_matrices_from_json(const json_t *list, ac_arena *arena,
                                                 size_t *count);

bool ac_save_cell_result(const ac_plan *plan, ac_cell cell, const ac_cell_result *result,
                         ac_error *error);

bool ac_save_cell_failure(const ac_plan *plan, ac_cell cell, const char *message, ac_error *error);

/* The arena owns what the result points to. Absent scores are NaN. Of the bounds, only the first is
 * read. */
ac_cell_result ac_load_cell_result(const ac_plan *plan, ac_cell cell, ac_arena *arena);

ac_cell_status ac_load_cell_status(const ac_plan *plan, ac_cell cell);

#endif
