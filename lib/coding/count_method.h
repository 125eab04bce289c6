/* The coding method `stepwise` under coding.noise_model=counts. */
#ifndef AC_CODING_COUNT_METHOD_H
#define AC_CODING_COUNT_METHOD_H

#include "coding/coding_method.h"

extern const ac_coding_method ac_count_method;

#endif
