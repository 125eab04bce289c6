/* In stationary noise, the cosine coefficients whose two frequencies have an even sum are
 * uncorrelated with those of an odd sum. So each half is measured in the blocks that are flattest
 * in the other half, which does not bias it. Flatness is the energy relative to the spectrum found
 * so far, so the measurement is repeated a few times. */
#include "restore/noise_spectrum.h"

#include "linalg/blas.h"
#include "linalg/ranked.h"
#include "linalg/vector.h"
#include "restore/cosines.h"

#include <math.h>

enum { TURNS = 4, MIN_FLAT_BLOCKS = 32 };

#define FLAT_SHARE 0.1

/* A square counts as at most this many variances, which keeps this share of Gaussian noise. */
#define OUTLIER 6.0
#define KEPT_OF_GAUSSIAN 0.974

/* JPEG sets weak coefficients to zero in places. Adding this share of the mean variance to each
 * keeps those places from passing for the flattest. */
#define LEAST_WEIGHED 0.2

/* Choosing blocks by all of their coefficients lowers their variances by up to this factor. */
#define CHOICE_BIAS 1.3

/* Too few blocks have no inverse covariance. This multiple of their median variance then serves. */
#define SMALL_SAMPLE_SLACK 2.0

typedef struct {
    ac_matrix blocks; /* a row for each, with one opponent colour after another */
    ac_matrix variances;
    ac_ranked *order;
    size_t flat_count;
    float *weights;
} measurement;

enum { BOTH_HALVES = 2 };

static size_t half_of(size_t column) {
    return ac_block_frequency(column % AC_BLOCK_PIXELS) % 2;
}

/* Returns the root mean square, by which the result is divided. The means become 0. */
static double mix_opponents(const ac_noise_blocks *blocks, ac_matrix basis, ac_matrix mixed) {
    for (size_t i = 0; i < blocks->count; i++)
        for (size_t c = 0; c < blocks->channels; c++)
            for (size_t k = 0; k < blocks->channels; k++)
                ac_add_scaled(ac_row(mixed, i) + c * AC_BLOCK_PIXELS + 1, ac_row(basis, c)[k],
                              ac_block_channel(blocks, i, k) + 1, AC_BLOCK_PIXELS - 1);
    size_t size = ac_matrix_size(mixed);
    double rms = ac_norm(mixed.data, size) / sqrt((double)size);
    for (size_t i = 0; rms > 0 && i < size; i++)
        mixed.data[i] = (float)(mixed.data[i] / rms);
    return rms;
}

static void weigh_half(measurement *work, size_t half) {
    double mean = 1e-20;
    for (size_t k = 0; k < work->blocks.cols; k++)
        mean += work->variances.data[k] / (double)work->blocks.cols;
    for (size_t k = 0; k < work->blocks.cols; k++)
        work->weights[k] = half == BOTH_HALVES || half_of(k) == half
                               ? (float)(1 / (work->variances.data[k] + LEAST_WEIGHED * mean))
                               : 0;
}

static double weighted_energy(const measurement *work, size_t block) {
    const float *values = ac_row(work->blocks, block);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < work->blocks.cols; k++)
        sum += work->weights[k] * values[k] * values[k];
    return sum;
}

static void rank_by_half(measurement *work, size_t half) {
    weigh_half(work, half);
    for (size_t i = 0; i < work->blocks.rows; i++)
        work->order[i] = (ac_ranked){weighted_energy(work, i), i};
    ac_sort_ranked(work->order, work->blocks.rows);
}

static void measure_half(measurement *work, size_t half) {
    for (size_t k = 0; k < work->blocks.cols; k++) {
        double variance = INFINITY;
        for (int round = 0; half_of(k) == half && round < 3; round++) {
            double most = OUTLIER * variance;
            double sum = 0;
            for (size_t i = 0; i < work->flat_count; i++) {
                double value = ac_row(work->blocks, work->order[i].index)[k];
                sum += value * value < most ? value * value : most;
            }
            variance = sum / (double)work->flat_count / KEPT_OF_GAUSSIAN;
            work->variances.data[k] = (float)variance;
        }
    }
}

/* The blocks are ranked by the other half. */
static double rise_of(measurement *work, size_t half) {
    weigh_half(work, half);
    size_t count = ac_max(ac_min(work->flat_count, work->blocks.rows / 3), 1);
    double sums[3] = {0};
    for (size_t i = 0; i < ac_min(3 * count, work->blocks.rows); i++)
        sums[i / count] += log(weighted_energy(work, work->order[i].index) + 1e-30);
    return exp((sums[2] - sums[0]) / (double)count);
}

