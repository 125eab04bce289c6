/* The unit atoms in double, for the solvers that take over from float32. They are computed from the
 * atoms as given, and follow the mask and the ridge of atoms.h. */
#ifndef AC_CODING_PRECISE_ATOMS_H
#define AC_CODING_PRECISE_ATOMS_H

#include "coding/atoms.h"
#include "linalg/qr.h"

/* out += factor * atom, at the atom's own length, on the observed values and the ridge's
 * coordinate. */
void ac_add_atom(const ac_atoms *atoms, size_t atom, double factor, double *out);

/* Offers a unit atom to the factorization, and returns its distance from the columns' span.
 * `scratch` has a value for each row of `qr`. */
double ac_offer_atom(const ac_atoms *atoms, size_t atom, ac_qr *qr, double *scratch);

/* Writes each unit atom's product with a vector that is 0 where values are missing. */
void ac_correlate_precisely(const ac_atoms *atoms, const double *vector, double *correlations);

/* Writes each unit atom's squared length, which differs from 1 by the rounding of `lengths`. */
void ac_unit_squares(const ac_atoms *atoms, double *squares);

/* A unit atom's weight as a code will store it: for the atom's own length, and rounded to float32.
 * One beyond float32's range stays as it is, so that ac_block_add_code() can refuse it by name. */
static inline double ac_stored_weight(const ac_atoms *atoms, size_t atom, double weight) {
    double value = weight / atoms->lengths[atom];
    return isfinite((float)value) ? (float)value : value;
}

#endif
