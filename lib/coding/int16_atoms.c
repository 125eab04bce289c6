#include "coding/int16_atoms.h"

#include "linalg/cpu.h"

#include <math.h>
#include <string.h>

#if AC_X86
#include <immintrin.h>
#endif

enum { PANEL = 32, COLUMN_PADDING = 32 };

/* With fewer atoms, checking a code in float costs what finding it saves. With more columns, the
 * rounding error is so large that too many atoms need that check. */
enum { LEAST_ATOMS = 192, MOST_COLUMNS = 8192 };

/* The error is at most half a step, except that +-1 is clamped to +-INT16_MAX. */
AC_INLINE void round_values_body(const float *restrict values, size_t count,
                                 int16_t *restrict out) {
    for (size_t i = 0; i < count; i++) {
        int32_t rounded = (int32_t)rintf(values[i] * AC_INT16_COSINE);
        rounded = rounded < INT16_MAX ? rounded : INT16_MAX;
        out[i] = (int16_t)(rounded > -INT16_MAX ? rounded : -INT16_MAX);
    }
}
AC_VECTORIZED(round_values, (const float *values, size_t count, int16_t *out), (values, count, out))

void ac_int16_round_unit(const ac_int16_atoms *int16, const float *unit, int16_t *rounded) {
    round_values(unit, int16->units.cols, rounded);
}

void ac_int16_atoms_set(ac_int16_atoms *int16, ac_matrix units, ac_matrix gram) {
    size_t width = int16->units.cols;
    int16_t rounded[MOST_COLUMNS];
    for (size_t j = 0; j < units.rows; j++) {
        memcpy(ac_row(int16->units, j), ac_row(units, j), units.cols * sizeof(float));
        ac_int16_round_unit(int16, ac_row(int16->units, j), rounded);
        int16_t *panel = int16->panels + j / PANEL * PANEL * width;
        for (size_t k = 0; k < width; k += 2)
            memcpy(panel + k * PANEL + j % PANEL * 2, rounded + k, 2 * sizeof *rounded);
    }
    round_values(gram.data, ac_matrix_size(gram), int16->gram);
}

/* Each of the two vectors is off by at most half a step in each column, and by Cauchy and Schwarz
 * that moves their product by no more than its length. The rest covers a value of 1, the rounding
 * of the result, and that of the floats. */
double ac_int16_correlation_error(const ac_int16_atoms *int16) {
    return (1.01 * sqrt((double)int16->units.cols) + 4) / AC_INT16_COSINE;
}

/* A sum has 30 bits of fraction, and a correlation 14. */
enum { DROPPED_BITS = 16, HALF_STEP = 1 << (DROPPED_BITS - 1) };

static void panel_plain(const int16_t *vectors, size_t count, const int16_t *panel, size_t width,
                        int16_t *out, size_t stride) {
    for (size_t row = 0; row < count; row++) {
        for (size_t j = 0; j < PANEL; j++) {
            int32_t sum = HALF_STEP;
            for (size_t k = 0; k < width; k++)
                sum += vectors[row * width + k] * panel[k / 2 * 2 * PANEL + 2 * j + k % 2];
            out[row * stride + j] = (int16_t)(sum >> DROPPED_BITS);
        }
    }
}

#if AC_X86

/* With __m256i or __m512i accumulators, GCC keeps each sum in two registers. */
typedef int32_t sums8 __attribute__((vector_size(32)));
typedef int32_t sums16 __attribute__((vector_size(64)));

AC_INLINE int32_t pair_at(const int16_t *values) {
    int32_t pair;
    memcpy(&pair, values, sizeof pair);
    return pair;
}

