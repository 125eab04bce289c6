/* Unit atoms and their Gram matrix rounded to 16 bits. Vector units multiply those twice as fast as
 * floats, and they take half the cache. They serve only to find a code's atoms (int16_lasso.h). */
#ifndef AC_CODING_INT16_ATOMS_H
#define AC_CODING_INT16_ATOMS_H

#include "base/memory.h"
#include "linalg/matrix.h"

/* What stands for 1 in the Gram matrix, and in a correlation or weight for a sample of length 1. */
enum { AC_INT16_COSINE = 1 << 15, AC_INT16_CORRELATION = 1 << 14 };

/* Samples are multiplied in groups of this many, so arrays of them are padded to that. */
enum { AC_INT16_GROUP = 12 };

typedef struct {
    size_t padded;   /* the count of atoms, as in atoms.h; 0 if there are no rough atoms */
    ac_matrix units; /* not rounded, but with rows padded to whole vectors */
    int16_t *panels; /* for some atoms at a time, their values in each pair of columns */
    int16_t *gram;   /* rows of `padded` */
} ac_int16_atoms;

/* They stay empty where they would not pay: on a CPU without the instructions, or for few atoms. */
ac_int16_atoms ac_int16_atoms_new(ac_arena *arena, size_t count, size_t padded, size_t cols);

void ac_int16_atoms_set(ac_int16_atoms *rough, ac_matrix units, ac_matrix gram);

/* Rounds a vector of length 1, which is padded as a row of `units` is. */
void ac_round_unit(const ac_int16_atoms *rough, const float *unit, int16_t *rounded);

/* Writes a row of correlations, `stride` apart, for each of `count` such vectors. */
void ac_int16_correlate(const ac_int16_atoms *rough, const int16_t *vectors, size_t count,
                        int16_t *correlations, size_t stride);

/* The most by which such a correlation can be wrong, as a share of the sample's length. */
double ac_int16_correlation_error(const ac_int16_atoms *rough);

#endif
