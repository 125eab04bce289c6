/* A dropout mask as a hash of each value's place, so that it needs no memory and no order. */
#ifndef AC_NN_DROPOUT_MASK_H
#define AC_NN_DROPOUT_MASK_H

#include "linalg/cpu.h"
#include "nn/tape.h"

typedef struct {
    uint32_t seed, threshold;
    float scale;
} ac_dropout_mask;

/* A new mask; outside training, one that keeps everything. */
static inline ac_dropout_mask ac_draw_mask(ac_tape *tape, double rate) {
    if (!tape->training || rate == 0)
        return (ac_dropout_mask){.scale = 1};
    return (ac_dropout_mask){(uint32_t)ac_random_bits(&tape->random), (uint32_t)(rate * UINT32_MAX),
                             (float)(1 / (1 - rate))};
}

AC_INLINE float ac_mask_factor(ac_dropout_mask mask, uint32_t place) {
    uint32_t hash = place * 0x9E3779B1U + mask.seed;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return (hash ^ hash >> 16) >= mask.threshold ? mask.scale : 0;
}

#endif
