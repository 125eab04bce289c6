/* A matrix product of our own for x86, for the shapes that networks and coders have. OpenBLAS
 * copies both factors on every call and then waits for them; this reads the left one where it lies,
 * and fetches the next part of the right one while it multiplies. */
#ifndef AC_LINALG_TILED_PRODUCT_H
#define AC_LINALG_TILED_PRODUCT_H

#include "linalg/blas.h"

/* Computes the product and returns true, unless the CPU lacks AVX2. */
bool ac_tiled_product(const ac_gemm *product);

#endif
