/* What a sweep's plan.json holds. Everything else about a plan follows from it. */
#ifndef AC_SWEEP_PLAN_FILE_H
#define AC_SWEEP_PLAN_FILE_H

#include "config/field.h"
#include "metrics/scores.h"

#include <limits.h>

typedef enum { AC_TRAINING_DATA, AC_VALIDATION_DATA, AC_TEST_DATA, AC_DATA_ROLES } ac_data_role;

/* Indexed by ac_data_role. */
extern const char *const ac_data_role_names[];

/* The values that a sweep varies. Each time that a sweep grows, it gets a new extent. */
typedef struct {
    ac_numbers taus;
    json_t *grid;  /* gives each of its keys an array of values */
    size_t points; /* the number of combinations of those values */
    ac_counts seeds;
} ac_extent;

size_t ac_count_grid_points(json_t *grid);

/* The training, validation or test data of a plan. */
typedef struct {
    bool is_given;
    uint32_t checksum; /* of its values and labels */
    size_t signals;    /* in a restoration, the number of images or sounds; otherwise 0 */
} ac_planned_data;

/* Zero-initialize to get an empty one. It owns its config, and the grids of its extents. */
typedef struct {
    json_t *config;           /* every key that a sweep reads, nested by section */
    char directory[PATH_MAX]; /* the folder that the config's relative paths start from */
    char release[32];         /* that made the plan; "" before 0.3.0 */
    ac_planned_data data[AC_DATA_ROLES];
    uint32_t files_checksum; /* of the files that the config names, such as dictionary.init */
    const ac_metric *metric; /* NULL until the data has been read */
    bool makes_features;     /* the data is images, and the cells train on their local features */
    ac_numbers auto_taus;    /* what `sweep.tau: auto` chose; empty until then */
    ac_extent *earlier;      /* the extents before the present one, oldest first */
    size_t earlier_count, earlier_capacity;
    /* How many other plans the folder held before this one. A cell's files carry this number, so
     * that a late result of a replaced plan is ignored. */
    size_t attempt;
} ac_plan_file;

#define AC_PLAN_FILE AC_SCOPED(ac_plan_file_free) ac_plan_file

bool ac_is_from_other_release(const ac_plan_file *file);

bool ac_plan_file_read(ac_plan_file *file, const char *path, ac_error *error);
bool ac_plan_file_write(const ac_plan_file *file, const char *path, ac_error *error);

/* Fills an empty file with a copy whose config can be changed. */
bool ac_plan_file_copy(ac_plan_file *copy, const ac_plan_file *file, ac_error *error);

/* Appends to the earlier extents. */
bool ac_plan_file_add_extent(ac_plan_file *file, const ac_extent *extent, ac_error *error);

void ac_plan_file_free(ac_plan_file *file);

#endif
