/* The coding methods `omp` and `ormp`, which choose up to k atoms greedily. */
#ifndef AC_CODING_PURSUIT_H
#define AC_CODING_PURSUIT_H

#include "coding/coding_method.h"

extern const ac_coding_method ac_omp_method, ac_ormp_method;

#endif
