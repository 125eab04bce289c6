#include "restore/noise_blocks.h"

#include "base/random.h"
#include "linalg/blas.h"
#include "restore/cosines.h"

#include <math.h>
#include <string.h>

/* One block is drawn for this many places, within these bounds. */
enum { PLACES_PER_BLOCK = 4, MIN_BLOCKS = 512, MAX_BLOCKS = 16384, MAX_BLOCK_ROWS = 1 << 16 };

typedef enum { USABLE, BLANK, PARTLY_BLANK, INCOMPLETE } block_state;

static bool is_constant(const ac_image *page, size_t left, size_t top, size_t side) {
    const float *first = ac_pixel(page, left, top);
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            for (size_t c = 0; c < page->channels; c++)
                if (ac_pixel(page, left + x, top + y)[c] != first[c])
                    return false;
    return true;
}

/* Noise hardly ever leaves 3 x 3 pixels equal, so such a square is blank or saturated. At coarser
 * scales the squares are as much larger as the blocks. */
static block_state state_of(const ac_image *page, size_t left, size_t top, size_t step) {
    enum { BLANK_SIDE = 3 };
    size_t side = AC_BLOCK_SIDE * step;
    bool has_missing = false;
    for (size_t y = 0; y < side; y++)
        for (size_t i = 0; i < side * page->channels; i++)
            has_missing |= isnan(ac_pixel(page, left, top + y)[i]) != 0;
    if (has_missing)
        return INCOMPLETE;
    if (is_constant(page, left, top, side))
        return BLANK;
    for (size_t y = 0; y + BLANK_SIDE * step <= side; y += step)
        for (size_t x = 0; x + BLANK_SIDE * step <= side; x += step)
            if (is_constant(page, left + x, top + y, BLANK_SIDE * step))
                return PARTLY_BLANK;
    return USABLE;
}

typedef struct {
    const ac_image *page;
    size_t left, top, step;
} block_place;

/* Each value is the mean of step x step pixels. */
static void cut_channel(block_place at, size_t channel, const ac_variance_curve *curves,
                        ac_clipping clipping, float *values, float *clipped) {
    size_t side = AC_BLOCK_SIDE * at.step;
    size_t lows = 0;
    size_t highs = 0;
    for (size_t k = 0; k < AC_BLOCK_PIXELS; k++) {
        size_t left = at.left + k % AC_BLOCK_SIDE * at.step;
        size_t top = at.top + k / AC_BLOCK_SIDE * at.step;
        double sum = 0;
        for (size_t y = top; y < top + at.step; y++) {
            for (size_t x = left; x < left + at.step; x++) {
                float value = ac_pixel(at.page, x, y)[channel];
                lows += value == clipping.least;
                highs += value == clipping.most;
                sum += value;
            }
        }
        double mean = sum / (double)(at.step * at.step);
        values[k] = (float)(curves ? ac_stabilize_value(&curves[channel], mean) : mean);
    }
    clipped[0] = clipping.is_low ? (float)lows / (float)(side * side) : 0;
    clipped[1] = clipping.is_high ? (float)highs / (float)(side * side) : 0;
}

/* The first value is taken out meanwhile, or a large offset's rounding would pass for noise. */
static void transform_rows(ac_matrix basis, ac_matrix values, ac_matrix coefficients,
                           float *offsets) {
    for (size_t i = 0; i < values.rows; i++) {
        offsets[i] = ac_row(values, i)[0];
        for (size_t k = 0; k < values.cols; k++)
            ac_row(values, i)[k] -= offsets[i];
    }
    if (values.rows)
        ac_multiply(ac_gemm_of(coefficients, ac_plain(values), ac_transposed(basis), basis.cols));
    for (size_t i = 0; i < values.rows; i++)
        ac_row(coefficients, i)[0] += AC_BLOCK_SIDE * offsets[i];
}

bool ac_draw_noise_blocks(const ac_page_sample *sample, size_t scale,
                          const ac_variance_curve *curves, ac_arena *arena, ac_noise_blocks *blocks,
                          ac_error *error) {
    const ac_image *first = sample->pages;
    size_t step = (size_t)1 << scale;
    size_t channels = first->channels;
    *blocks = (ac_noise_blocks){.channels = channels};
    if (ac_min(first->width, first->height) < AC_BLOCK_SIDE * step)
        return true;
    size_t across = first->width - AC_BLOCK_SIDE * step + 1;
    size_t down = first->height - AC_BLOCK_SIDE * step + 1;
    size_t draws = sample->count * across * down / (PLACES_PER_BLOCK * step * step);
    draws = ac_max(ac_min(draws, ac_min(MAX_BLOCKS, MAX_BLOCK_ROWS / channels) / (step * step)),
                   MIN_BLOCKS);
    double draws_per_place = (double)draws / (double)(sample->count * across * down);
    blocks->distinct_share = -expm1(-draws_per_place) / draws_per_place;

    AC_SCRATCH scratch = {0};
    ac_matrix basis = ac_cosine_basis(&scratch, AC_BLOCK_SIDE, AC_BLOCK_SIDE);
    ac_matrix values = ac_matrix_new(&scratch, draws * channels, AC_BLOCK_PIXELS);
    float *offsets = AC_NEW(&scratch, float, values.rows);
    blocks->coefficients = ac_matrix_new(arena, values.rows, AC_BLOCK_PIXELS);
    blocks->clipped = ac_matrix_new(arena, values.rows, 2);
    if (!ac_arena_check(&scratch, error) || !ac_arena_check(arena, error))
        return false;
    ac_random random = ac_random_for(0, "noise estimate", scale);
    for (size_t draw = 0; draw < draws; draw++) {
        block_place at = {&sample->pages[draw % sample->count], .step = step};
        at.left = ac_random_below(&random, across);
        at.top = ac_random_below(&random, down);
        block_state state = state_of(at.page, at.left, at.top, step);
        blocks->partly_blank += state == PARTLY_BLANK;
        blocks->incomplete += state == INCOMPLETE;
        if (state != USABLE)
            continue;
        for (size_t c = 0, row = blocks->count * channels; c < channels; c++, row++)
            cut_channel(at, c, curves, sample->clipping, ac_row(values, row),
                        ac_row(blocks->clipped, row));
        blocks->count++;
    }
    values.rows = blocks->coefficients.rows = blocks->clipped.rows = blocks->count * channels;
    transform_rows(basis, values, blocks->coefficients, offsets);
    return true;
}

double ac_band_energy(const float *coefficients, size_t first, size_t last) {
    double sum = 0;
    size_t count = 0;
    for (size_t v = 0; v < AC_BLOCK_SIDE && v <= last; v++) {
        for (size_t u = first - ac_min(first, v); u < AC_BLOCK_SIDE && u + v <= last; u++) {
            double value = coefficients[v * AC_BLOCK_SIDE + u];
            sum += value * value;
            count++;
        }
    }
    return sum / (double)count;
}
