#include "linalg/vector.h"
#include "nn/conv_scheme.h"

#include <string.h>

/* Where a tap of the window lies in the image; SIZE_MAX in the padding. */
static size_t tap_offset(const ac_conv_shape *shape, size_t y, size_t x, size_t row,
                         size_t column) {
    size_t from_y = y * shape->stride + row - shape->kernel / 2,
           from_x = x * shape->stride + column - shape->kernel / 2;
    return from_y < shape->height && from_x < shape->width
               ? (from_y * shape->width + from_x) * shape->inputs
               : SIZE_MAX;
}

static void gather(const ac_conv_shape *shape, const float *image, size_t y, size_t x,
                   float *tile) {
    for (size_t row = 0; row < shape->kernel; row++) {
        for (size_t column = 0; column < shape->kernel; column++, tile += shape->inputs) {
            size_t offset = tap_offset(shape, y, x, row, column);
            if (offset == SIZE_MAX)
                memset(tile, 0, shape->inputs * sizeof *tile);
            else
                memcpy(tile, image + offset, shape->inputs * sizeof *tile);
        }
    }
}

static void scatter_add(const ac_conv_shape *shape, const float *tile, size_t y, size_t x,
                        float *image) {
    for (size_t row = 0; row < shape->kernel; row++) {
        for (size_t column = 0; column < shape->kernel; column++, tile += shape->inputs) {
            size_t offset = tap_offset(shape, y, x, row, column);
            if (offset != SIZE_MAX)
                ac_add_scaled(image + offset, 1, tile, shape->inputs);
        }
    }
}

static void emit(const ac_conv_shape *shape, const float *results, size_t y, size_t x,
                 const float *residual, float *image) {
    size_t offset = (y * shape->out_width + x) * shape->outputs;
    memcpy(image + offset, results, shape->outputs * sizeof *image);
    if (residual)
        ac_add_scaled(image + offset, 1, residual + offset, shape->outputs);
}

static void absorb(const ac_conv_shape *shape, const float *image, size_t y, size_t x,
                   float *results) {
    memcpy(results, image + (y * shape->out_width + x) * shape->outputs,
           shape->outputs * sizeof *image);
}

static void spread_filter(const ac_conv_shape *shape, const float *filter, float *planes) {
    size_t taps = shape->kernel * shape->kernel;
    for (size_t tap = 0; tap < taps; tap++)
        for (size_t input = 0; input < shape->inputs; input++)
            planes[tap * shape->inputs + input] = filter[input * taps + tap];
}

static void add_filter(const ac_conv_shape *shape, const float *planes, float *filter) {
    size_t taps = shape->kernel * shape->kernel;
    for (size_t tap = 0; tap < taps; tap++)
        for (size_t input = 0; input < shape->inputs; input++)
            filter[input * taps + tap] += planes[tap * shape->inputs + input];
}

const ac_conv_scheme ac_direct_scheme = {1,    1,      gather,        scatter_add,
                                         emit, absorb, spread_filter, add_filter};
