#include "api/aclsm.h"
#include "support.h"

/* Subnormal numbers have few digits, so rounding a turned row to them can undo the turn. */
REPEATED_TEST(projection_obeys_tau_after_rounding_to_float_or_fails, 6) {
    ac_matrix rows = random_matrix(6, 8);
    float scale = (float)(1e-44 * pow(5, round));
    for (size_t i = 0; i < ac_matrix_size(rows); i++)
        rows.data[i] = (2 + rows.data[i]) * scale;
    ac_matrix before = copy_matrix(rows);
    int status = aclsm_project(rows.data, rows.rows, rows.cols, 0.3, &(aclsm_error){0});
    if (status == ACLSM_OK) {
        ck_assert_double_le(plain_coherence(rows), 0.3 + 1e-6);
        return;
    }
    ck_assert_int_lt(round, 2);
    ck_assert_int_eq(status, ACLSM_TAU_UNMET);
    ck_assert_mem_eq(rows.data, before.data, ac_matrix_bytes(rows));
}
