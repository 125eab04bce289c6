#include "linalg/median.h"
#include "support.h"

REPEATED_TEST(selection_agrees_with_counting, 20) {
    enum { MOST = 50 };
    double values[MOST];
    double reordered[MOST];
    size_t count = 1 + ac_random_below(&rng, MOST);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)ac_random_below(&rng, round % 2 ? 4 : 1000);
    for (size_t rank = 0; rank < count; rank++) {
        double chosen = ac_select(memcpy(reordered, values, count * sizeof *values), count, rank);
        size_t below = 0;
        size_t up_to = 0;
        for (size_t i = 0; i < count; i++) {
            below += values[i] < chosen;
            up_to += values[i] <= chosen;
        }
        ck_assert(below <= rank && rank < up_to);
    }
}
