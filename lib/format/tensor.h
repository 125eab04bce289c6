/* One tensor of a safetensors file as rows: `input.tensor`, or else its atoms or its only matrix.
 */
#ifndef AC_FORMAT_TENSOR_H
#define AC_FORMAT_TENSOR_H

#include "record/format.h"

extern const ac_format ac_tensor_format;

#endif
