/* A block of samples for a coding method to solve, and the place for their codes. */
#ifndef AC_CODING_CODE_BLOCK_H
#define AC_CODING_CODE_BLOCK_H

#include "coding/atoms.h"
#include "linalg/csr.h"

/* The samples in one product with the atoms. A block with views has fewer, to keep them in the
 * cache. */
enum { AC_BLOCK_ROWS = 96, AC_VIEW_ROWS = 16 };

typedef struct {
    size_t samples, nonzeros;
    size_t unconverged;    /* samples whose code may be more than 1% from the best objective */
    size_t by_shortcut;    /* samples that the lasso solved in 16 bits */
    size_t fractional;     /* samples of counts with a value that is not whole */
    double length_sum;     /* of the samples */
    double largest_lambda; /* the least lambda that makes all codes zero; valid only if they are */
} ac_coding_totals;

typedef struct {
    const ac_atoms *atoms;
    ac_matrix samples;
    const double *lengths;  /* of the samples */
    ac_matrix correlations; /* of each sample with each unit atom; a method may overwrite them */
    ac_csr *codes;
    ac_coding_totals *totals;
    bool is_correlated;    /* whether `correlations` has been computed */
    size_t first;          /* the place of its first sample in the whole input */
    const ac_atoms *views; /* NULL, or the atoms as each sample sees them; see sample_views.h */
    size_t coded;          /* the samples whose codes have been added */
} ac_code_block;

static inline const ac_atoms *ac_block_atoms(const ac_code_block *block, size_t row) {
    return block->views ? &block->views[row] : block->atoms;
}

/* Up to `count` of its samples, from `row` on, as a block of their own. */
ac_code_block ac_block_part(const ac_code_block *block, size_t row, size_t count);

/* Sets `correlations`, unless that is done. */
void ac_block_correlate(ac_code_block *block);

/* One sample's code, as weights of the unit atoms in any order. */
typedef struct {
    size_t count;
    const uint32_t *atoms;
    const double *weights;
    bool converged;
} ac_unit_code;

/* Rescales the code from unit atoms to the given ones, and appends it with columns ascending. */
bool ac_block_add_code(ac_code_block *block, ac_unit_code code, ac_error *error);

#endif
