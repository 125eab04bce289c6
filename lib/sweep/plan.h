/* A sweep's plan: its settings, and the cells that follow from them. */
#ifndef AC_SWEEP_PLAN_H
#define AC_SWEEP_PLAN_H

#include "config/config.h"
#include "sweep/plan_file.h"
#include "sweep/settings.h"

/* The files that collecting writes in the folder. */
#define AC_RESULT_FILES "results.csv", "summary.json", "sweep.svg", "best.yaml"

/* Zero-initialize to get an empty one. */
typedef struct {
    const char *folder; /* absolute */
    ac_plan_file file;  /* after changing it, call ac_plan_refresh() to update the members below */
    ac_config config;
    ac_sweep_settings settings; /* with no `auto` left; the taus start at 1 and decrease */
    size_t folds;               /* 1 with --validation */
    size_t points;              /* of the grid */
    ac_extent *extents;         /* the earlier ones, and then the present one */
    size_t extent_count;
    bool lacks_taus; /* sweep.tau is `auto`, and the run that chooses the taus has not ended */
    ac_arena arena;
} ac_plan;

#define AC_PLAN AC_SCOPED(ac_plan_free) ac_plan

/* A setting is a tau and a point of the grid. Cells are listed by tau, point, fold and seed. A
 * final cell has no fold: it trains its setting on all data, and scores --test. */
typedef struct {
    size_t tau_index, point, fold, seed_index;
    bool is_final;
} ac_cell;

static inline size_t ac_plan_runs(const ac_plan *plan) {
    return plan->folds * plan->settings.seeds.count;
}
static inline size_t ac_plan_settings(const ac_plan *plan) {
    return plan->settings.tau.count * plan->points;
}
static inline size_t ac_plan_cells(const ac_plan *plan) {
    return ac_plan_settings(plan) * ac_plan_runs(plan);
}

static inline double ac_cell_tau(const ac_plan *plan, ac_cell cell) {
    return plan->settings.tau.values[cell.tau_index];
}

/* The first cell of a setting. */
static inline ac_cell ac_setting_cell(const ac_plan *plan, size_t setting) {
    return (ac_cell){.tau_index = setting / plan->points, .point = setting % plan->points};
}

/* The cell at an index of that list. The index is below ac_plan_cells(). */
static inline ac_cell ac_plan_cell(const ac_plan *plan, size_t place) {
    ac_cell cell = ac_setting_cell(plan, place / ac_plan_runs(plan));
    cell.fold = place % ac_plan_runs(plan) / plan->settings.seeds.count;
    cell.seed_index = place % plan->settings.seeds.count;
    return cell;
}

static inline const ac_extent *ac_present_extent(const ac_plan *plan) {
    return &plan->extents[plan->extent_count - 1];
}

/* Sets up a plan from its file, which it takes over and leaves empty. */
bool ac_plan_init(ac_plan *plan, const char *folder, ac_plan_file *file, ac_schema schema,
                  ac_error *error);

/* The same from the folder's plan.json. */
bool ac_plan_load(ac_plan *plan, const char *folder, ac_schema schema, ac_error *error);

/* Updates the plan after a change to plan->file. */
bool ac_plan_refresh(ac_plan *plan, ac_error *error);

bool ac_plan_save(const ac_plan *plan, ac_error *error);

/* A path in the folder, which the arena owns; "" if memory is short. */
const char *ac_plan_path(const ac_plan *plan, ac_arena *arena, const char *format, ...)
    AC_PRINTF(3);

/* The grid's values at a point, as a new object by key. */
json_t *ac_extent_point(const ac_extent *extent, size_t point);

static inline json_t *ac_plan_point(const ac_plan *plan, size_t point) {
    return ac_extent_point(ac_present_extent(plan), point);
}

/* Initializes `config` with a cell's settings. At tau 1, diversity.layer_tau is cleared too. */
bool ac_plan_config(const ac_plan *plan, ac_cell cell, ac_config *config, ac_error *error);

void ac_plan_free(ac_plan *plan);

#endif
