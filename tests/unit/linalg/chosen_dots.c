#include "linalg/chosen_dots.h"
#include "../support.h"
#include "code_level.h"

REPEATED_TEST(chosen_dots_match_double_and_stay_within_their_padding, 42) {
    use_code_level(round % 2);
    size_t count = (size_t)round / 2;
    ac_matrix rows = random_units(30, 1 + ac_random_below(&rng, 70));
    ac_matrix vector = random_units(1, rows.cols);
    uint32_t *chosen = AC_NEW(&pool, uint32_t, count);
    size_t room = ac_round_up(count, 4);
    float *dots = AC_NEW(&pool, float, room + 1);
    for (size_t i = 0; i < count; i++)
        chosen[i] = (uint32_t)ac_random_below(&rng, rows.rows);
    dots[room] = 7;
    ac_chosen_dots(rows, chosen, count, vector.data, dots);
    for (size_t i = 0; i < count; i++)
        NEAR(dots[i], plain_dot(ac_row(rows, chosen[i]), vector.data, rows.cols), 1e-6);
    ck_assert_float_eq(dots[room], 7);
}
