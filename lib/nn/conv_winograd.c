/* Y = A' [(G g G') * (B' d B)] A, for a 6 x 6 input tile d and a 3 x 3 filter g. Eight channels
 * travel as one vector. */
#include "linalg/cpu.h"
#include "nn/conv_scheme.h"

typedef float lanes __attribute__((vector_size(32), aligned(4), may_alias));

enum { LANES = 8, OUT = 4, IN = 6, TAPS = 3 };

typedef float coefficients[IN][IN];
static const coefficients input_map = {{4, 0, -5, 0, 1, 0},  {0, -4, -4, 1, 1, 0},
                                       {0, 4, -4, -1, 1, 0}, {0, -2, -1, 2, 1, 0},
                                       {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}};
static const coefficients output_map = {
    {1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}};
static const coefficients filter_map = {{1.0F / 4, 0, 0},
                                        {-1.0F / 6, -1.0F / 6, -1.0F / 6},
                                        {-1.0F / 6, 1.0F / 6, -1.0F / 6},
                                        {1.0F / 24, 1.0F / 12, 1.0F / 6},
                                        {1.0F / 24, -1.0F / 12, 1.0F / 6},
                                        {0, 0, 1}};

/* One axis of a map from `from` values to `to`. Unrolled, the constant coefficients fold away. */
AC_INLINE void apply(const coefficients map, bool adjoint, int from, int to, const float *in,
                     size_t in_step, float *out, size_t out_step, bool add) {
    lanes values[IN], negative_zero = {0};
    negative_zero = -negative_zero; /* unlike 0, adding to it folds away */
#pragma GCC unroll 6
    for (int j = 0; j < from; j++)
        values[j] = *(const lanes *)(in + j * in_step);
#pragma GCC unroll 6
    for (int i = 0; i < to; i++) {
        lanes sum = negative_zero;
        if (add)
            sum = *(lanes *)(out + i * out_step);
#pragma GCC unroll 6
        for (int j = 0; j < from; j++) {
            float coefficient = adjoint ? map[j][i] : map[i][j];
            if (coefficient != 0)
                sum += coefficient * values[j];
        }
        *(lanes *)(out + i * out_step) = sum;
    }
}

/* A square of vectors. */
typedef struct {
    float *data;
    size_t row_step, column_step;
} square;

AC_INLINE void transform(const coefficients map, bool adjoint, int from, int to, square in,
                         square out, bool add) {
    float half[IN * IN * LANES];
    for (int column = 0; column < from; column++)
        apply(map, adjoint, from, to, in.data + column * in.column_step, in.row_step,
              half + column * LANES, IN * LANES, false);
    for (int row = 0; row < to; row++)
        apply(map, adjoint, from, to, half + row * IN * LANES, LANES, out.data + row * out.row_step,
              out.column_step, add);
}

AC_INLINE square planes_at(const float *planes, size_t channels, size_t channel) {
    return (square){(float *)planes + channel, IN * channels, channels};
}

/* A square of an image that may overhang it. Its corner wraps around if it is negative. */
typedef struct {
    float *image;
    size_t height, width, channels, top, left, side;
} window;

AC_INLINE bool is_inside(window at) {
    return at.top < at.height && at.left < at.width && at.top + at.side <= at.height &&
           at.left + at.side <= at.width;
}

AC_INLINE square in_image(window at, size_t channel) {
    return (square){at.image + (at.top * at.width + at.left) * at.channels + channel,
                    at.width * at.channels, at.channels};
}

typedef enum { LOAD, STORE, ADD } edge_move;

/* Moves an overhanging window from or to a copy, in which the outside is zero. */
AC_INLINE void move_edge(window at, size_t channel, float *copy, edge_move move) {
    for (size_t row = 0; row < at.side; row++) {
        for (size_t column = 0; column < at.side; column++) {
            lanes *kept = (lanes *)copy + row * IN + column;
            if (at.top + row < at.height && at.left + column < at.width) {
                lanes *pixel =
                    (lanes *)(at.image +
                              ((at.top + row) * at.width + at.left + column) * at.channels +
                              channel);
                if (move == LOAD)
                    *kept = *pixel;
                else if (move == ADD)
                    *pixel += *kept;
                else
                    *pixel = *kept;
            } else if (move == LOAD) {
                *kept = (lanes){0};
            }
        }
    }
}

AC_INLINE void window_to_planes(const coefficients map, bool adjoint, window at, float *planes) {
    float copy[IN * IN * LANES];
    for (size_t channel = 0; channel < at.channels; channel += LANES) {
        if (!is_inside(at))
            move_edge(at, channel, copy, LOAD);
        transform(map, adjoint, (int)at.side, IN,
                  is_inside(at) ? in_image(at, channel) : planes_at(copy, LANES, 0),
                  planes_at(planes, at.channels, channel), false);
    }
}

