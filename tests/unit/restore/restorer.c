#include "restore/restorer.h"
#include "support.h"

static double clean_value(const ac_image *page, size_t place) {
    size_t pixel = place / page->channels;
    return 100 + 60 * sin((double)(pixel % page->width) / 7) + (pixel / page->width > 20 ? 30 : 0);
}

static double squared_error(const ac_image *page) {
    double sum = 0;
    for (size_t i = 0; i < ac_image_values(page); i++)
        sum += pow(page->pixels[i] - clean_value(page, i), 2);
    return sum;
}

REPEATED_TEST(each_model_improves_pages_of_odd_sizes_with_holes, 8) {
    bool is_sound = round >= 5;
    ac_restore_task task = ac_read_restore_task(config_from("restore: {atoms: 16, steps: 2}"));
    task.is_sound = is_sound;
    task.settings.noise_model = ((ac_noise_kind[]){
        AC_NOISE_AUTO, AC_NOISE_WHITE, AC_NOISE_POISSON, AC_NOISE_CORRELATED, AC_NOISE_CORRELATED,
        AC_NOISE_AUTO, AC_NOISE_WHITE, AC_NOISE_CORRELATED})[round];
    AC_IMAGE page = {0};
    size_t width = is_sound ? (round == 7 ? 9001 : 701) : 49 + ac_random_below(&rng, 9);
    size_t height = is_sound ? 1 : 49 + ac_random_below(&rng, 9);
    OK(ac_image_allocate(&page, width, height, round % 2 && round < 7 ? 2 : 1, &failure));
    float last = 0;
    for (size_t i = 0; i < ac_image_values(&page); i++) {
        float memory = task.settings.noise_model == AC_NOISE_CORRELATED ? 0.6F : 0;
        last = memory * last + 8 * (float)ac_random_normal(&rng);
        page.pixels[i] = (float)clean_value(&page, i) + last;
    }
    double before = squared_error(&page);
    size_t holes = round % 5 ? 12 : 0;
    for (size_t i = 0; i < holes; i++)
        page.pixels[i < 2 ? i * (ac_image_values(&page) - 1) : 300 + i] = NAN;

    ac_restore_outcome outcome;
    OK(ac_restore_page(&task, &page, &outcome, &failure));
    ck_assert_uint_eq(outcome.missing, holes);
    ck_assert(outcome.is_noise_estimated);
    ck_assert_double_lt(squared_error(&page), before / 2);
}