static double median_variance(const measurement *work) {
    ac_ranked order[AC_BLOCK_PIXELS];
    for (size_t k = 0; k < AC_BLOCK_PIXELS; k++)
        order[k] = (ac_ranked){work->variances.data[k], k};
    ac_sort_ranked(order, AC_BLOCK_PIXELS);
    return order[AC_BLOCK_PIXELS / 2].key;
}

/* From the covariance C of the flattest blocks' first opponent colour. A pattern has few principal
 * components, which hardly raise the harmonic mean of the eigenvalues, n / trace(C^-1). */
static bool look_for_pattern(const measurement *work, double distinct_share,
                             ac_noise_spectrum *found, ac_error *error) {
    enum { SIZE = AC_BLOCK_PIXELS - 3 };
    AC_SCRATCH arena = {0};
    size_t count = ac_min(3 * work->flat_count, work->blocks.rows);
    double distinct = distinct_share * (double)count;
    found->is_sample_small = distinct < 1.5 * SIZE;
    double *flat = AC_NEW(&arena, double, count *SIZE);
    double *covariance = AC_NEW(&arena, double, (size_t)SIZE *SIZE);
    if (!ac_arena_check(&arena, error))
        return false;
    /* The mean and the two slopes are left out. */
    for (size_t i = 0, place = 0; i < count; i++)
        for (size_t k = 0; k < AC_BLOCK_PIXELS; k++)
            if (ac_block_frequency(k) > 1)
                flat[place++] = ac_row(work->blocks, work->order[i].index)[k] / sqrt((double)count);
    ac_multiply_double(covariance, SIZE, SIZE, count, flat, true, flat, false, 0);
    double diagonal = 0;
    double trace = 0;
    for (size_t k = 0; k < SIZE; k++) {
        diagonal += pow(covariance[k * SIZE + k], 2);
        trace += covariance[k * SIZE + k];
    }
    double all = ac_dot_double(covariance, covariance, (size_t)SIZE * SIZE);
    double by_chance = (trace * trace - diagonal) / distinct;
    found->regularity = diagonal > 0 ? (all - diagonal - by_chance) / diagonal : 0;
    if (found->is_sample_small) {
        found->white_bound = SMALL_SAMPLE_SLACK * found->unit * median_variance(work);
        return true;
    }
    double log_determinant;
    double inverse_trace = 0;
    bool is_invertible = ac_invert_symmetric(covariance, SIZE, &log_determinant);
    for (size_t k = 0; k < SIZE; k++)
        inverse_trace += covariance[k * SIZE + k];
    /* The inverse of a sample covariance is too large by distinct / (distinct - SIZE). */
    inverse_trace *= 1 - SIZE / distinct;
    found->white_bound = is_invertible ? CHOICE_BIAS * found->unit * SIZE / inverse_trace : 0;
    return true;
}

bool ac_measure_noise_spectrum(const ac_noise_blocks *blocks, ac_arena *arena,
                               ac_noise_spectrum *found, ac_error *error) {
    AC_SCRATCH scratch = {0};
    size_t count = blocks->count;
    size_t size = blocks->channels * AC_BLOCK_PIXELS;
    ac_matrix basis = ac_cosine_basis(&scratch, 1, blocks->channels);
    measurement work = {
        ac_matrix_new(&scratch, count, size),
        ac_matrix_new(arena, blocks->channels, AC_BLOCK_PIXELS), AC_NEW(&scratch, ac_ranked, count),
        ac_min(ac_max((size_t)(FLAT_SHARE * (double)count), MIN_FLAT_BLOCKS), count),
        AC_NEW(&scratch, float, size)};
    if (!ac_arena_check(&scratch, error) || !ac_arena_check(arena, error))
        return false;
    *found = (ac_noise_spectrum){work.variances,
                                 .unit = pow(mix_opponents(blocks, basis, work.blocks), 2)};
    for (size_t k = 0; k < size; k++)
        work.variances.data[k] = 1;
    for (size_t turn = 0; turn < TURNS; turn++) {
        rank_by_half(&work, turn % 2);
        measure_half(&work, 1 - turn % 2);
    }
    found->rise = rise_of(&work, 0);
    for (size_t c = 0; c < blocks->channels; c++) {
        float *variances = ac_row(work.variances, c);
        variances[0] = (float)ac_band_variance(variances, 1, 1);
    }
    rank_by_half(&work, BOTH_HALVES);
    return look_for_pattern(&work, blocks->distinct_share, found, error);
}

double ac_band_variance(const float *variances, size_t first, size_t last) {
    double sum = 0;
    size_t count = 0;
    for (size_t k = 0; k < AC_BLOCK_PIXELS; k++) {
        if (ac_block_frequency(k) >= first && ac_block_frequency(k) <= last) {
            sum += variances[k];
            count++;
        }
    }
    return sum / (double)count;
}
