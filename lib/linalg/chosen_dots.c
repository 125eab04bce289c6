#include "linalg/chosen_dots.h"

#include "linalg/vector.h"

static void dots_plain(ac_matrix rows, const uint32_t *chosen, size_t count, const float *vector,
                       float *dots) {
    for (size_t i = 0; i < count; i++)
        dots[i] = ac_dot(ac_row(rows, chosen[i]), vector, rows.cols);
}

#if AC_X86
#include <immintrin.h>

enum { LANES = 8 };

AC_AVX2 AC_INLINE __m256i lanes_below(size_t count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* Takes `height` rows, 4 or 8, which share each load of the vector. Past `count` it repeats the
 * last row. */
AC_AVX2 AC_INLINE void tile_avx2(ac_matrix rows, const uint32_t *chosen, size_t count,
                                 size_t height, const float *vector, float *dots) {
    const float *row[LANES];
    __m256 sums[LANES] = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < height; i++)
        row[i] = ac_row(rows, chosen[ac_min(i, count - 1)]);
    size_t k = 0;
    for (; k + LANES <= rows.cols; k += LANES)
#pragma GCC unroll 8
        for (size_t i = 0; i < height; i++)
            sums[i] =
                _mm256_fmadd_ps(_mm256_loadu_ps(vector + k), _mm256_loadu_ps(row[i] + k), sums[i]);
    if (k < rows.cols) {
        __m256i rest = lanes_below(rows.cols - k);
#pragma GCC unroll 8
        for (size_t i = 0; i < height; i++)
            sums[i] = _mm256_fmadd_ps(_mm256_maskload_ps(vector + k, rest),
                                      _mm256_maskload_ps(row[i] + k, rest), sums[i]);
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < height; i += 4) {
        __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(sums[i], sums[i + 1]),
                                       _mm256_hadd_ps(sums[i + 2], sums[i + 3]));
        _mm_storeu_ps(dots + i, _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
    }
}

AC_AVX2 static void dots_avx2(ac_matrix rows, const uint32_t *chosen, size_t count,
                              const float *vector, float *dots) {
    size_t first = 0;
    for (; first + LANES / 2 < count; first += LANES)
        tile_avx2(rows, chosen + first, count - first, LANES, vector, dots + first);
    if (first < count)
        tile_avx2(rows, chosen + first, count - first, LANES / 2, vector, dots + first);
}

#else
#define dots_avx2 dots_plain
#endif

void ac_chosen_dots(ac_matrix rows, const uint32_t *chosen, size_t count, const float *vector,
                    float *dots) {
    (ac_code_in_use() == AC_PLAIN_CODE ? dots_plain : dots_avx2)(rows, chosen, count, vector, dots);
}
