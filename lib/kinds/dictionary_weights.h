/* Where a dictionary's L1 weights, coding.weights, come from. */
#ifndef AC_KINDS_DICTIONARY_WEIGHTS_H
#define AC_KINDS_DICTIONARY_WEIGHTS_H

#include "coding/coding_method.h"
#include "model/model.h"

/* Reads the file that the settings name, if any, into their `weights`, which the arena owns. */
bool ac_read_weights(ac_coding_settings *settings, ac_arena *arena, ac_error *error);

/* A model keeps the weights that it was learned with, and their checksum in place of the path. */
bool ac_store_weights(const ac_coding_settings *settings, ac_model_file *file, ac_error *error);

/* The tensor in which a dictionary may keep the number of samples that used each atom. */
#define AC_USES_NAME "uses"

/* The weights that the model keeps, unless the user named a file, or none with `-s
 * coding.weights=null`. For stepwise codes, it also sets the atoms' shares if the model knows them,
 * and reads the candidates unless that is done. */
bool ac_weights_for_model(const ac_model *model, ac_coding_settings *settings, ac_arena *arena,
                          ac_error *error);

/* What identifies the weights in a model's config and a stream's lineage, as a new value. */
json_t *ac_weights_checksum(ac_matrix weights);

#endif
