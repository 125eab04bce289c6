/* The preprocessing of rows that a model stores and applies. */
#ifndef AC_DATASET_NORMALIZER_H
#define AC_DATASET_NORMALIZER_H

#include "config/field.h"
#include "dataset/table.h"
#include "store/safetensors.h"

typedef enum { AC_NORMALIZE_NONE, AC_NORMALIZE_L2, AC_NORMALIZE_STANDARDIZE } ac_normalization;

/* By ac_normalization; NULL-terminated. */
extern const char *const ac_normalization_names[];

/* The key `input.normalize`; it fills an ac_normalization. */
extern const ac_section ac_normalize_section;

typedef struct {
    ac_normalization method;
    size_t cols;
    float *mean, *scale; /* when standardizing: rows become (x - mean) / scale */
} ac_normalizer;

/* Codes and pooled vectors were made by a model, and are never normalized. */
static inline bool ac_is_derived(ac_content content) {
    return content == AC_CODES || content == AC_POOLED;
}

/* Fits to a table's training rows. Columns that are `channels` apart share their statistics. A
 * constant column is not scaled up. NaN counts for nothing, and stays NaN. The arena owns the
 * arrays. */
bool ac_normalizer_fit(ac_normalizer *normalizer, ac_normalization method, const ac_table *table,
                       size_t channels, ac_arena *arena, ac_error *error);

void ac_normalizer_apply(const ac_normalizer *normalizer, ac_matrix rows);

/* The same for a dense record. With l2, the lengths of the rows are stored in its undo. */
bool ac_normalize_record(const ac_normalizer *normalizer, ac_record *record, ac_error *error);

/* To and from the tensors `input.mean` and `input.scale`, where the method has them. */
bool ac_normalizer_save(const ac_normalizer *normalizer, ac_tensors *tensors, ac_error *error);
bool ac_normalizer_load(ac_normalizer *normalizer, ac_normalization method, size_t cols,
                        const ac_tensors *tensors, ac_arena *arena, ac_error *error);

#endif
