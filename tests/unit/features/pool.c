#include "features/pool.h"
#include "features/patches.h"
#include "support.h"

TEST(pooling_takes_the_largest_size_in_each_cell_and_scale) {
    ac_record codes = {.rows = 3,
                       .cols = 1,
                       .values = (float[]){1, -2, 4},
                       .width = 10,
                       .height = 20,
                       .positions = (ac_position[]){{2, 2, 0}, {7, 9, 0}, {4, 15, 1}}};
    float pooled[10], expected[] = {2, 1, 2, 0, 0, 4, 0, 0, 4, 0};
    ac_pool(&(ac_pool_settings){{2, {1, 2}}}, 2, &codes, pooled);
    for (size_t i = 0; i < AC_COUNT(pooled); i++)
        NEAR(pooled[i], expected[i] / sqrt(41), 1e-6);
}

TEST(patches_are_cut_and_centred) {
    ac_image image = {3, 2, 1, .pixels = (float[]){1, 2, 4, 3, 6, 8}};
    AC_RECORD patches = {0};
    OK(ac_patches(&(ac_patch_settings){2, 1, .center = true}, &image, &patches, &failure));
    ck_assert_uint_eq(patches.rows, 2);
    NEAR(largest_difference(patches.values, (float[]){-2, -1, 0, 3, -3, -1, 1, 3}, 8), 0, 1e-9);
    ck_assert_float_eq(patches.positions[1].x, 2);
}
