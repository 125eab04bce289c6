/* Writing a model folder again with new weights. No file gets its name until all the weights are
 * written. */
#ifndef AC_WEIGHTS_FOLDER_COPY_H
#define AC_WEIGHTS_FOLDER_COPY_H

#include "io/output.h"
#include "weights/model_folder.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    const ac_model_folder *source;
    const char *path;
    bool is_new;         /* the folder did not exist */
    ac_output **weights; /* one for each of the source's weight files */
    ac_arena arena;
} ac_folder_copy;

#define AC_FOLDER_COPY AC_SCOPED(ac_folder_copy_free) ac_folder_copy

/* Makes the folder and opens `weights`. It refuses to write over the source, or beside the weights
 * of another model, which a library might load in place of these. Both arguments are borrowed. */
bool ac_folder_copy_open(ac_folder_copy *copy, const ac_model_folder *source, const char *path,
                         ac_error *error);

/* Copies the companions, and commits the weights. */
bool ac_folder_copy_commit(ac_folder_copy *copy, ac_error *error);

/* Also removes a new folder that has stayed empty. */
void ac_folder_copy_free(ac_folder_copy *copy);

#endif
