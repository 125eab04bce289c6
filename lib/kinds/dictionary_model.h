/* Making a dictionary's model without training: from a file, or from arrays. */
#ifndef AC_KINDS_DICTIONARY_MODEL_H
#define AC_KINDS_DICTIONARY_MODEL_H

#include "model/model.h"

/* Loads a dictionary or a plain matrix, and refuses other models. `config` adopts its settings. */
bool ac_load_dictionary(ac_model *model, const char *path, ac_config *config, ac_error *error);

typedef struct {
    ac_matrix atoms;
    float *mean, *scale; /* of each column; both may be NULL */
    float *weights;      /* of each atom's lambda; may be NULL */
} ac_dictionary_arrays;

/* Fills a model's kind and file, which borrows the arrays and stores `settings`. The caller adds
 * the metadata "input", and then calls ac_model_prepare(). */
bool ac_assemble_dictionary(ac_model *model, const ac_dictionary_arrays *arrays,
                            const ac_config *settings, ac_error *error);

#endif
