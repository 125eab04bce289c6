/* A frame together with its neighbours. */
#ifndef AC_DATASET_CONTEXT_H
#define AC_DATASET_CONTEXT_H

#include "config/field.h"
#include "linalg/matrix.h"

/* The key `input.context`; it fills a size_t. */
extern const ac_section ac_context_section;

/* Writes the frames from `frame - context` to `frame + context` side by side. The first and the
 * last frame of the utterance repeat beyond its ends. */
void ac_splice(ac_matrix utterance, size_t frame, size_t context, float *out);

#endif
