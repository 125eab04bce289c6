/* The constraint on a matrix of hidden units that another program's optimizer moves. */
#ifndef AC_TRAIN_EXTERNAL_ROWS_H
#define AC_TRAIN_EXTERNAL_ROWS_H

#include "train/unit_rows.h"

/* Where that program keeps the matrix. A row is made of runs of `run` neighbouring values. */
typedef struct {
    float *data;
    size_t run;
    ptrdiff_t row_stride, run_stride; /* in values */
} ac_strided_rows;

typedef struct {
    ac_unit_rows matrix; /* its rows are a copy of the weights, as the last step left them */
    float *paths_before; /* the solver's, before its step */
    ac_matrix bands;     /* for each thread, some rows on their way from the weights to the copy */
    ac_arena arena;
} ac_external_rows;

/* Fails if tau is below the Welch bound. Free it also after a failure. */
bool ac_external_rows_init(ac_external_rows *external, size_t rows, size_t cols, double tau,
                           ac_error *error);

/* Call after the optimizer's step. Writes back only the rows that it turns, and counts them in
 * `turned`. */
bool ac_external_rows_step(ac_external_rows *external, ac_strided_rows weights, size_t *turned,
                           ac_error *error);

void ac_external_rows_free(ac_external_rows *external);

#endif
