/* The atoms of one sample's code, with the inverse of their Gram matrix. The inverse is explicit,
 * in double: its updates are independent vector operations, while each step of a Cholesky
 * solve must wait for the one before. Everything is inline, to be compiled into each version of a
 * solver. */
#ifndef AC_CODING_ACTIVE_SET_H
#define AC_CODING_ACTIVE_SET_H

#include "base/memory.h"
#include "linalg/cpu.h"

#include <string.h>

typedef double ac_double4 __attribute__((vector_size(32)));

typedef struct {
    size_t count, capacity;
    /* The stride of `inverse`, which is zero from `count` to the next multiple of 4, both ways. */
    size_t stride;
    uint32_t *atoms;
    const float **gram_rows; /* NULL without a Gram matrix */
    double *weights, *inverse;
    double *overlaps;   /* of the atom last considered with each active one */
    double *projection; /* that atom's least squares weights on the active ones */
    float *factors;     /* for passes over the Gram rows */
} ac_active_set;

static inline ac_active_set ac_active_set_new(ac_arena *arena, size_t capacity, bool has_gram) {
    size_t stride = ac_round_up(capacity + 1, 8) + 4; /* never a power of two, for the cache */
    return (ac_active_set){0,
                           capacity,
                           stride,
                           AC_NEW(arena, uint32_t, stride),
                           has_gram ? AC_NEW(arena, const float *, stride) : NULL,
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, double, stride *stride),
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, double, stride),
                           AC_NEW(arena, float, stride)};
}

AC_INLINE double ac_active_store_overlap(ac_active_set *set, size_t place, size_t atom) {
    double overlap = set->gram_rows[place][atom];
    set->overlaps[place] = overlap;
    return overlap;
}

/* Sets `overlaps`, and returns the atom's correlation with the present fit. */
AC_INLINE double ac_active_overlap(ac_active_set *set, size_t atom) {
    double even = 0; /* two sums halve the dependency chain */
    double odd = 0;
    size_t i = 0;
    for (; i + 2 <= set->count; i += 2) {
        even += ac_active_store_overlap(set, i, atom) * set->weights[i];
        odd += ac_active_store_overlap(set, i + 1, atom) * set->weights[i + 1];
    }
    if (i < set->count)
        even += ac_active_store_overlap(set, i, atom) * set->weights[i];
    return even + odd;
}

/* Sets `projection` from `overlaps`, and returns that combination's squared length. */
AC_INLINE double ac_active_project(ac_active_set *set) {
    ac_double4 square = {0};
    for (size_t column = 0; column < set->count; column += 4) {
        ac_double4 sums[4] = {0};
        for (size_t first = 0; first < set->count; first += 4)
            for (size_t i = 0; i < 4; i++)
                sums[i] += set->overlaps[first + i] *
                           *(const ac_double4 *)(set->inverse + (first + i) * set->stride + column);
        ac_double4 sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        *(ac_double4 *)(set->projection + column) = sum;
        square += sum * *(const ac_double4 *)(set->overlaps + column);
    }
    return (square[0] + square[1]) + (square[2] + square[3]);
}

/* How far the weights can move along -sign * projection, up to `step`, before one reaches zero. If
 * one does, it writes which. */
AC_INLINE double ac_active_first_crossing(const ac_active_set *set, double sign, double step,
                                          size_t *leaving) {
    for (size_t i = 0; i < set->count; i++) {
        double weight = set->weights[i];
        double rate = sign * set->projection[i];
        if (weight * (weight - step * rate) <= 0) {
            step = weight / rate;
            *leaving = i;
        }
    }
    return step;
}

/* weights -= step * projection. In a tie, rounding must not carry a second weight past zero, where
 * it would stay. */
AC_INLINE void ac_active_move(ac_active_set *set, double step) {
    for (size_t i = 0; i < set->count; i++) {
        double moved = set->weights[i] - step * set->projection[i];
        set->weights[i] = moved * set->weights[i] > 0 ? moved : 0;
    }
}

/* inverse += factor * projection * projection' */
AC_INLINE void ac_active_add_outer(ac_active_set *set, double factor) {
    double *inverse = set->inverse;
    const double *projection = set->projection;
    size_t count = set->count;
    size_t stride = set->stride;
    for (size_t first = 0; first < count; first += 4) {
        ac_double4 scales = factor * *(const ac_double4 *)(projection + first);
        for (size_t column = 0; column < count; column += 4) {
            ac_double4 part = *(const ac_double4 *)(projection + column);
            for (size_t i = 0; i < 4; i++)
                *(ac_double4 *)(inverse + (first + i) * stride + column) += scales[i] * part;
        }
    }
}

/* Adds the atom last projected. `remainder` is its squared distance from the others' span. Where
 * there are Gram rows, the caller first sets gram_rows[count]. */
AC_INLINE void ac_active_add(ac_active_set *set, size_t atom, double weight, double remainder) {
    size_t last = set->count++;
    const ac_double4 zero = {0};
    if (last % 4 == 0) {
        for (size_t first = 0; first <= last; first += 4) {
            for (size_t i = 0; i < 4; i++) {
                *(ac_double4 *)(set->inverse + (first + i) * set->stride + last) = zero;
                *(ac_double4 *)(set->inverse + (last + i) * set->stride + first) = zero;
            }
        }
        *(ac_double4 *)(set->projection + last) = zero;
    }
    set->atoms[last] = (uint32_t)atom;
    set->weights[last] = weight;
    /* Stores a whole vector, since a scalar store would stall the vector load that follows. */
    static const ac_double4 ones[4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    *(ac_double4 *)(set->projection + last / 4 * 4) -= ones[last % 4];
    ac_active_add_outer(set, 1 / remainder);
}

/* The last atom takes the place of the one removed, in `overlaps` too. */
AC_INLINE void ac_active_remove(ac_active_set *set, size_t index) {
    size_t last = set->count - 1;
    size_t stride = set->stride;
    for (size_t column = 0; column <= last; column += 4)
        *(ac_double4 *)(set->projection + column) =
            *(const ac_double4 *)(set->inverse + index * stride + column);
    ac_active_add_outer(set, -1 / set->projection[index]);
    for (size_t column = 0; column <= last; column += 4) {
        *(ac_double4 *)(set->inverse + index * stride + column) =
            *(const ac_double4 *)(set->inverse + last * stride + column);
        *(ac_double4 *)(set->inverse + last * stride + column) = (ac_double4){0};
    }
    for (size_t i = 0; i < last; i++) {
        set->inverse[i * stride + index] = set->inverse[i * stride + last];
        set->inverse[i * stride + last] = 0;
    }
    set->atoms[index] = set->atoms[last];
    if (set->gram_rows)
        set->gram_rows[index] = set->gram_rows[last];
    set->weights[index] = set->weights[last];
    set->overlaps[index] = set->overlaps[last];
    set->count = last;
}

#endif
