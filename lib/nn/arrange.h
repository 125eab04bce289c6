/* Operators that pick, pool and join rows. Indices must last until the backward pass. */
#ifndef AC_NN_ARRANGE_H
#define AC_NN_ARRANGE_H

#include "nn/tape.h"

/* Row i is the table's row `indices[i]`. */
ac_value *ac_gather_rows(ac_tape *tape, ac_value *table, const uint32_t *indices, size_t count);

/* For each run of `length` indices, a row for each window of `width` of them: their rows of the
 * table, interleaved as the input of PyTorch's Conv1d is. */
ac_value *ac_gather_windows(ac_tape *tape, ac_value *table, const uint32_t *indices, size_t runs,
                            size_t length, size_t width);

/* The mean and the maximum of each `group` rows. */
ac_value *ac_mean_rows(ac_tape *tape, size_t group, ac_value *input);
ac_value *ac_max_rows(ac_tape *tape, size_t group, ac_value *input);

/* The columns of both, side by side. */
ac_value *ac_join(ac_tape *tape, ac_value *left, ac_value *right);

/* gate * on + (1 - gate) * off, as in a highway layer. */
ac_value *ac_blend(ac_tape *tape, ac_value *gate, ac_value *on, ac_value *off);

ac_value *ac_add(ac_tape *tape, ac_value *left, ac_value *right);

#endif
