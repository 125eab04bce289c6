#include "nn/pointwise.h"
#include "code_level.h"
#include "support.h"
#include "train/settings.h"

static ac_value *input_of(ac_tape *tape, ac_matrix values) {
    ac_tape_start(tape, true, rng);
    ac_value *input = ac_tape_input(tape, values.rows, values.cols);
    memcpy(input->data.data, values.data, ac_matrix_bytes(values));
    return input;
}

REPEATED_TEST(activations_match_libm, AC_CODE_LEVELS) {
    use_code_level(round);
    AC_TAPE tape = {0};
    ac_matrix x = random_matrix(1, 2000);
    for (size_t i = 0; i < x.cols; i++)
        x.data[i] *= (float[]){0.01F, 1, 10, 1e30F}[i % 4];
    ac_value *input = input_of(&tape, x);
    const float *tanhs = ac_activate(&tape, AC_TANH, input)->data.data;
    const float *sigmoids = ac_activate(&tape, AC_SIGMOID, input)->data.data;
    for (size_t i = 0; i < x.cols; i++)
        OK(fabs(tanhs[i] - tanh((double)x.data[i])) < 3e-7 &&
           fabs(sigmoids[i] - 1 / (1 + exp(-(double)x.data[i]))) < 3e-7);
}

TEST(dropout_drops_its_share_and_keeps_the_mean) {
    AC_TAPE tape = {0};
    ac_matrix x = random_matrix(200, 500);
    ac_value *input = input_of(&tape, x);
    const float *first = ac_dropout(&tape, 0.25, input)->data.data;
    const float *second = ac_dropout(&tape, 0.25, input)->data.data;
    double dropped = 0;
    double both = 0;
    for (size_t i = 0; i < ac_matrix_size(x); i++) {
        OK(first[i] == 0 || fabs(first[i] * 0.75 - x.data[i]) < 1e-6);
        dropped += first[i] == 0;
        both += first[i] == 0 && second[i] == 0;
    }
    NEAR(dropped / 1e5, 0.25, 0.006);
    NEAR(both / 1e5, 0.0625, 0.004);
    tape.training = false;
    ck_assert_ptr_eq(ac_dropout(&tape, 0.25, input), input);
}

TEST(the_k_largest_are_kept_and_ties_go_to_the_first) {
    AC_TAPE tape = {0};
    ac_value *input =
        input_of(&tape, (ac_matrix){(float[]){1, -3, 2, 0.5F, 1, 1, 5, 1, 0, 0, 0, 4}, 3, 4});
    NEAR(largest_difference(ac_keep_largest(&tape, 2, input)->data.data,
                            (float[]){0, -3, 2, 0, 1, 0, 5, 0, 0, 0, 0, 4}, 12),
         0, 1e-9);
}

TEST(schedules) {
    ac_train_settings settings = {.lr = 1, .schedule = AC_STEP, .gamma = 0.1};
    NEAR(ac_learning_rate(&settings, 59, 100, 10, 0), 0.1, 1e-12);
    NEAR(ac_learning_rate(&settings, 80, 100, 10, 0), 0.001, 1e-12);
    settings.milestones = (ac_counts){1, {2}};
    NEAR(ac_learning_rate(&settings, 19, 100, 10, 0), 1, 1e-12);
    NEAR(ac_learning_rate(&settings, 20, 100, 10, 0), 0.1, 1e-12);
    settings.schedule = AC_COSINE;
    NEAR(ac_learning_rate(&settings, 50, 100, 10, 0), 0.5, 1e-12);
}
