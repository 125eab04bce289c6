/* The atoms of one sample's code, with the inverse of their Gram matrix. The inverse is explicit,
 * in double: its updates are independent vector operations, where a Cholesky solve of this size
 * is one chain of waits. Everything is inline, to be compiled into each version of a solver. */
#ifndef AC_SPARSE_ACTIVE_SET_H
#define AC_SPARSE_ACTIVE_SET_H

#include "base/memory.h"
#include "linalg/cpu.h"

#include <string.h>

typedef double ac_double4 __attribute__((vector_size(32), may_alias));

typedef struct {
    size_t count, capacity;
    size_t
        stride; /* of `inverse`, a multiple of 4; its rows are zero from `count` to the next one */
    uint32_t *atoms;
    const float **gram_rows;
    double *weights, *inverse;
    double *overlaps;   /* of the atom last considered with each active one */
    double *projection; /* that atom's nearest combination of the active ones */
    float *factors;     /* for passes over the Gram rows */
} ac_active_set;

static inline ac_active_set ac_active_set_new(ac_arena *arena, size_t capacity) {
    size_t stride = ac_round_up(capacity + 1, 8) + 4; /* never a power of two, for the cache */
    return (ac_active_set){0,
                           capacity,
                           stride,
                           AC_NEW(arena, uint32_t, stride),
                           AC_NEW(arena, const float *, stride),
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, double, stride *stride),
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, float, stride)};
}

/* Sets `overlaps`, and returns the atom's correlation with the present fit. */
AC_INLINE double ac_active_overlap(ac_active_set *set, size_t atom) {
    double fitted = 0;
    for (size_t i = 0; i < set->count; i++) {
        set->overlaps[i] = set->gram_rows[i][atom];
        fitted += set->overlaps[i] * set->weights[i];
    }
    return fitted;
}

/* Sets `projection` from `overlaps`, and returns that combination's squared length. */
AC_INLINE double ac_active_project(ac_active_set *set) {
    ac_double4 square = {0};
    for (size_t column = 0; column < set->count; column += 4) {
        ac_double4 sum = {0};
        for (size_t i = 0; i < set->count; i++)
            sum +=
                set->overlaps[i] * *(const ac_double4 *)(set->inverse + i * set->stride + column);
        *(ac_double4 *)(set->projection + column) = sum;
        square += sum * *(const ac_double4 *)(set->overlaps + column);
    }
    return (square[0] + square[1]) + (square[2] + square[3]);
}

/* inverse += factor * projection * projection' */
AC_INLINE void ac_active_add_outer(ac_active_set *set, double factor) {
    for (size_t column = 0; column < set->count; column += 4) {
        ac_double4 scaled = factor * *(const ac_double4 *)(set->projection + column);
        for (size_t i = 0; i < set->count; i++)
            *(ac_double4 *)(set->inverse + i * set->stride + column) += set->projection[i] * scaled;
    }
}

/* Adds the atom last projected. `remainder` is its squared distance from the others' span. */
AC_INLINE void ac_active_add(ac_active_set *set, size_t atom, const float *gram_row, double weight,
                             double remainder) {
    size_t last = set->count++;
    const ac_double4 zero = {0};
    if (last % 4 == 0) {
        for (size_t i = 0; i < last; i++)
            *(ac_double4 *)(set->inverse + i * set->stride + last) = zero;
        *(ac_double4 *)(set->projection + last) = zero;
    }
    for (size_t column = 0; column <= last; column += 4)
        *(ac_double4 *)(set->inverse + last * set->stride + column) = zero;
    set->atoms[last] = (uint32_t)atom;
    set->gram_rows[last] = gram_row;
    set->weights[last] = weight;
    set->projection[last] = -1;
    ac_active_add_outer(set, 1 / remainder);
}

/* The last atom takes the place of the one removed, in `overlaps` too. */
AC_INLINE void ac_active_remove(ac_active_set *set, size_t index) {
    size_t last = set->count - 1, stride = set->stride;
    for (size_t column = 0; column <= last; column += 4)
        *(ac_double4 *)(set->projection + column) =
            *(const ac_double4 *)(set->inverse + index * stride + column);
    ac_active_add_outer(set, -1 / set->projection[index]);
    for (size_t column = 0; column <= last; column += 4)
        *(ac_double4 *)(set->inverse + index * stride + column) =
            *(const ac_double4 *)(set->inverse + last * stride + column);
    for (size_t i = 0; i < last; i++) {
        set->inverse[i * stride + index] = set->inverse[i * stride + last];
        set->inverse[i * stride + last] = 0;
    }
    set->atoms[index] = set->atoms[last];
    set->gram_rows[index] = set->gram_rows[last];
    set->weights[index] = set->weights[last];
    set->overlaps[index] = set->overlaps[last];
    set->count = last;
}

#endif
