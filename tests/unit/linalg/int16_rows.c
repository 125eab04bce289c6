#include "linalg/int16_rows.h"
#include "code_level.h"
#include "support.h"

enum { ROWS = 11 };

/* Among them are those that fill one value or one lane, twice over and negated, and a zero row. */
static ac_matrix awkward_units(size_t cols) {
    ac_matrix rows = random_matrix(ROWS, cols);
    for (size_t k = 0; k < cols; k++) {
        ac_row(rows, 0)[k] = k + 1 == cols ? -1 : 0;
        ac_row(rows, 1)[k] = k % 16 < 2 ? 1 : 0;
        ac_row(rows, 2)[k] = -ac_row(rows, 1)[k];
        ac_row(rows, 3)[k] = 1;
        ac_row(rows, 4)[k] = 0;
    }
    ac_split_rows(rows, rows, NULL);
    return rows;
}

REPEATED_TEST(dot_products_are_within_their_bound, 12) {
    use_code_level(round % 3);
    size_t cols = (size_t[]){2, 33, 1024, 5000}[round / 3];
    ac_matrix units = awkward_units(cols);
    ac_int16_rows rounded = ac_int16_rows_new(&pool, ROWS, cols);
    uint32_t chosen[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        chosen[i] = (uint32_t)(ROWS - 1 - i);
        ac_int16_row_set(&rounded, i, ac_row(units, i), 1);
        ck_assert_float_le(ac_int16_row_distance(&rounded, i, ac_row(units, i), 1),
                           ac_int16_row_error(&rounded, i));
        ck_assert_float_le(ac_int16_row_error(&rounded, i), 1.6e-5F * sqrtf((float)cols));
    }
    ac_matrix table = ac_matrix_new(&pool, ROWS, ROWS);
    ac_int16_dot_table(&rounded, chosen, table);
    for (size_t i = 0; i < ROWS; i++) {

        for (size_t j = 0; j < ROWS; j++) {
            double exact = plain_dot(ac_row(units, i), ac_row(units, chosen[j]), cols);
            double bound =
                ac_int16_row_error(&rounded, i) + ac_int16_row_error(&rounded, chosen[j]) + 2e-6;
            NEAR(ac_row(table, i)[j], exact, bound);
        }
    }
}
