/* What ac-project and ac-inspect share: opening weights, dividing them into named matrices, and
 * choosing among those. */
#ifndef AC_JOBS_SELECTION_H
#define AC_JOBS_SELECTION_H

#include "config/config.h"
#include "dataset/source.h"
#include "dataset/table.h"
#include "diversity/matrix_angles.h"
#include "model/matrices.h"
#include "weights/weights.h"

typedef struct {
    bool columns;
    json_t *layout;
    double effort;
} ac_project_settings;

extern const ac_section ac_project_section;

/* Names or globs, in NULL-terminated lists. */
typedef struct {
    const char *const *included; /* if empty, input.tensor or the job's own default decides */
    const char *const *excluded;
} ac_tensor_choice;

/* Set the first three members, and zero the rest. */
typedef struct {
    const ac_config *config;
    const ac_source *source;
    ac_tensor_choice choice;

    ac_weights weights;
    bool is_table;
    const ac_model_kind *kind; /* NULL unless it is a model of ours */
    ac_matrix_part *parts;     /* in the order of the files and their data */
    size_t count, capacity;
    ac_arena arena;
} ac_selection;

#define AC_SELECTION AC_SCOPED(ac_selection_free) ac_selection

/* Fails if the source has several paths. */
bool ac_require_one_model(const ac_source *source, ac_error *error);

/* Each of these fills `weights`, and lists all their matrices. `output` is as for
 * ac_model_folder_list(). A table, which is borrowed, gives the tensor "rows". */
bool ac_selection_read(ac_selection *selection, ac_input *input, ac_error *error);
bool ac_selection_open_folder(ac_selection *selection, const char *output, ac_error *error);
bool ac_selection_wrap(ac_selection *selection, const ac_table *table, ac_error *error);

/* Writes the axes of the array that a table was read from, and returns how many they are. */
size_t ac_table_shape(const ac_table *table, size_t shape[static AC_MAX_RANK]);

/* Whether the user has named the tensors to take. */
bool ac_selection_is_named(const ac_selection *selection);

/* Fails if --tensor or --exclude was given, for an input that has no tensors. */
bool ac_selection_refuse_names(const ac_selection *selection, ac_error *error);

/* Keeps the matrices that the user named, or else those that `is_default` accepts, apart from a
 * folder's lookup tables. It fails if a name or an entry of project.layout matches nothing. */
bool ac_selection_narrow(ac_selection *selection,
                         bool (*is_default)(const ac_selection *, const ac_matrix_part *),
                         ac_error *error);

/* Fails if an entry of diversity.layer_tau matches none of the matrices. */
bool ac_selection_check_taus(const ac_selection *selection, ac_error *error);

/* The entry of diversity.layer_tau for the matrix or its tensor, or else `tau`. */
double ac_selection_tau(const ac_selection *selection, const ac_matrix_part *part, double tau);

/* Adds what the two tools say of every matrix to its entry in a report. */
void ac_selection_describe(ac_selection *selection, const ac_matrix_part *part,
                           const ac_matrix_angles *measured, json_t *entry);

void ac_selection_free(ac_selection *selection);

#endif
