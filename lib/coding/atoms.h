/* A dictionary as the solvers need it.
 *
 * With a ridge, each atom w_j is taken to have a further coordinate of its own, sqrt(ridge), where
 * all samples are zero. The elastic net is then a lasso (Zou and Hastie 2005). `lengths` and `gram`
 * count that coordinate, and `units` leaves it out. */
#ifndef AC_CODING_ATOMS_H
#define AC_CODING_ATOMS_H

#include "coding/int16_atoms.h"
#include "coding/mask.h"
#include "linalg/matrix.h"

/* The most atoms that can be learned. */
enum { AC_MAX_ATOMS = 65536 };

/* The most atoms for which the Gram matrix (64 MB) is stored. Beyond that, reading a row from
 * memory is no faster than computing it. */
enum { AC_MAX_GRAM_ATOMS = 4096 };

typedef struct {
    ac_matrix rows; /* a copy of the atoms as given */
    ac_matrix units;
    ac_matrix panels; /* `units` transposed, in panels of AC_PANEL atoms, ready for products */
    ac_matrix gram;   /* of the unit atoms; it has no rows above AC_MAX_GRAM_ATOMS */
    size_t padded;    /* the number of atoms, rounded up to AC_PASS_BLOCK */
    float *lengths;   /* 0 for an atom that no code can use */
    double ridge;
    bool is_nonnegative;  /* no atom has a negative entry */
    ac_int16_atoms int16; /* empty unless a method's prepare() allocates them */

    double lambda;
    const float *weights; /* of each atom's lambda; NULL if all are 1 */
    float *limits;        /* an atom's lambda over its length; AC_BLOCKED if unusable or padding */
    double least_limit;   /* among atoms whose weight is not 0 */
    double least_ridge;   /* the ridge over the longest atom's squared length */

    ac_mask *mask; /* NULL unless these are the atoms as a sample with missing values sees them */
} ac_atoms;

ac_atoms ac_atoms_new(ac_arena *arena, size_t count, size_t cols, double ridge);

/* Call ac_atoms_set_limits() afterwards. */
void ac_atoms_set(ac_atoms *atoms, ac_matrix rows);

/* Sets each atom's limit: its L1 penalty as a unit atom. Borrows the weights. */
void ac_atoms_set_limits(ac_atoms *atoms, double lambda, const float *weights);

/* Blocks the atoms whose candidate is 0, until the limits are set again. NULL blocks none. */
void ac_atoms_restrict(ac_atoms *atoms, const float *candidates);

/* The number of values that the sample has, without the missing ones. */
static inline size_t ac_observed_count(const ac_atoms *atoms) {
    return atoms->mask ? atoms->mask->count : atoms->rows.cols;
}

/* Whether `gram` applies. With a mask, each sample would need a Gram matrix of its own. */
static inline bool ac_has_gram(const ac_atoms *atoms) {
    return atoms->gram.rows > 0 && !atoms->mask;
}

/* Allocates a row of correlations for each of `count` vectors. */
ac_matrix ac_correlations_new(const ac_atoms *atoms, ac_arena *arena, size_t count);

/* Writes each vector's product with each unit atom, on the calling thread. */
void ac_correlate(const ac_atoms *atoms, ac_matrix vectors, ac_matrix correlations);

#endif
