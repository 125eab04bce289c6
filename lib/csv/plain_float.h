/* A fast parser for plain decimal numbers. It is inline, since parsing takes most of the time of
 * reading a table. */
#ifndef AC_CSV_PLAIN_FLOAT_H
#define AC_CSV_PLAIN_FLOAT_H

#include "linalg/cpu.h"
#include "record/reader.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static inline unsigned ac_digit_at(const char *text) {
    return (unsigned)(*text - '0');
}

/* Appends a run of digits to `whole`, and returns how many there are. More than 19 may overflow it.
 */
static inline int ac_take_digits(const char **cursor, uint64_t *whole) {
    const char *at = *cursor;
    uint64_t sum = *whole;
    for (; ac_digit_at(at) < 10; at++)
        sum = 10 * sum + ac_digit_at(at);
    int count = (int)(at - *cursor);
    *cursor = at;
    *whole = sum;
    return count;
}

/* Fast path of ac_cell_number(); if it returns false, call that. The result is the same float.
 *
 * digits * 10^exponent is within 3 ulps of the correctly rounded double. Both round to the same
 * float unless they lie within that distance of the midpoint between two floats, where this gives
 * up. */
AC_INLINE bool ac_cell_plain_float(const char *cell, ac_decimal_mark mark, float *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
                                    1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29,
                                    1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37};
    static const double inverses[] = {
        1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8,  1e-9,  1e-10, 1e-11, 1e-12,
        1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23, 1e-24, 1e-25,
        1e-26, 1e-27, 1e-28, 1e-29, 1e-30, 1e-31, 1e-32, 1e-33, 1e-34, 1e-35, 1e-36, 1e-37};
    bool is_negative = *cell == '-';
    cell += is_negative;
    uint64_t whole = 0;
    int exponent = 0;
    int digits = ac_take_digits(&cell, &whole);
    if (digits == 0)
        return false;
    if (*cell == (mark == AC_DECIMAL_COMMA ? ',' : '.')) {
        cell++;
        exponent = -ac_take_digits(&cell, &whole);
        digits -= exponent;
    }
    if ((*cell == 'e' || *cell == 'E') && (cell[1] == '-' || cell[1] == '+')) {
        int sign = cell[1] == '-' ? -1 : 1;
        uint64_t size = 0;
        cell += 2;
        int length = ac_take_digits(&cell, &size);
        if (length == 0 || length > 3)
            return false;
        exponent += sign * (int)size;
    }
    if (*cell || digits > 19 || abs(exponent) >= (int)AC_COUNT(powers))
        return false;
    double size = (double)whole * (exponent < 0 ? inverses[-exponent] : powers[exponent]);
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    enum { MIDDLE = 1 << 28, MARGIN = 4 }; /* a float drops a double's last 29 bits */
    if ((bits + MARGIN - MIDDLE) % (2 * (uint64_t)MIDDLE) <= 2 * (uint64_t)MARGIN || size > FLT_MAX)
        return false;
    static const float signs[] = {1, -1}; /* avoids a branch that cannot be predicted */
    *value = signs[is_negative] * (float)size;
    return true;
}

#endif
