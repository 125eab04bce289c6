/* The coding method `lasso`: the exact minimum of 0.5 |x - aW|^2 + lambda |a|_1. */
#ifndef AC_CODING_LASSO_METHOD_H
#define AC_CODING_LASSO_METHOD_H

#include "coding/coding_method.h"

extern const ac_coding_method ac_lasso_method;

#endif
