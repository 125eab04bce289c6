/* Seeded random numbers (SplitMix64). */
#ifndef AC_BASE_RANDOM_H
#define AC_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} ac_random;

/* The generator for one purpose and one step. As each step derives its own, a resumed run needs
 * no saved generator, and a new use of randomness never disturbs another. */
ac_random ac_random_for(uint64_t seed, const char *purpose, uint64_t index);

static inline uint64_t ac_random_bits(ac_random *random) {
    uint64_t z = random->state += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
}

/* Uniform in [0, 1). */
static inline double ac_random_uniform(ac_random *random) {
    return (double)(ac_random_bits(random) >> 11) * 0x1p-53;
}

/* Uniform in 0 .. bound - 1. */
static inline size_t ac_random_below(ac_random *random, size_t bound) {
    return (size_t)(((__uint128_t)ac_random_bits(random) * bound) >> 64);
}

/* Standard normal. */
double ac_random_normal(ac_random *random);

/* Fills `values` with normals of the given standard deviation. */
void ac_random_fill(ac_random *random, float *values, size_t count, double deviation);

/* Writes a random order of 0 .. count - 1. */
void ac_random_order(ac_random *random, size_t *order, size_t count);

#endif