/* Half a group of samples times half a panel. */
AC_AVX2 AC_INLINE void tile_avx2(const int16_t *vectors, const int16_t *panel, size_t width,
                                 int16_t *out, size_t stride) {
    enum { HEIGHT = AC_INT16_GROUP / 2 };
    sums8 sums[HEIGHT][2];
    for (size_t i = 0; i < HEIGHT; i++)
        sums[i][0] = sums[i][1] = (sums8){0} + HALF_STEP;
    for (size_t k = 0; k < width; k += 2) {
        __m256i low = _mm256_load_si256((const __m256i *)(panel + k * PANEL));
        __m256i high = _mm256_load_si256((const __m256i *)(panel + k * PANEL) + 1);
#pragma GCC unroll 6
        for (size_t i = 0; i < HEIGHT; i++) {
            __m256i pair = _mm256_set1_epi32(pair_at(vectors + i * width + k));
            sums[i][0] += (sums8)_mm256_madd_epi16(pair, low);
            sums[i][1] += (sums8)_mm256_madd_epi16(pair, high);
        }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < HEIGHT; i++) {
        __m256i both = _mm256_packs_epi32((__m256i)(sums[i][0] >> DROPPED_BITS),
                                          (__m256i)(sums[i][1] >> DROPPED_BITS));
        _mm256_store_si256((__m256i *)(out + i * stride),
                           _mm256_permute4x64_epi64(both, _MM_SHUFFLE(3, 1, 2, 0)));
    }
}

AC_AVX2 static void panel_avx2(const int16_t *vectors, size_t count, const int16_t *panel,
                               size_t width, int16_t *out, size_t stride) {
    for (size_t row = 0; row < count; row += AC_INT16_GROUP / 2)
        for (size_t first = 0; first < PANEL; first += PANEL / 2)
            tile_avx2(vectors + row * width, panel + 2 * first, width, out + row * stride + first,
                      stride);
}

__attribute__((target("avx512f,avx512bw,avx512vnni"))) static void
panel_vnni(const int16_t *vectors, size_t count, const int16_t *panel, size_t width, int16_t *out,
           size_t stride) {
    for (size_t row = 0; row < count; row += AC_INT16_GROUP) {
        sums16 sums[AC_INT16_GROUP][2];
        for (size_t i = 0; i < AC_INT16_GROUP; i++)
            sums[i][0] = sums[i][1] = (sums16){0} + HALF_STEP;
        for (size_t k = 0; k < width; k += 2) {
            __m512i low = _mm512_load_si512(panel + k * PANEL);
            __m512i high = _mm512_load_si512(panel + k * PANEL + PANEL);
#pragma GCC unroll 12
            for (size_t i = 0; i < AC_INT16_GROUP; i++) {
                __m512i pair = _mm512_set1_epi32(pair_at(vectors + (row + i) * width + k));
                sums[i][0] = (sums16)_mm512_dpwssd_epi32((__m512i)sums[i][0], pair, low);
                sums[i][1] = (sums16)_mm512_dpwssd_epi32((__m512i)sums[i][1], pair, high);
            }
        }
#pragma GCC unroll 12
        for (size_t i = 0; i < AC_INT16_GROUP; i++)
            for (size_t half = 0; half < 2; half++)
                _mm256_store_si256((__m256i *)(out + (row + i) * stride) + half,
                                   _mm512_cvtepi32_epi16((__m512i)(sums[i][half] >> DROPPED_BITS)));
    }
}

static bool has_vnni(void) {
    return __builtin_cpu_supports("avx512vnni");
}

#else
#define panel_avx2 panel_plain
#define panel_vnni panel_plain

static bool has_vnni(void) {
    return false;
}
#endif

void ac_int16_correlate(const ac_int16_atoms *int16, const int16_t *vectors, size_t count,
                        int16_t *correlations, size_t stride) {
    size_t width = int16->units.cols;
    for (size_t first = 0; first < int16->units.rows; first += PANEL)
        AC_BY_LEVEL(panel_plain, panel_avx2, has_vnni() ? panel_vnni : panel_avx2)
    (vectors, count, int16->panels + first * width, width, correlations + first, stride);
}

ac_int16_atoms ac_int16_atoms_new(ac_arena *arena, size_t count, size_t padded, size_t cols) {
    /* AVX-512 without VNNI multiplies floats as fast as it does 16-bit numbers. */
    bool is_faster = AC_BY_LEVEL(false, true, has_vnni());
    if (!is_faster || count < LEAST_ATOMS || cols > MOST_COLUMNS)
        return (ac_int16_atoms){0};
    size_t width = ac_round_up(cols, COLUMN_PADDING);
    return (ac_int16_atoms){padded, ac_matrix_new(arena, count, width),
                            AC_NEW(arena, int16_t, padded * width),
                            AC_NEW(arena, int16_t, count * padded)};
}
