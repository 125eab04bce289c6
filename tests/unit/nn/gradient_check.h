/* Signed finite differences against the tape. */
#ifndef AC_TESTS_UNIT_NN_GRADIENT_CHECK_H
#define AC_TESTS_UNIT_NN_GRADIENT_CHECK_H

#include "nn/parameters.h"

typedef void recorded_pass(void *subject, ac_tape *tape);

/* Allocates the declared parameters, gives them random values of this deviation, checks up to
 * `most` entries of each, and frees them. */
void expect_gradients(ac_parameters *parameters, double deviation, size_t most, recorded_pass *run,
                      void *subject);

#endif
