/* The matrices of one of our models, each with the tau that the model states for it. */
#ifndef AC_MODEL_MATRICES_H
#define AC_MODEL_MATRICES_H

#include "model/kind.h"
#include "store/model_file.h"
#include "weights/matrix_part.h"

/* Returns a list that the arena owns and that borrows the file, or NULL on failure. `kind` is NULL
 * for a checkpoint. */
const ac_matrix_part *ac_matrix_parts(const ac_model_file *file, const ac_model_kind *kind,
                                      ac_arena *arena, size_t *count, ac_error *error);

#endif
