/* The tensors of one model, from a safetensors file or from all the shards of a folder. */
#ifndef AC_WEIGHTS_WEIGHTS_H
#define AC_WEIGHTS_WEIGHTS_H

#include "store/model_file.h"
#include "weights/model_folder.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_model_folder folder; /* empty for a single file */
    ac_model_file *files;
    size_t file_count;
    const ac_tensor **by_name; /* the tensors of all files, sorted by name */
    size_t tensor_count;
    ac_arena arena;
} ac_weights;

#define AC_WEIGHTS AC_SCOPED(ac_weights_free) ac_weights

static inline bool ac_weights_are_in_folder(const ac_weights *weights) {
    return weights->folder.weights.count > 0;
}

/* Reads a whole file. */
bool ac_weights_read(ac_weights *weights, ac_input *input, ac_error *error);

/* Reads only the headers of a folder's files. The arguments are those of ac_model_folder_list(). */
bool ac_weights_open_folder(ac_weights *weights, const char *path, const char *output,
                            ac_error *error);

/* One tensor that borrows these float32 values. */
bool ac_weights_wrap(ac_weights *weights, const char *name, size_t rank, const size_t *shape,
                     float *values, ac_error *error);

/* Loads the data of one file's tensors. In a folder it frees the other files' data, so that memory
 * holds one shard at a time. */
bool ac_weights_load(ac_weights *weights, size_t file, ac_error *error);

/* NULL if there is none. */
const ac_tensor *ac_weights_find(const ac_weights *weights, const char *name);

void ac_weights_free(ac_weights *weights);

#endif
