/* Unit atoms and their Gram matrix rounded to 16 bits. Vector units multiply those twice as fast as
 * floats, and they take half the cache. They serve only to find a code's atoms (int16_lasso.h). */
#ifndef AC_CODING_INT16_ATOMS_H
#define AC_CODING_INT16_ATOMS_H

#include "base/memory.h"
#include "linalg/matrix.h"

/* Fixed-point scales: the integer for 1.0 in the Gram matrix, and in a correlation or weight of a
 * unit sample. */
enum { AC_INT16_COSINE = 1 << 15, AC_INT16_CORRELATION = 1 << 14 };

/* Samples are multiplied in groups of this many, so arrays of them are padded to that. */
enum { AC_INT16_GROUP = 12 };

typedef struct {
    size_t padded;   /* the count of atoms, as in atoms.h; 0 if the 16-bit shortcut is off */
    ac_matrix units; /* not rounded, but with rows padded to whole vectors */
    int16_t *panels; /* transposed in panels of 32 atoms, with pairs of columns interleaved */
    int16_t *gram;   /* rows of `padded` */
} ac_int16_atoms;

/* Returns empty atoms where 16 bits are no faster: on a CPU without the instructions, or for few
 * atoms. */
ac_int16_atoms ac_int16_atoms_new(ac_arena *arena, size_t count, size_t padded, size_t cols);

void ac_int16_atoms_set(ac_int16_atoms *int16, ac_matrix units, ac_matrix gram);

/* Rounds a vector of length 1, which is padded as a row of `units` is. */
void ac_int16_round_unit(const ac_int16_atoms *int16, const float *unit, int16_t *rounded);

/* Writes a row of correlations, `stride` apart, for each of `count` such vectors. */
void ac_int16_correlate(const ac_int16_atoms *int16, const int16_t *vectors, size_t count,
                        int16_t *correlations, size_t stride);

/* An upper bound on the error of such a correlation, relative to the sample's length. */
double ac_int16_correlation_error(const ac_int16_atoms *int16);

#endif
