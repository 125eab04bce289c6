#include "linalg/matrix.h"

#include "linalg/vector.h"

AC_INLINE void split_rows_body(ac_matrix rows, ac_matrix units, float *lengths) {
    for (size_t i = 0; i < rows.rows; i++) {
        double length = ac_unit(ac_row(units, i), ac_row(rows, i), rows.cols);
        if (lengths)
            lengths[i] = (float)length;
    }
}
AC_VECTORIZED(split_rows, (ac_matrix rows, ac_matrix units, float *lengths), (rows, units, lengths))

void ac_split_rows(ac_matrix rows, ac_matrix units, float *lengths) {
    split_rows(rows, units, lengths);
}
