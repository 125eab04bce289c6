/* The vector code sums products in 32 bits, in lanes that each take every eighth pair of values, or
 * every sixteenth. By Cauchy and Schwarz no lane overflows if each row's values in it are shorter
 * than 2^15.5, and a row's step is the finest that keeps them so. */
#include "linalg/int16_rows.h"

#include "base/threads.h"
#include "linalg/cpu.h"

#include <math.h>

enum { TILE = 4, VALUES_IN_A_LINE = 32, LANE_PERIOD = 16 };

#define LONGEST_LANE 46000.0F

ac_int16_rows ac_int16_rows_new(ac_arena *arena, size_t rows, size_t cols) {
    /* A stride of an odd number of cache lines avoids conflict misses between a tile's rows. */
    size_t stride = ac_round_up(cols, VALUES_IN_A_LINE) | VALUES_IN_A_LINE;
    return (ac_int16_rows){AC_NEW(arena, int16_t, ac_product(rows, stride)),
                           AC_NEW(arena, float, rows), rows, cols, stride};
}

static int16_t *values_of(const ac_int16_rows *rows, size_t row) {
    return rows->values + row * rows->stride;
}

AC_INLINE void set_row_body(const ac_int16_rows *rows, size_t row, const float *values,
                            float factor) {
    size_t cols = rows->cols;
    float squares[2 * LANE_PERIOD] = {0};
    float peaks[2 * LANE_PERIOD] = {0};
    size_t k = 0;
    for (; k + AC_COUNT(peaks) <= cols; k += AC_COUNT(peaks)) {
        for (size_t i = 0; i < AC_COUNT(peaks); i++) {
            float square = (factor * values[k + i]) * (factor * values[k + i]);
            squares[i] += square;
            peaks[i] = square > peaks[i] ? square : peaks[i];
        }
    }
    for (size_t i = 0; k + i < cols; i++) {
        float square = (factor * values[k + i]) * (factor * values[k + i]);
        squares[i] += square;
        peaks[i] = square > peaks[i] ? square : peaks[i];
    }
    float peak = 0;
    float lane = 0;
    for (size_t i = 0; i < AC_COUNT(peaks); i++)
        peak = peaks[i] > peak ? peaks[i] : peak;
    for (size_t i = 0; i < LANE_PERIOD; i += 2) {
        float sum =
            squares[i] + squares[i + 1] + squares[i + LANE_PERIOD] + squares[i + LANE_PERIOD + 1];
        lane = sum > lane ? sum : lane;
    }
    /* Rounding adds at most sqrt(n) / 2 to the length of a lane of n values. */
    float room = LONGEST_LANE - sqrtf((float)cols / 32);
    float step = fmaxf(sqrtf(peak) / (INT16_MAX - 1), sqrtf(lane) / room);
    float scale = step > 0 ? factor / step : 0;
    int16_t *rounded = values_of(rows, row);
    rows->steps[row] = step;
    for (k = 0; k < cols; k++)
        rounded[k] = (int16_t)(int32_t)rintf(scale * values[k]);
}
AC_VECTORIZED(set_row, (const ac_int16_rows *rows, size_t row, const float *values, float factor),
              (rows, row, values, factor))

void ac_int16_row_set(const ac_int16_rows *rows, size_t row, const float *values, float factor) {
    set_row(rows, row, values, factor);
}

AC_INLINE void measure_body(const ac_int16_rows *rows, size_t row, const float *values,
                            float factor, float *distance) {
    const int16_t *rounded = values_of(rows, row);
    float step = rows->steps[row];
    float square = 0;
#pragma omp simd reduction(+ : square)
    for (size_t k = 0; k < rows->cols; k++) {
        float difference = factor * values[k] - step * (float)rounded[k];
        square += difference * difference;
    }
    *distance = sqrtf(square);
}
AC_VECTORIZED(measure,
              (const ac_int16_rows *rows, size_t row, const float *values, float factor,
               float *distance),
              (rows, row, values, factor, distance))

