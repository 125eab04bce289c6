/* The coding method `stepwise`, which keeps an atom only if it explains more than noise would. */
#ifndef AC_CODING_STEPWISE_H
#define AC_CODING_STEPWISE_H

#include "coding/coding_method.h"

extern const ac_coding_method ac_stepwise_method;

/* An estimate of the noise's variance from one sample's residual, whose median is the true one. */
double ac_variance_of_residual(double squared_error, size_t observed, size_t nonzeros);

#endif
