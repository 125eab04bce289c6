/* A column is added by Gram-Schmidt, run twice so that Q stays orthonormal, and removed by Givens
 * rotations (Daniel, Gragg, Kaufman and Stewart 1976). */
#include "linalg/qr.h"

#include "linalg/vector.h"

#include <string.h>

ac_qr ac_qr_new(ac_arena *arena, size_t rows, size_t capacity) {
    return (ac_qr){.rows = rows,
                   .capacity = capacity,
                   .q = AC_NEW(arena, double, ac_product(capacity + 1, rows)),
                   .r = AC_NEW(arena, double, ac_product(capacity + 1, capacity + 1))};
}

AC_INLINE double *r_column(const ac_qr *qr, size_t place) {
    return qr->r + place * (qr->capacity + 1);
}

/* Subtracts from `vector` its part along each column of Q, and adds those parts to `parts`. */
AC_INLINE void orthogonalize(const ac_qr *qr, double *vector, double *parts) {
    for (size_t i = 0; i < qr->count; i++) {
        double part = ac_dot_double(ac_qr_column(qr, i), vector, qr->rows);
        ac_add_scaled_double(vector, -part, ac_qr_column(qr, i), qr->rows);
        parts[i] += part;
    }
}

AC_INLINE void offer_body(ac_qr *qr, const double *column) {
    double *rest = memcpy(ac_qr_column(qr, qr->count), column, qr->rows * sizeof *column);
    double *parts = memset(r_column(qr, qr->count), 0, qr->count * sizeof *parts);
    orthogonalize(qr, rest, parts);
    orthogonalize(qr, rest, parts);
    parts[qr->count] = sqrt(ac_dot_double(rest, rest, qr->rows));
}
AC_VECTORIZED(offer, (ac_qr * qr, const double *column), (qr, column))

double ac_qr_offer(ac_qr *qr, const double *column) {
    offer(qr, column);
    return r_column(qr, qr->count)[qr->count];
}

void ac_qr_accept(ac_qr *qr) {
    double scale = 1 / r_column(qr, qr->count)[qr->count];
    double *rest = ac_qr_column(qr, qr->count);
    for (size_t k = 0; k < qr->rows; k++)
        rest[k] *= scale;
    qr->count++;
}

/* vector = R^-1 vector */
AC_INLINE void back_substitute(const ac_qr *qr, double *vector) {
    for (size_t i = qr->count; i-- > 0;) {
        vector[i] /= r_column(qr, i)[i];
        ac_add_scaled_double(vector, -vector[i], r_column(qr, i), i);
    }
}

void ac_qr_express_offer(const ac_qr *qr, double *combination) {
    memcpy(combination, r_column(qr, qr->count), qr->count * sizeof *combination);
    back_substitute(qr, combination);
}

AC_INLINE void rotate(double *a, double *b, double cosine, double sine) {
    double old_a = *a;
    *a = cosine * old_a + sine * *b;
    *b = cosine * *b - sine * old_a;
}

/* Each later column of R is left with one entry below the diagonal, which a rotation removes. */
AC_INLINE void remove_column_body(ac_qr *qr, size_t place) {
    qr->count--;
    for (size_t i = place; i < qr->count; i++)
        memcpy(r_column(qr, i), r_column(qr, i + 1), (i + 2) * sizeof(double));
    for (size_t i = place; i < qr->count; i++) {
        const double *column = r_column(qr, i);
        double length = sqrt(column[i] * column[i] + column[i + 1] * column[i + 1]);
        double cosine = column[i] / length;
        double sine = column[i + 1] / length;
        for (size_t later = i; later < qr->count; later++)
            rotate(r_column(qr, later) + i, r_column(qr, later) + i + 1, cosine, sine);
        double *upper = ac_qr_column(qr, i);
        double *lower = ac_qr_column(qr, i + 1);
#pragma omp simd
        for (size_t k = 0; k < qr->rows; k++)
            rotate(upper + k, lower + k, cosine, sine);
    }
}
AC_VECTORIZED(remove_column, (ac_qr * qr, size_t place), (qr, place))

void ac_qr_remove(ac_qr *qr, size_t place) {
    remove_column(qr, place);
}

/* With R' z = c, the solution has R w = Q' target - z. The residual comes from that and not from w,
 * whose entries may be huge and cancel. */
AC_INLINE void solve_shifted_body(const ac_qr *qr, const double *target, double *vector,
                                  double *residual) {
    for (size_t i = 0; i < qr->count; i++)
        vector[i] = (vector[i] - ac_dot_double(r_column(qr, i), vector, i)) / r_column(qr, i)[i];
    memcpy(residual, target, qr->rows * sizeof *residual);
    for (size_t i = 0; i < qr->count; i++) {
        vector[i] = ac_dot_double(ac_qr_column(qr, i), target, qr->rows) - vector[i];
        ac_add_scaled_double(residual, -vector[i], ac_qr_column(qr, i), qr->rows);
    }
    back_substitute(qr, vector);
}
AC_VECTORIZED(solve_shifted,
              (const ac_qr *qr, const double *target, double *vector, double *residual),
              (qr, target, vector, residual))

void ac_qr_solve_shifted(const ac_qr *qr, const double *target, double *vector, double *residual) {
    solve_shifted(qr, target, vector, residual);
}