AC_INLINE void planes_to_window(const coefficients map, bool adjoint, const float *planes,
                                window at, bool add) {
    float copy[IN * IN * LANES];
    for (size_t channel = 0; channel < at.channels; channel += LANES) {
        if (is_inside(at)) {
            transform(map, adjoint, IN, (int)at.side, planes_at(planes, at.channels, channel),
                      in_image(at, channel), add);
        } else {
            transform(map, adjoint, IN, (int)at.side, planes_at(planes, at.channels, channel),
                      planes_at(copy, LANES, 0), false);
            move_edge(at, channel, copy, add ? ADD : STORE);
        }
    }
}

AC_INLINE window input_window(const ac_conv_shape *shape, const float *image, size_t y, size_t x) {
    return (window){(float *)image, shape->height, shape->width, shape->inputs, y - 1, x - 1, IN};
}

AC_INLINE window output_window(const ac_conv_shape *shape, const float *image, size_t y, size_t x) {
    return (window){(float *)image, shape->height, shape->width, shape->outputs, y, x, OUT};
}

AC_INLINE void gather_body(const ac_conv_shape *shape, const float *image, size_t y, size_t x,
                           float *tile) {
    window_to_planes(input_map, false, input_window(shape, image, y, x), tile);
}
AC_VECTORIZED(gather,
              (const ac_conv_shape *shape, const float *image, size_t y, size_t x, float *tile),
              (shape, image, y, x, tile))

AC_INLINE void scatter_add_body(const ac_conv_shape *shape, const float *tile, size_t y, size_t x,
                                float *image) {
    planes_to_window(input_map, true, tile, input_window(shape, image, y, x), true);
}
AC_VECTORIZED(scatter_add,
              (const ac_conv_shape *shape, const float *tile, size_t y, size_t x, float *image),
              (shape, tile, y, x, image))

AC_INLINE void emit_body(const ac_conv_shape *shape, const float *results, size_t y, size_t x,
                         const float *residual, float *image) {
    planes_to_window(output_map, false, results, output_window(shape, image, y, x), false);
    size_t run = ac_min(OUT, shape->width - x) * shape->outputs;
    for (size_t row = y; residual && row < ac_min(y + OUT, shape->height); row++)
        for (size_t first = (row * shape->width + x) * shape->outputs, i = first; i < first + run;
             i += LANES)
            *(lanes *)(image + i) += *(const lanes *)(residual + i);
}
AC_VECTORIZED(emit,
              (const ac_conv_shape *shape, const float *results, size_t y, size_t x,
               const float *residual, float *image),
              (shape, results, y, x, residual, image))

AC_INLINE void absorb_body(const ac_conv_shape *shape, const float *image, size_t y, size_t x,
                           float *results) {
    window_to_planes(output_map, true, output_window(shape, image, y, x), results);
}
AC_VECTORIZED(absorb,
              (const ac_conv_shape *shape, const float *image, size_t y, size_t x, float *results),
              (shape, image, y, x, results))

AC_INLINE void spread_filter_body(const ac_conv_shape *shape, const float *filter, float *planes) {
    for (size_t channel = 0; channel < shape->inputs;
         channel += LANES, filter += TAPS * TAPS * LANES) {
        float taps[TAPS * TAPS * LANES];
        for (size_t tap = 0; tap < TAPS * TAPS; tap++)
            for (size_t lane = 0; lane < LANES; lane++)
                taps[tap * LANES + lane] = filter[lane * TAPS * TAPS + tap];
        transform(filter_map, false, TAPS, IN, (square){taps, TAPS * LANES, LANES},
                  planes_at(planes, shape->inputs, channel), false);
    }
}
AC_VECTORIZED(spread_filter, (const ac_conv_shape *shape, const float *filter, float *planes),
              (shape, filter, planes))

AC_INLINE void add_filter_body(const ac_conv_shape *shape, const float *planes, float *filter) {
    for (size_t channel = 0; channel < shape->inputs;
         channel += LANES, filter += TAPS * TAPS * LANES) {
        float taps[TAPS * TAPS * LANES];
        transform(filter_map, true, IN, TAPS, planes_at(planes, shape->inputs, channel),
                  (square){taps, TAPS * LANES, LANES}, false);
        for (size_t tap = 0; tap < TAPS * TAPS; tap++)
            for (size_t lane = 0; lane < LANES; lane++)
                filter[lane * TAPS * TAPS + tap] += taps[tap * LANES + lane];
    }
}
AC_VECTORIZED(add_filter, (const ac_conv_shape *shape, const float *planes, float *filter),
              (shape, planes, filter))

const ac_conv_scheme ac_winograd_scheme = {OUT,  IN *IN, gather,        scatter_add,
                                           emit, absorb, spread_filter, add_filter};
