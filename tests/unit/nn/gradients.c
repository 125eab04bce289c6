/* Signed finite differences for every operator, and for whole networks. */
#include "models/mlp.h"
#include "nn/losses.h"
#include "support.h"

enum { ROWS = 5, COLS = 6 };

typedef struct {
    ac_parameters *parameters;
    ac_value *input;
    ac_linear_layer layer;
    ac_mlp mlp;
    const float *targets;
    int variant;
} subject;

static const uint32_t labels[ROWS] = {0, 2, 1, AC_UNKNOWN_CLASS, 2};

typedef void pass(subject *test, ac_tape *tape);

static double loss_of(subject *test, pass *run, ac_tape *tape) {
    ac_tape_start(tape, true, ac_random_for(1, "same masks", 0));
    run(test, tape);
    OK(ac_tape_check(tape, &failure));
    return tape->loss + tape->penalty;
}

static void expect_gradients(subject *test, pass *run) {
    ac_parameters *parameters = test->parameters;
    AC_TAPE tape = {0};
    OK(ac_parameters_allocate(parameters, true, &failure));
    ac_random_fill(&rng, parameters->values, parameters->size, 0.6);
    ac_random_fill(&rng, parameters->gradients, parameters->size,
                   1); /* stale ones must not count */
    test->targets = random_matrix(ROWS, COLS).data;
    double centre = loss_of(test, run, &tape);
    ac_parameters_begin_gradients(parameters);
    ac_tape_backward(&tape);
    ac_parameters_end_gradients(parameters);

    size_t checked = 0, kinks = 0, large = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        const ac_value *value = &parameters->items[i]->value;
        for (size_t k = 0; k < ac_matrix_size(value->data); k++, checked++) {
            const float step = 1.0F / 512, original = value->data.data[k];
            value->data.data[k] = original + step;
            double above = (loss_of(test, run, &tape) - centre) / step;
            value->data.data[k] = original - step;
            double below = (centre - loss_of(test, run, &tape)) / step, slope = (above + below) / 2;
            value->data.data[k] = original;
            large += fabs(slope) > 0.01;
            if (fabs(slope - value->gradient[k]) <= 1e-3 * (1 + fabs(slope)))
                continue;
            /* Across a kink the two sides differ by at least the error. */
            if (fabs(above - below) < fabs(slope - value->gradient[k]))
                ck_abort_msg("%s[%zu]: %g, but differences give %g", parameters->items[i]->name, k,
                             value->gradient[k], slope);
            kinks++;
        }
    }
    ck_assert(20 * kinks <= checked && 8 * large >= checked);
    ac_parameters_free(parameters);
}

static void one_operator(subject *test, ac_tape *tape) {
    ac_value *x = test->input;
    switch (test->variant) {
    case 0:
        ac_squared_loss(tape, x, test->targets);
        break;
    case 1:
        ac_cross_entropy(tape, x, labels);
        break;
    case 2:
        ac_l1_penalty(tape, 0.3, x);
        break;
    case 3:
        ac_squared_loss(tape, ac_activate(tape, AC_RELU, x), test->targets);
        break;
    case 4:
        ac_squared_loss(tape, ac_activate(tape, AC_TANH, x), test->targets);
        break;
    case 5:
        ac_squared_loss(tape, ac_activate(tape, AC_SIGMOID, x), test->targets);
        break;
    case 6:
        ac_squared_loss(tape, ac_dropout(tape, 0.4, x), test->targets);
        break;
    case 7:
        ac_squared_loss(tape, ac_keep_largest(tape, 3, x), test->targets);
        break;
    case 8:
        ac_squared_loss(tape, ac_linear(tape, test->layer, x), test->targets);
        break;
    case 9:
        ac_decorrelation_penalty(tape, 0.7, x);
        break;
    default: /* a layer and an input that are each used twice */
        ac_squared_loss(tape, ac_linear(tape, test->layer, ac_linear(tape, test->layer, x)),
                        test->targets);
        ac_cross_entropy(tape, x, labels);
    }
}

static ac_value *add_input(ac_parameters *parameters) {
    return ac_parameters_add(parameters, (ac_parameter){.rank = 2, .shape = {ROWS, COLS}}, "input");
}

REPEATED_TEST(each_operator, 11) {
    ac_parameters parameters = {0};
    subject test = {&parameters, add_input(&parameters), .variant = round};
    test.layer = ac_linear_new(&parameters, "layer", COLS, COLS, AC_UNIT_ROWS, 1);
    expect_gradients(&test, one_operator);
}

static void whole_mlp(subject *test, ac_tape *tape) {
    ac_cross_entropy(tape, ac_mlp_forward(&test->mlp, tape, test->input, NULL), labels);
}

REPEATED_TEST(a_whole_mlp, 3) {
    const char *configs[] = {
        "mlp: {hidden: [7, 5]}",
        "mlp: {hidden: [7, 5], activation: tanh, dropout: 0.2}\nsparsity: {l1: 0.1, k: 4}",
        "mlp: {hidden: 9, activation: sigmoid}"};
    subject test = {.parameters = &test.mlp.parameters};
    ac_mlp_declare(&test.mlp, config_from(configs[round]), COLS, 3);
    test.input = add_input(test.parameters);
    expect_gradients(&test, whole_mlp);
}
