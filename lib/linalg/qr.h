/* The factorization A = Q R, in double, of a matrix whose columns come and go one at a time. The
 * columns of Q are orthonormal, and R is upper triangular. */
#ifndef AC_LINALG_QR_H
#define AC_LINALG_QR_H

#include "base/memory.h"

typedef struct {
    size_t rows;
    size_t count, capacity; /* of columns */
    double *q, *r;          /* column by column, each with one more for an offer */
} ac_qr;

/* A column of Q. After an offer, column `count` is the part of it outside the span, not normalized.
 */
static inline double *ac_qr_column(const ac_qr *qr, size_t place) {
    return qr->q + place * qr->rows;
}

/* Without columns. The arena owns it. */
ac_qr ac_qr_new(ac_arena *arena, size_t rows, size_t capacity);

/* Works out how a column would extend the factorization, and returns its distance from the span of
 * the present ones. */
double ac_qr_offer(ac_qr *qr, const double *column);

/* Appends the column that was offered last, whose distance must be above zero. */
void ac_qr_accept(ac_qr *qr);

/* Writes the combination of the present columns that is nearest to the one offered last. */
void ac_qr_express_offer(const ac_qr *qr, double *combination);

/* The later columns move up by one place. Column `count` of Q is then the direction that the span
 * lost. */
void ac_qr_remove(ac_qr *qr, size_t place);

/* Minimizes 0.5 |target - A w|^2 + c . w. `vector` holds c and is replaced by w, and `residual`
 * gets target - A w. */
void ac_qr_solve_shifted(const ac_qr *qr, const double *target, double *vector, double *residual);

#endif
