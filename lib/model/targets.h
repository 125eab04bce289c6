/* The targets of a regression, which are labels read as numbers. */
#ifndef AC_MODEL_TARGETS_H
#define AC_MODEL_TARGETS_H

#include "store/model_file.h"

/* How many numbers a target has: those between its spaces, or one for an amount such as $1,200. It
 * is 0 for other text. Stores up to `limit` of them. */
size_t ac_target_numbers(const char *label, double *values, size_t limit);

/* The same for a target that must have exactly `count` numbers. */
bool ac_read_target(const char *label, double *values, size_t count, ac_error *error);

/* A network's outputs are float32, so it predicts very large targets less an offset; see
 * record/offset.h. This stores the offsets, unless all are 0. */
void ac_store_target_offsets(ac_model_file *file, const double *offsets, size_t count);

/* An output's offset, or 0. */
double ac_target_offset(const ac_model_file *file, size_t output);

#endif
