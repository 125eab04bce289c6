#include "linalg/cpu.h"
#include "restore/clipping.h"
#include "restore/cosines.h"
#include "restore/frames.h"
#include "restore/group_transform.h"
#include "restore/variance_curve.h"
#include "support.h"

static double plain_coefficient(ac_matrix by_pixel, ac_matrix by_member, ac_matrix values,
                                size_t row, size_t column) {
    size_t frequency = column % by_pixel.cols;
    double sum = 0;
    for (size_t member = 0; member < AC_GROUP_SIZE; member++)
        for (size_t pixel = 0; pixel < by_pixel.cols; pixel++)
            sum += (double)ac_row(by_member, row)[member] * ac_row(by_pixel, frequency)[pixel] *
                   ac_row(values, member)[column - frequency + pixel];
    return sum;
}

REPEATED_TEST(a_group_is_transformed_as_by_the_plain_sums, 7) {
    ac_limit_code(round < 2 ? AC_PLAIN_CODE : AC_AVX512_CODE);
    ac_shape patch = ((ac_shape[]){
        {8, 8, 1}, {10, 10, 3}, {8, 8, 3}, {10, 10, 1}, {8, 10, 1}, {5, 5, 2}, {1, 20, 1}})[round];
    ac_matrix values = ac_matrix_new(&pool, AC_GROUP_SIZE, ac_shape_values(patch));
    ac_matrix result = ac_matrix_new(&pool, values.rows, values.cols);
    ac_matrix scratch = ac_matrix_new(&pool, values.rows, values.cols);
    ac_random_fill(&rng, values.data, ac_matrix_size(values), 1);
    memcpy(result.data, values.data, ac_matrix_bytes(values));
    ac_group_transform transform = ac_group_transform_for(patch, &pool);
    ac_matrix by_pixel = ac_cosine_basis(&pool, patch.height, patch.width);
    ac_matrix by_member = ac_cosine_basis(&pool, 1, AC_GROUP_SIZE);

    ac_transform_group(&transform, false, result, scratch);
    for (size_t i = 0; i < ac_matrix_size(values); i++)
        NEAR(result.data[i],
             plain_coefficient(by_pixel, by_member, values, i / values.cols, i % values.cols),
             1e-5);
    ac_transform_group(&transform, true, result, scratch);
    for (size_t i = 0; i < ac_matrix_size(values); i++)
        NEAR(result.data[i], values.data[i], 1e-5);
}

static double halve(void *context, size_t bin, double power) {
    (void)context;
    (void)bin;
    (void)power;
    return 0.5;
}

REPEATED_TEST(frames_add_up_to_the_sound_even_at_its_ends, 6) {
    size_t count = 5 + ac_random_below(&rng, 300);
    ac_image sound = {count, 1, 2, .pixels = AC_NEW(&pool, float, 2 * count)};
    ac_random_fill(&rng, sound.pixels, 2 * count, 1);
    const float *before = ac_arena_copy(&pool, sound.pixels, 2 * count * sizeof(float));
    OK(ac_filter_frames(&sound, 1, (size_t)8 << round, halve, NULL, &failure));
    for (size_t i = 0; i < 2 * count; i++)
        NEAR(sound.pixels[i], i % 2 ? before[i] / 2 : before[i], 1e-5);
}

REPEATED_TEST(stabilizing_divides_by_the_deviation_and_can_be_undone, 10) {
    ac_variance_curve curve = {0};
    for (int k = 0; k <= 3 * round; k++)
        ac_curve_add_knot(&curve, k + ac_random_uniform(&rng), 1 + 9 * ac_random_uniform(&rng));
    for (int draw = 0; draw < 100; draw++) {
        float value = (float)(40 * ac_random_uniform(&rng) - 5);
        double rise = ac_stabilize_value(&curve, value + 1e-7) - ac_stabilize_value(&curve, value);
        NEAR(rise / 1e-7, 1 / sqrt(ac_curve_variance(&curve, value)), 1e-3);
        float pixel = value;
        ac_image image = {1, 1, 1, .pixels = &pixel};
        ac_stabilize(&curve, &image);
        ac_unstabilize(&curve, &image);
        NEAR(pixel, value, 1e-4);
    }
}

REPEATED_TEST(clipping_is_corrected_as_a_simulation_requires, 5) {
    enum { DRAWS = 100000 };
    double clean = 0.05 + 0.22 * round;
    double sums[4] = {0}; /* of the values, their squares, and those at each limit */
    for (int draw = 0; draw < DRAWS; draw++) {
        double value = fmin(fmax(clean + 0.3 * ac_random_normal(&rng), 0), 1);
        sums[0] += value / DRAWS;
        sums[1] += value * value / DRAWS;
        sums[2] += (value == 0) / (double)DRAWS;
        sums[3] += (value == 1) / (double)DRAWS;
    }
    NEAR(ac_clipped_variance(sums[2], sums[3]), (sums[1] - sums[0] * sums[0]) / (0.3 * 0.3), 0.015);
    float mean = (float)sums[0];
    ac_unclip((ac_clipping){0, 1, true, true}, 0.3, &(ac_image){1, 1, 1, .pixels = &mean}, 0);
    NEAR(mean, clean, 0.005);
}
