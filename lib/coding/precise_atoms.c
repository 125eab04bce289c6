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

AC_INLINE void correlate_body(const ac_atoms *atoms, const double *vector, double *correlations) {
    for (size_t atom = 0; atom < atoms->rows.rows; atom++) {
        const float *row = ac_row(atoms->rows, atom);
        double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (size_t k = 0; k < atoms->rows.cols; k++)
            sum += row[k] * vector[k];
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
