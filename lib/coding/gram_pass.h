/* The pass that dominates sparse coding: base - sum_i factors[i] * rows[i], over all atoms. */
#ifndef AC_CODING_GRAM_PASS_H
#define AC_CODING_GRAM_PASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Arrays over atoms are 64-byte aligned and padded to a multiple of this. */
enum { AC_PASS_BLOCK = 128, AC_MAX_VIOLATORS = 16 };

/* A limit that no correlation exceeds. */
#define AC_BLOCKED 1e38F

typedef struct {
    const float *base;
    const float *const *rows;
    const float *factors;
    size_t row_count, size;
} ac_gram_pass;

/* What the size of a pass must be a multiple of, with the instructions in use. It divides
 * AC_PASS_BLOCK. */
size_t ac_pass_multiple(void);

/* Prefetches the first 1 KB of a Gram row. */
static inline void ac_fetch_row(const void *row, size_t bytes) {
    enum { LINE = 64, MOST = 1024 };
    for (size_t at = 0; at < MOST; at += LINE)
        __builtin_prefetch((const char *)row + (at < bytes ? at : 0));
}

/* Finds KKT violators: atoms whose |result| (or result, if `one_sided`) exceeds their limit by more
 * than `tolerance`. Writes the worst atom of each vector lane, worst first, leaves out those far
 * below the worst, and returns how many. Excesses that agree to three digits may be taken in either
 * order. */
size_t ac_pass_violators(const ac_gram_pass *pass, const float *limits, bool one_sided,
                         float tolerance, uint32_t atoms[static AC_MAX_VIOLATORS]);

#endif
