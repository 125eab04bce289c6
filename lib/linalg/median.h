/* Order statistics. */
#ifndef AC_LINALG_MEDIAN_H
#define AC_LINALG_MEDIAN_H

#include <stddef.h>

/* The value that would be at place `rank` if the values were sorted. It reorders them, and none may
 * be NaN. */
double ac_select(double *values, size_t count, size_t rank);

/* The upper one of two middle values. */
static inline double ac_median(double *values, size_t count) {
    return ac_select(values, count, count / 2);
}

#endif
