/* What the cells of a sweep do. A task either trains and scores a model, or restores signals. The
 * rest of the sweep is the same for both. */
#ifndef AC_SWEEP_TASK_H
#define AC_SWEEP_TASK_H

#include "dataset/collection.h"
#include "dataset/source.h"
#include "media/image.h"
#include "sweep/cell_result.h"

typedef struct {
    ac_image *signals;
    size_t count, capacity;
} ac_signal_list;

/* A sweep's input, in memory while it is planned. A task fills one of the two arrays, which are
 * indexed by ac_data_role. Zero-initialize to get an empty one. */
typedef struct {
    ac_collection rows[AC_DATA_ROLES];
    ac_signal_list signals[AC_DATA_ROLES];
} ac_sweep_data;

typedef struct {
    /* Whether the plan's settings ask for this task. NULL for the task that is the default. */
    bool (*is_asked_for)(const ac_plan *plan);

    /* Planning, in the order of the calls. */
    bool (*check_plan)(const ac_plan *plan, ac_error *error); /* optional */
    bool (*reads_key)(const ac_plan *plan, const char *key);  /* so that the grid may vary it */
    bool (*check_config)(const ac_plan *plan, const ac_config *config, ac_error *error);
    /* Reads the source of one role into `data`, and sets `found` to its checksum and size. */
    bool (*read_data)(const ac_plan *plan, const ac_source *source, ac_data_role role,
                      ac_sweep_data *data, ac_planned_data *found, ac_error *error);
    /* Sets the members of plan->file that depend on the data, such as the metric. */
    bool (*adapt_plan)(ac_plan *plan, const ac_sweep_data *data, ac_error *error);
    /* Writes what the cells need of one role to the sweep's folder, unless it is there. */
    bool (*share_data)(const ac_plan *plan, ac_data_role role, const ac_sweep_data *data,
                       ac_error *error);

    /* Runs a cell with its config, and sets the result's scores, matrices and bounds. The arena
     * owns what the result points to. */
    bool (*run_cell)(const ac_plan *plan, ac_cell cell, ac_config *config, ac_cell_result *result,
                     ac_arena *arena, ac_error *error);

    /* Reporting. */
    bool has_training_score;
    bool has_independent_folds; /* no two folds learn from the same data */
    const char *name;           /* in "no cell of NAME reads this key" */
    const char *held_out_noun;  /* in "the choice of NOUN" */
    const char *change_title;   /* of the chart's axis for the change from tau 1 */
} ac_sweep_task;

const ac_sweep_task *ac_task_of(const ac_plan *plan);

void ac_sweep_data_free(ac_sweep_data *data);

#endif
