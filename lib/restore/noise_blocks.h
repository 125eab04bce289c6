/* Small blocks from all over a picture, as cosine coefficients, in which noise is measured. */
#ifndef AC_RESTORE_NOISE_BLOCKS_H
#define AC_RESTORE_NOISE_BLOCKS_H

#include "restore/noise_model.h"

typedef struct {
    const ac_image *pages; /* of one size */
    size_t count;
    ac_clipping clipping;
} ac_page_sample;

typedef struct {
    size_t count, channels;
    ac_matrix coefficients; /* row `block * channels + channel` */
    ac_matrix clipped;      /* the same rows: the shares of values at the low and the high limit */
    double distinct_share;  /* a small picture gives the same block more than once */
    size_t partly_blank;    /* blocks that were left out because a part of them is constant */
    size_t incomplete;      /* those that were left out because they have missing values */
} ac_noise_blocks;

/* Draws blocks of the pages at 1 / 2^scale of their size, after stabilizing them by `curves`, which
 * may be NULL. The places depend only on the pages and the scale. There may be no blocks. */
bool ac_draw_noise_blocks(const ac_page_sample *sample, size_t scale,
                          const ac_variance_curve *curves, ac_arena *arena, ac_noise_blocks *blocks,
                          ac_error *error);

static inline float *ac_block_channel(const ac_noise_blocks *blocks, size_t block, size_t channel) {
    return ac_row(blocks->coefficients, block * blocks->channels + channel);
}

static inline double ac_block_mean(const ac_noise_blocks *blocks, size_t block, size_t channel) {
    return (double)ac_block_channel(blocks, block, channel)[0] / AC_BLOCK_SIDE;
}

/* The sum of a coefficient's horizontal and vertical frequency, from 0 to 14. */
static inline size_t ac_block_frequency(size_t coefficient) {
    return coefficient % AC_BLOCK_SIDE + coefficient / AC_BLOCK_SIDE;
}

/* The mean square of the coefficients whose frequency is from `first` to `last`. */
double ac_band_energy(const float *coefficients, size_t first, size_t last);

#endif
