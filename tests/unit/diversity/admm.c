#include "diversity/admm.h"
#include "code_level.h"
#include "diversity/pair_step.h"
#include "linalg/vector.h"
#include "support.h"

enum { ROWS = 6, COLS = 37, PAIRS = ROWS * (ROWS - 1) / 2 };

/* Steps 1 and 2 as the paper states them. */
static void update_by_definition(ac_pair pair, ac_matrix units, float tau, float rho, ac_matrix y,
                                 ac_matrix pull) {
    uint32_t rows[] = {pair.first, pair.second};
    float v[2][COLS];
    double lengths[2];
    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < COLS; k++)
            v[side][k] = ac_row(y, side)[k] + rho * ac_row(units, rows[side])[k];
        lengths[side] = ac_unit(v[side], v[side], COLS);
    }
    ac_pair_step(v[0], v[1], COLS, lengths[0], lengths[1], tau, 0);
    for (size_t side = 0; side < 2; side++) {
        for (size_t k = 0; k < COLS; k++) {
            ac_row(y, side)[k] += rho * (ac_row(units, rows[side])[k] - v[side][k]);
            ac_row(pull, rows[side])[k] += rho * v[side][k] - ac_row(y, side)[k];
        }
    }
}

REPEATED_TEST(multipliers_and_pulls_follow_their_definition, 9) {
    use_code_level(round % 3);
    float tau = (float[]){0, 0.15F, 0.6F}[round / 3];
    float rho = 0.3F;
    AC_SCOPED(ac_admm_free) ac_admm admm = {0};
    AC_SCOPED(ac_pair_set_free) ac_pair_set pairs = {0};
    ac_matrix y = ac_matrix_new(&pool, 2 * (size_t)PAIRS, COLS);
    ac_matrix pull = ac_matrix_new(&pool, ROWS, COLS);
    for (size_t step = 0; step < 4; step++) {
        ac_matrix units = random_matrix(ROWS, COLS);
        ac_matrix expected = ac_matrix_new(&pool, ROWS, COLS);
        ac_add_scaled(ac_row(units, 1), -8, ac_row(units, 0), COLS);
        ac_add_scaled(ac_row(units, 3), 1.5F, ac_row(units, 2), COLS);
        ac_split_rows(units, units, NULL);
        OK(ac_pair_set_add_near(&pairs, units, step ? 0 : 0.2, SIZE_MAX, &failure));
        OK(ac_admm_update(&admm, &pairs, units, tau, rho, false, pull, &failure));
        for (size_t i = 0; i < pairs.count; i++)
            update_by_definition(pairs.items[i], units, tau, rho, ac_row_range(y, 2 * i, 2),
                                 expected);
        NEAR(largest_difference(admm.multipliers, y.data, 2 * pairs.count * COLS), 0, 2e-6);
        NEAR(largest_difference(pull.data, expected.data, ac_matrix_size(pull)), 0, 1e-5);
    }
}
