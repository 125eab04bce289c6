/* The variance of noise as a function of the signal, and the transform that makes it constant. */
#ifndef AC_RESTORE_VARIANCE_CURVE_H
#define AC_RESTORE_VARIANCE_CURVE_H

#include "media/image.h"

enum { AC_MAX_KNOTS = 32 };

/* A piecewise linear function. It is constant before its first knot, and its last piece goes on. */
typedef struct {
    size_t count;
    struct {
        double value, deviation;
        double slope;      /* of the variance, up to the next knot */
        double stabilized; /* the transform of `value` */
    } knots[AC_MAX_KNOTS];
    double padding; /* what was added to the true variances for the sake of the transform */
    /* What the plain inverse of the transform lacks, at rising values. It is linear in between. */
    size_t bias_count;
    struct {
        double value, bias;
    } biases[AC_MAX_KNOTS];
} ac_variance_curve;

/* Appends a knot, whose variance is positive. It is ignored unless it lies beyond the last one. */
void ac_curve_add_knot(ac_variance_curve *curve, double value, double variance);

double ac_curve_variance(const ac_variance_curve *curve, double value);

/* The mean slope of the variance from the first knot to the last, or the slope after a single one.
 */
double ac_curve_slope(const ac_variance_curve *curve);

/* The transform, after which the noise has a variance of 1. */
double ac_stabilize_value(const ac_variance_curve *curve, double value);

/* Records that noisy values with this mean have that mean after the transform. Means must rise. */
void ac_curve_add_bias(ac_variance_curve *curve, double mean, double stabilized_mean);

/* Transforms each channel by its own curve. */
void ac_stabilize(const ac_variance_curve *curves, ac_image *signal);

/* The unbiased inverse, for a signal that was stabilized and then denoised. */
void ac_unstabilize(const ac_variance_curve *curves, ac_image *signal);

#endif
