/* Our models and checkpoints: safetensors with a kind, a version, metadata and checksums. */
#ifndef AC_STORE_MODEL_FILE_H
#define AC_STORE_MODEL_FILE_H

#include "store/safetensors.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_tensors tensors;
    char kind[32];     /* "" for a safetensors file that is not ours */
    json_t *metadata;  /* an object of objects and arrays: "config", "input", "classes"... */
    char checksum[16]; /* of the tensors; set by reading and writing */
} ac_model_file;

#define AC_MODEL_FILE AC_SCOPED(ac_model_file_free) ac_model_file

/* An empty file of a kind. */
ac_model_file ac_model_file_new(const char *kind);

/* Whether the metadata is that of one of our files. */
bool ac_is_our_model(const ac_tensors *tensors);

/* Reads any safetensors file; one of ours must pass its checksums. */
bool ac_model_file_read(ac_model_file *file, ac_input *input, ac_error *error);

/* The same from a path, which errors name. */
bool ac_model_file_load(ac_model_file *file, const char *path, ac_error *error);

/* Sets `checksum` from the tensors. */
void ac_model_file_seal(ac_model_file *file);

bool ac_model_file_write(ac_model_file *file, ac_output *output, ac_error *error);

void ac_model_file_free(ac_model_file *file);

/* A checksum as files spell it, as a new string. */
json_t *ac_checksum_json(uint32_t checksum);

#endif
