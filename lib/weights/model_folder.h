/* The files of a model folder in Hugging Face's form, or of a sharded checkpoint. */
#ifndef AC_WEIGHTS_MODEL_FOLDER_H
#define AC_WEIGHTS_MODEL_FOLDER_H

#include "base/strings.h"

/* The names are relative to `root`, and sorted. Zero-initialize to get an empty one. */
typedef struct {
    ac_buffer root;
    ac_strings weights;    /* the safetensors files at the top */
    ac_strings companions; /* what else loading needs: configs, indexes, tokenizers */
    ac_strings left_out;   /* weights in other formats */
} ac_model_folder;

/* Whether the path is a folder, or by its name the index of a sharded checkpoint. */
bool ac_is_folder_or_index(const char *path);

/* Whether it is such an index, or a folder that holds a model and not data. */
bool ac_holds_model(const char *path);

/* Whether a file's name is that of weights in any format, or of an index of them. */
bool ac_names_weights(const char *name);

/* Lists a folder, or an index with its shards. Hidden files are passed over, and so is the folder
 * `output`, which may be NULL. Errors do not name the path. */
bool ac_model_folder_list(ac_model_folder *folder, const char *path, const char *output,
                          ac_error *error);

void ac_model_folder_free(ac_model_folder *folder);

#endif
