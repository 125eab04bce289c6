#include "coding/precise_atoms.h"

#include "linalg/cpu.h"

#include <string.h>

void ac_add_atom(const ac_atoms *atoms, size_t atom, double factor, double *out) {
    const float *row = ac_row(atoms->rows, atom);
    for (size_t i = 0; i < ac_observed_count(atoms); i++) {
        size_t k = atoms->mask ? atoms->mask->observed[i] : i;
        out[k] += factor * row[k];
    }
    if (atoms->ridge > 0)
        out[atoms->rows.cols + atom] += factor * sqrt(atoms->ridge);
}

double ac_offer_atom(const ac_atoms *atoms, size_t atom, ac_qr *qr, double *scratch) {
    memset(scratch, 0, qr->rows * sizeof *scratch);
    ac_add_atom(atoms, atom, 1.0 / atoms->lengths[atom], scratch);
    return ac_qr_offer(qr, scratch);
}

typedef double double4 __attribute__((vector_size(32), aligned(8), may_alias));

AC_INLINE double mixed_dot(const float *row, const double *vector, size_t size) {
    double4 sums[4] = {0};
    size_t k = 0;
    for (; k + 16 <= size; k += 16)
        for (size_t i = 0; i < 4; i++) {
            const float *values = row + k + 4 * i;
            sums[i] += (double4){values[0], values[1], values[2], values[3]} *
                       ((const double4 *)(vector + k))[i];
        }
    double4 lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double sum = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    for (; k < size; k++)
        sum += row[k] * vector[k];
    return sum;
}

AC_INLINE void correlate_body(const ac_atoms *atoms, const double *vector, double *correlations) {
    for (size_t atom = 0; atom < atoms->rows.rows; atom++) {
        double sum = mixed_dot(ac_row(atoms->rows, atom), vector, atoms->rows.cols);
        correlations[atom] = atoms->lengths[atom] > 0 ? sum / atoms->lengths[atom] : 0;
    }
}
AC_VECTORIZED(correlate, (const ac_atoms *atoms, const double *vector, double *correlations),
              (atoms, vector, correlations))

void ac_correlate_precisely(const ac_atoms *atoms, const double *vector, double *correlations) {
    correlate(atoms, vector, correlations);
}

void ac_unit_squares(const ac_atoms *atoms, double *squares) {
    for (size_t atom = 0; atom < atoms->rows.rows; atom++) {
        const float *row = ac_row(atoms->rows, atom);
        double length = atoms->lengths[atom];
        double sum = atoms->ridge;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < ac_observed_count(atoms); i++) {
            double value = row[atoms->mask ? atoms->mask->observed[i] : i];
            sum += value * value;
        }
        squares[atom] = length > 0 ? sum / (length * length) : 0;
    }
}
