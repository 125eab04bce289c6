/* Max pooling over a spatial pyramid (Yang et al. 2009). */
#ifndef AC_FEATURES_POOL_H
#define AC_FEATURES_POOL_H

#include "config/field.h"
#include "format/record.h"

typedef struct {
    ac_counts levels;
} ac_pool_settings;

extern const ac_section ac_pool_section;

/* The length of a pooled vector; SIZE_MAX on overflow. */
size_t ac_pooled_size(const ac_pool_settings *settings, size_t scales, size_t cols);

/* Writes the largest |value| of each column in each cell, indexed by (patch size, level, cell row,
 * cell column, column), and scaled to length 1. The record has positions. */
void ac_pool(const ac_pool_settings *settings, size_t scales, const ac_record *codes,
             float *pooled);

#endif
