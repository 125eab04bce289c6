/* The matrices of a safetensors file, each with the tau that applies to it. */
#ifndef AC_PIPELINE_MATRICES_H
#define AC_PIPELINE_MATRICES_H

#include "format/model_file.h"

/* `tau` is negative where no constraint applies. */
typedef bool ac_matrix_visitor(void *context, const char *name, ac_matrix rows, double tau,
                               ac_error *error);

/* Visits every floating-point tensor of two or more axes, as float32 rows. */
bool ac_each_matrix(const ac_model_file *file, ac_matrix_visitor *visit, void *context,
                    ac_error *error);

#endif
