#include "train/stepper.h"
#include "nn/linear.h"
#include "support.h"

typedef struct {
    ac_train_settings settings;
    ac_parameters parameters;
    ac_stepper stepper;
    ac_value *weight;
} layer_in_training;

static void free_layer(layer_in_training *layer) {
    ac_stepper_free(&layer->stepper);
    ac_parameters_free(&layer->parameters);
}

static void start_wide_layer(layer_in_training *layer, size_t every) {
    layer->settings.momentum = 0.9;
    layer->weight = ac_linear_new(&layer->parameters, "layer", 144, 144, AC_UNIT_ROWS, 1).weight;
    OK(ac_parameters_allocate(&layer->parameters, true, &failure));
    ac_parameters_randomize(&layer->parameters, 0);
    OK(ac_stepper_init(&layer->stepper, &layer->parameters, &layer->settings,
                       &(ac_diversity_settings){.tau = 0.2, .every = every}, &failure) &&
       ac_stepper_separate(&layer->stepper, &failure));
    ac_stepper_restart(&layer->stepper);
}

static void take_random_step(layer_in_training *layer, size_t step) {
    ac_random random = ac_random_for(0, "gradient", step);
    ac_random_fill(&random, layer->weight->gradient, ac_matrix_size(layer->weight->data), 1);
    bool finite;
    OK(ac_stepper_step(&layer->stepper, 0.003, step, &finite, &failure) && finite);
}

TEST(units_turn_on_every_nth_step_and_on_catching_up) {
    AC_SCOPED(free_layer) layer_in_training layer = {0};
    start_wide_layer(&layer, 5);
    double limit = 0.2 + 1.01 * AC_TRAINING_SLACK;
    for (size_t step = 1; step <= 13; step++) {
        take_random_step(&layer, step);
        ck_assert((plain_coherence(layer.weight->data) <= limit) == (step % 5 == 0));
    }
    OK(ac_stepper_catch_up(&layer.stepper, &failure));
    ck_assert_double_le(plain_coherence(layer.weight->data), limit);
}

REPEATED_TEST(a_checkpoint_between_two_turns_resumes_to_the_same_bits, 2) {
    AC_SCOPED(free_layer) layer_in_training whole = {0};
    AC_SCOPED(free_layer) layer_in_training resumed = {0};
    start_wide_layer(&whole, round ? 5 : 0);
    start_wide_layer(&resumed, round ? 5 : 0);
    for (size_t step = 1; step <= 8; step++)
        take_random_step(&whole, step);
    ck_assert_uint_gt(whole.stepper.matrices->waited, 0);
    AC_TENSORS checkpoint = {0};
    OK(ac_stepper_save(&whole.stepper, &checkpoint, &failure) &&
       ac_stepper_restore(&resumed.stepper, &checkpoint, &failure));
    for (size_t step = 9; step <= 25; step++) {
        take_random_step(&whole, step);
        take_random_step(&resumed, step);
    }
    ck_assert_mem_eq(whole.weight->data.data, resumed.weight->data.data,
                     ac_matrix_bytes(whole.weight->data));
}

/* Pulls all rows towards one direction under noise, the hardest case for the constraint. */
REPEATED_TEST(tau_holds_after_every_step, 8) {
    bool admm = round >= 4;
    ac_train_settings settings = {.optimizer = (ac_optimizer_kind)(round % 4), .momentum = 0.9};
    ac_diversity_settings diversity = {
        .tau = 0.3, .solver = admm ? AC_SOLVER_ADMM : AC_SOLVER_DUAL, .rho = 1};
    AC_SCOPED(ac_parameters_free) ac_parameters parameters = {0};
    AC_SCOPED(ac_stepper_free) ac_stepper stepper = {0};
    ac_value *weight = ac_linear_new(&parameters, "layer", 48, 40, AC_UNIT_ROWS, 1).weight;
    OK(ac_parameters_allocate(&parameters, true, &failure));
    ac_parameters_randomize(&parameters, 0);
    OK(ac_stepper_init(&stepper, &parameters, &settings, &diversity, &failure) &&
       ac_stepper_separate(&stepper, &failure));
    ac_stepper_restart(&stepper);
    for (size_t step = 1; step <= 300; step++) {
        ac_random_fill(&rng, weight->gradient, ac_matrix_size(weight->data), 0.3);
        for (size_t row = 0; row < weight->data.rows; row++)
            weight->gradient[row * weight->data.cols] -= 0.5F;
        bool finite;
        OK(ac_stepper_step(&stepper, settings.optimizer == AC_ADADELTA ? 0.5 : 0.001, step, &finite,
                           &failure) &&
           finite);
        ck_assert_double_le(plain_coherence(weight->data),
                            0.3 + (admm ? 0.06 : 1.01 * AC_TRAINING_SLACK));
    }
    ck_assert_double_gt(plain_coherence(weight->data), 0.299);
}
