#include "diversity/neighbours.h"
#include "support.h"

REPEATED_TEST(nearest_neighbours_agree_with_all_pairs, 4) {
    enum { COUNT = 70, COLS = 5 };
    ac_matrix rows = random_matrix(COUNT, COLS);
    size_t nearest[COUNT];
    float cosines[COUNT];
    OK(ac_nearest_neighbours(rows, nearest, cosines, &failure));
    for (size_t j = 0; j < COUNT; j++) {
        double best = 0;
        for (size_t other = 0; other < COUNT; other++)
            if (other != j)
                best = fmax(best, fabs(plain_cosine(ac_row(rows, j), ac_row(rows, other), COLS)));
        ck_assert_uint_ne(nearest[j], j);
        NEAR(cosines[j], best, 1e-5);
        NEAR(fabs(plain_cosine(ac_row(rows, j), ac_row(rows, nearest[j]), COLS)), best, 1e-5);
    }
}
