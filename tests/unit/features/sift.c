#include "features/sift.h"
#include "code_level.h"
#include "support.h"

#include <vl/dsift.h>

static ac_image textured_image(size_t width, size_t height) {
    ac_matrix pixels = random_matrix(height, width);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            ac_row(pixels, y)[x] =
                0.5F + 0.05F * ac_row(pixels, y)[x] + 0.3F * sinf((float)(x * x + 3 * y * x) / 200);
    return (ac_image){width, height, 1, .pixels = pixels.data};
}

static ac_sift_settings settings_for(size_t step, size_t patch) {
    return (ac_sift_settings){step, .patch = {1, {patch}}};
}

REPEATED_TEST(descriptors_and_positions_match_vlfeat, 6) {
    size_t step = (size_t[]){8, 3, 5, 1, 20, 8}[round];
    size_t patch = (size_t[]){16, 8, 28, 4, 12, 16}[round];
    ac_image image = round == 5 ? textured_image(16, 16) : textured_image(61 + (size_t)round, 45);
    ac_sift_settings settings = settings_for(step, patch);
    AC_RECORD ours = {0};
    OK(ac_sift(&settings, &image, &ours, &failure));

    VlDsiftFilter *peer =
        vl_dsift_new_basic((int)image.width, (int)image.height, (int)step, (int)patch / 4);
    vl_dsift_process(peer, image.pixels);
    ck_assert_uint_eq(ours.rows, vl_dsift_get_keypoint_num(peer));
    /* VLFeat's arctangent is good to 0.006 radians only, which a one-pixel bin cannot average. */
    size_t bin_pixels = patch / 4;
    NEAR(largest_difference(ours.values, vl_dsift_get_descriptors(peer), ours.rows * AC_SIFT_SIZE),
         0, bin_pixels == 1 ? 1e-2 : 6e-3);
    for (size_t i = 0; i < ours.rows; i++) {
        VlDsiftKeypoint at = vl_dsift_get_keypoints(peer)[i]; /* it counts from a pixel's centre */
        OK(ours.positions[i].x == at.x + 0.5 && ours.positions[i].y == at.y + 0.5);
    }
    vl_dsift_delete(peer);
}

TEST(vector_code_matches_plain_code) {
    ac_image image = textured_image(83, 57);
    ac_sift_settings settings = {4, .patch = {2, {8, 24}}};
    AC_RECORD fast = {0};
    AC_RECORD plain = {0};
    OK(ac_sift(&settings, &image, &fast, &failure));
    ac_limit_code(AC_PLAIN_CODE);
    OK(ac_sift(&settings, &image, &plain, &failure));
    NEAR(largest_difference(fast.values, plain.values, fast.rows * AC_SIFT_SIZE), 0, 1e-6);
    ck_assert_uint_eq(fast.positions[fast.rows - 1].scale, 1);
}

TEST(root_sift_is_the_root_of_the_l1_normalized_descriptor) {
    ac_image image = textured_image(16, 16);
    ac_sift_settings settings = settings_for(8, 16);
    AC_RECORD plain = {0};
    AC_RECORD root = {0};
    OK(ac_sift(&settings, &image, &plain, &failure));
    settings.root = true;
    OK(ac_sift(&settings, &image, &root, &failure));
    double sum = 0;
    for (size_t i = 0; i < AC_SIFT_SIZE; i++)
        sum += plain.values[i];
    for (size_t i = 0; i < AC_SIFT_SIZE; i++)
        NEAR(root.values[i], sqrt(plain.values[i] / sum), 1e-6);
}

TEST(mirror_adds_the_descriptors_of_the_mirror_image) {
    ac_image image = textured_image(43, 30);
    ac_image mirrored = textured_image(43, 30);
    for (size_t i = 0; i < image.width * image.height; i++)
        mirrored.pixels[i] = image.pixels[i / 43 * 43 + 42 - i % 43];
    ac_sift_settings settings = {5, .patch = {2, {8, 16}}};
    AC_RECORD own = {0};
    AC_RECORD other = {0};
    AC_RECORD both = {0};
    ac_record *halves[] = {&own, &other};
    OK(ac_sift(&settings, &image, &own, &failure));
    OK(ac_sift(&settings, &mirrored, &other, &failure));
    settings.mirror = true;
    OK(ac_sift(&settings, &image, &both, &failure));
    size_t rows = own.rows;
    ck_assert_uint_eq(both.rows, 2 * rows);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_mem_eq(both.values + i * rows * AC_SIFT_SIZE, halves[i]->values,
                         rows * AC_SIFT_SIZE * sizeof(float));
        ck_assert_mem_eq(both.positions + i * rows, halves[i]->positions,
                         rows * sizeof(ac_position));
    }
}

TEST(a_flat_image_gives_zeros_and_a_small_one_an_error) {
    ac_image image = {20, 16, 1, .pixels = AC_NEW(&pool, float, 320)};
    ac_sift_settings settings = settings_for(8, 16);
    AC_RECORD record = {0};
    OK(ac_sift(&settings, &image, &record, &failure));
    ck_assert_double_eq(plain_dot(record.values, record.values, AC_SIFT_SIZE), 0);
    image.height = 15;
    FAILS(ac_sift(&settings, &image, &record, &failure), AC_BAD_DATA,
          "20 x 15, smaller than a patch of 16");
}
