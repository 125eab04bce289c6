/* How well a code fits its sample. */
#ifndef AC_REPORT_SAMPLE_FIT_H
#define AC_REPORT_SAMPLE_FIT_H

#include <stdbool.h>
#include <stddef.h>

/* For a sample x and its fit f. Missing values, which are NaN, are left out of every sum. */
typedef struct {
    /* The share of a sample that is unexplained is error / size. For counts these are sum |x - f|
     * and sum |x| + sum |f|; otherwise they are sum (x - f)^2 and sum x^2. */
    double error, size;
    /* What samples are ranked by. For counts it is the part of error / size that Poisson noise does
     * not account for; otherwise it is the root mean square of x - f. */
    double misfit;
    double total;  /* sum x */
    double cosine; /* of x and f; 0 if either is zero */
} ac_sample_fit;

ac_sample_fit ac_measure_fit(const float *sample, const float *fit, size_t cols, bool is_counts);

#endif
