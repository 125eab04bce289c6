/* The operators of the residual network, and the whole of it. */
#include "base/threads.h"
#include "code_level.h"
#include "gradient_check.h"
#include "networks/wide_resnet.h"
#include "nn/arrange.h"
#include "nn/losses.h"
#include "support.h"

enum { IMAGES = 3 };

/* The first three take Winograd's scheme, with whole, overhanging and inner tiles. */
static const ac_conv_shape shapes[] = {
    {4, 4, 16, .outputs = 16, 3, 1},   {5, 7, 32, .outputs = 16, 3, 1},
    {13, 10, 16, .outputs = 48, 3, 1}, {5, 4, 3, .outputs = 5, 3, 1},
    {7, 6, 8, .outputs = 8, 3, 2},     {5, 6, 4, .outputs = 3, 1, 2},
};

typedef struct {
    ac_parameters parameters;
    ac_conv_layer conv;
    ac_norm_layer norm;
    ac_value *input, *residual;
    ac_wide_resnet network;
    const float *targets;
} subject;

static ac_value *add_rows(ac_parameters *parameters, size_t rows, size_t cols) {
    return ac_parameters_add(parameters, (ac_parameter){.rank = 2, .shape = {rows, cols}}, "rows");
}

static void declare_conv(subject *test, ac_conv_shape shape) {
    test->conv = ac_conv_new(&test->parameters, "conv", shape);
    shape = test->conv.shape;
    test->input = add_rows(&test->parameters, IMAGES * shape.height * shape.width, shape.inputs);
    test->residual =
        add_rows(&test->parameters, IMAGES * shape.out_height * shape.out_width, shape.outputs);
    test->targets = random_matrix(IMAGES * shape.out_height * shape.out_width, shape.outputs).data;
}

static double plain_output(const subject *test, size_t row, size_t output) {
    ac_conv_shape s = test->conv.shape;
    size_t image = row / (s.out_height * s.out_width);
    size_t y = row / s.out_width % s.out_height;
    size_t x = row % s.out_width;
    double sum = ac_row(test->residual->data, row)[output];
    for (size_t tap = 0; tap < s.inputs * s.kernel * s.kernel; tap++) {
        size_t from_y = y * s.stride + tap / s.kernel % s.kernel - s.kernel / 2;
        size_t from_x = x * s.stride + tap % s.kernel - s.kernel / 2;
        if (from_y < s.height && from_x < s.width)
            sum += (double)ac_row(test->conv.weight->data, output)[tap] *
                   ac_row(test->input->data, (image * s.height + from_y) * s.width +
                                                 from_x)[tap / (s.kernel * s.kernel)];
    }
    return sum;
}

REPEATED_TEST(convolutions_match_plain_sums, 12) {
    subject test = {0};
    AC_TAPE tape = {0};
    ac_set_threads(1 + round % 2);
    use_code_level(round % AC_CODE_LEVELS);
    declare_conv(&test, shapes[round / 2]);
    ck_assert((test.conv.scheme == &ac_winograd_scheme) == (round < 6));
    OK(ac_parameters_allocate(&test.parameters, false, &failure));
    ac_random_fill(&rng, test.parameters.values, test.parameters.size, 0.5);
    ac_matrix out = ac_conv(&tape, &test.conv, test.input, test.residual)->data;
    for (size_t i = 0; i < ac_matrix_size(out); i++)
        OK(fabs(out.data[i] - plain_output(&test, i / out.cols, i % out.cols)) < 2e-4);
    ac_parameters_free(&test.parameters);
}

static void convolve(void *context, ac_tape *tape) {
    subject *test = context;
    ac_squared_loss(tape, ac_conv(tape, &test->conv, test->input, test->residual), test->targets);
}

REPEATED_TEST(convolution_gradients, 6) {
    subject test = {0};
    ac_set_threads(1 + round % 2);
    declare_conv(&test, shapes[round]);
    expect_gradients(&test.parameters, 0.2, 60, convolve, &test);
}

static void normalize_and_pool(void *context, ac_tape *tape) {
    subject *test = context;
    ac_squared_loss(tape, ac_mean_rows(tape, 3, ac_norm_relu(tape, test->norm, 0.3, test->input)),
                    test->targets);
}

TEST(normalisation_and_pooling_gradients) {
    subject test = {.targets = random_matrix(4, 5).data};
    test.input = add_rows(&test.parameters, 12, 5);
    test.norm = ac_norm_new(&test.parameters, "norm", 5);
    expect_gradients(&test.parameters, 1, SIZE_MAX, normalize_and_pool, &test);
}

static void whole_network(void *context, ac_tape *tape) {
    static const uint32_t labels[IMAGES] = {0, 2, 1};
    subject *test = context;
    ac_cross_entropy(tape, ac_wide_resnet_forward(&test->network, tape, test->input, NULL), labels);
}

TEST(a_whole_residual_network) {
    subject test = {0};
    OK(ac_wide_resnet_declare(
        &test.network,
        config_from(
            "cnn: {depth: 10, width: 1, dropout: 0.2}\ndiversity: {penalty: dc, weight: 0.01}"),
        (ac_shape){6, 5, 2}, 3, &failure));
    test.input = add_rows(&test.network.parameters, (size_t)IMAGES * 30, 2);
    expect_gradients(&test.network.parameters, 1, 12, whole_network, &test);
}

TEST(augmentation_shifts_and_mirrors) {
    const float image[] = {1, 2, 3};
    unsigned seen = 0;
    const float outcomes[][3] = {{1, 2, 3}, {3, 2, 1}, {2, 3, 0}, {0, 1, 2},
                                 {0, 3, 2}, {2, 1, 0}, {0, 0, 0}};
    for (int trial = 0; trial < 300; trial++) {
        float out[3];
        ac_augment(&(ac_cnn_settings){.pad = 1, .flip = true}, (ac_shape){1, 3, 1}, &rng, image,
                   out);
        size_t which = 0;
        while (which < AC_COUNT(outcomes) && largest_difference(out, outcomes[which], 3) > 0)
            which++;
        seen |= 1U << which;
    }
    ck_assert_uint_eq(seen, 127);
}