float ac_int16_row_distance(const ac_int16_rows *rows, size_t row, const float *values,
                            float factor) {
    float distance;
    measure(rows, row, values, factor, &distance);
    return distance;
}

/* All the left rows, with the first `width` of the right ones. */
typedef struct {
    const int16_t *left[TILE], *right[TILE];
    size_t width, stride;
} tile;

/* The dot products of one right row. */
typedef float quad __attribute__((vector_size(TILE * sizeof(float))));

static void multiply_plain(const tile *work, quad *dots) {
    for (size_t j = 0; j < work->width; j++) {
        for (size_t i = 0; i < TILE; i++) {
            int64_t sum = 0;
            for (size_t k = 0; k < work->stride; k++)
                sum += (int32_t)(work->left[i][k] * work->right[j][k]);
            dots[j][i] = (float)sum;
        }
    }
}

#if AC_X86
#include <immintrin.h>

AC_AVX2 AC_INLINE quad add_lanes(const __m256 parts[static TILE]) {
    __m256 sums =
        _mm256_hadd_ps(_mm256_hadd_ps(parts[0], parts[1]), _mm256_hadd_ps(parts[2], parts[3]));
    return _mm256_castps256_ps128(sums) + _mm256_extractf128_ps(sums, 1);
}

AC_AVX2 AC_INLINE __m256 narrow_avx2(__m256 sums) {
    return sums;
}

AC_AVX512 AC_INLINE __m256 narrow_avx512(__m512 sums) {
    return _mm512_castps512_ps256(sums) + _mm512_extractf32x8_ps(sums, 1);
}

#define NAME(x) x##_avx2
#define TARGET AC_AVX2
#define LANES 8
#define MULTIPLY_PAIRS(a, b) ((whole_avx2)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#define WIDTH 2
#include "linalg/int16_kernel.h"

#define NAME(x) x##_avx512
#define TARGET AC_AVX512
#define LANES 16
#define MULTIPLY_PAIRS(a, b) ((whole_avx512)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))
#define WIDTH 4
#include "linalg/int16_kernel.h"

#else
#define multiply_avx2 multiply_plain
#define multiply_avx512 multiply_plain
#endif

static void multiply(const tile *work, quad *dots) {
    AC_BY_LEVEL(multiply_plain, multiply_avx2, multiply_avx512)(work, dots);
}

/* A tile that overhangs repeats the last row. */
static void multiply_strip(const ac_int16_rows *rows, size_t first, const uint32_t *chosen,
                           ac_matrix dots) {
    tile work = {.stride = rows->stride};
    quad steps;
    for (size_t i = 0; i < TILE; i++) {
        work.left[i] = values_of(rows, first + ac_min(i, dots.rows - 1));
        steps[i] = rows->steps[first + ac_min(i, dots.rows - 1)];
    }
    for (size_t column = 0; column < dots.cols; column += TILE) {
        quad sums[TILE];
        work.width = ac_min(TILE, dots.cols - column);
        for (size_t j = 0; j < TILE; j++)
            work.right[j] = values_of(rows, chosen[column + ac_min(j, work.width - 1)]);
        multiply(&work, sums);
        for (size_t j = 0; j < work.width; j++) {
            quad scaled = sums[j] * steps * rows->steps[chosen[column + j]];
            for (size_t i = 0; i < dots.rows; i++)
                ac_row(dots, i)[column + j] = scaled[i];
        }
    }
}

void ac_int16_dot_table(const ac_int16_rows *rows, const uint32_t *chosen, ac_matrix dots) {
    bool is_large = ac_matrix_size(dots) * rows->cols > 1 << 22;
#pragma omp parallel for num_threads(is_large ? ac_threads() : 1)
    for (size_t first = 0; first < dots.rows; first += TILE)
        multiply_strip(rows, first, chosen, ac_row_range(dots, first, TILE));
}
