/* The phone error rate of frame-by-frame paths. */
#ifndef AC_METRICS_PHONE_ERRORS_H
#define AC_METRICS_PHONE_ERRORS_H

#include "dataset/classes.h"

/* Zero-initialize to get one without a map. */
typedef struct {
    json_t *map; /* by phone, what it is scored as; "" drops it */
    ac_classes symbols;
    size_t errors, phones;
} ac_phone_errors;

bool ac_phone_errors_load_map(ac_phone_errors *score, const char *path, ac_error *error);

/* Adds an utterance, given the name of each frame's true and decoded phone. A run of equal names
 * is one phone; the map applies after that. */
bool ac_phone_errors_add(ac_phone_errors *score, const char *const *truth,
                         const char *const *decoded, size_t frames, ac_error *error);

void ac_phone_errors_free(ac_phone_errors *score);

#endif
