#include "restore/tiles.h"

#include "base/cancel.h"
#include "base/threads.h"
#include "linalg/vector.h"

#include <omp.h>

/* A tile's side, in patches. Those on its edge are estimated twice, so it should not be small. */
enum { PATCHES_ALONG_TILE = 32 };

void ac_tile_add(ac_tile *tile, size_t left, size_t top, const float *values, float weight) {
    ac_shape patch = tile->patch;
    size_t from_x = ac_max(left, tile->left);
    size_t to_x = ac_min(left + patch.width, tile->left + tile->width);
    size_t to_y = ac_min(top + patch.height, tile->top + tile->height);
    if (from_x >= to_x)
        return;
    for (size_t y = ac_max(top, tile->top); y < to_y; y++) {
        size_t pixel = (y - tile->top) * tile->width + from_x - tile->left;
        const float *line = values + ((y - top) * patch.width + from_x - left) * patch.channels;
        ac_add_scaled(tile->sums + pixel * patch.channels, weight, line,
                      (to_x - from_x) * patch.channels);
        for (size_t x = 0; x < to_x - from_x; x++)
            tile->weights[pixel + x] += weight;
    }
}

static ac_tile_span span_touching(size_t start, size_t size, size_t length, size_t extent,
                                  size_t step) {
    ac_patch_axis axis = ac_patch_axis_on(length, extent, step, true);
    ac_tile_span span = {axis, .first = start < extent ? 0 : (start - extent) / step + 1};
    span.end = span.first;
    while (span.end < axis.count && ac_patch_start(axis, span.end) < start + size)
        span.end++;
    return span;
}

static size_t count_tiles(size_t length, size_t extent) {
    return (length - 1) / (PATCHES_ALONG_TILE * extent) + 1;
}

static bool run_tile(const ac_patch_estimator *estimator, size_t number, ac_image *result,
                     ac_error *error) {
    ac_shape patch = estimator->patch;
    size_t across = count_tiles(result->width, patch.width);
    size_t down = count_tiles(result->height, patch.height);
    ac_tile tile = {patch, number % across * result->width / across,
                    .top = number / across * result->height / down};
    tile.width = (number % across + 1) * result->width / across - tile.left;
    tile.height = (number / across + 1) * result->height / down - tile.top;
    tile.across = span_touching(tile.left, tile.width, result->width, patch.width, estimator->step);
    tile.down = span_touching(tile.top, tile.height, result->height, patch.height, estimator->step);
    AC_SCRATCH arena = {0};
    tile.sums = AC_NEW(&arena, float, tile.width *tile.height *patch.channels);
    tile.weights = AC_NEW(&arena, float, tile.width *tile.height);
    if (!ac_arena_check(&arena, error) ||
        !estimator->estimate(estimator->context, omp_get_thread_num(), &tile, error))
        return false;
    for (size_t i = 0; i < tile.width * tile.height; i++) {
        float *pixel = ac_pixel(result, tile.left + i % tile.width, tile.top + i / tile.width);
        for (size_t c = 0; tile.weights[i] > 0 && c < patch.channels; c++)
            pixel[c] = tile.sums[i * patch.channels + c] / tile.weights[i];
    }
    return true;
}

bool ac_average_patches(const ac_patch_estimator *estimator, ac_image *result, ac_error *error) {
    size_t tiles = count_tiles(result->width, estimator->patch.width) *
                   count_tiles(result->height, estimator->patch.height);
    bool ok = true;
#pragma omp parallel for schedule(dynamic) num_threads(ac_threads())
    for (size_t number = 0; number < tiles; number++) {
        ac_error failure;
        if (ac_check_not_cancelled(&failure) && run_tile(estimator, number, result, &failure))
            continue;
#pragma omp critical
        {
            ok = false;
            *error = failure;
        }
    }
    return ok;
}
