/* Computes a Gram pass (gram_pass.h) for one run of atoms, and leaves the result in registers for
 * the calling kernel. The plain and the AVX2 version take AC_PASS_RUN atoms at a time, and AVX-512
 * takes AC_PASS_BLOCK. */
#ifndef AC_CODING_PASS_BLOCKS_H
#define AC_CODING_PASS_BLOCKS_H

#include "coding/gram_pass.h"
#include "linalg/cpu.h"

#include <string.h>

#if AC_X86
#include <immintrin.h>
#endif

enum { AC_PASS_VECTORS = 8, AC_PASS_RUN = 8 * AC_PASS_VECTORS };

AC_INLINE void ac_pass_block_plain(const ac_gram_pass *pass, size_t first, float *restrict block) {
    memcpy(block, pass->base + first, AC_PASS_RUN * sizeof *block);
    for (size_t i = 0; i < pass->row_count; i++)
        for (size_t k = 0; k < AC_PASS_RUN; k++)
            block[k] -= pass->factors[i] * pass->rows[i][first + k];
}

#if AC_X86

/* Broadcasts the maximum to all lanes. */
AC_AVX2 AC_INLINE __m256i ac_spread_largest(__m256i values) {
    values = _mm256_max_epi32(values, _mm256_permute2x128_si256(values, values, 1));
    values = _mm256_max_epi32(values, _mm256_shuffle_epi32(values, _MM_SHUFFLE(1, 0, 3, 2)));
    return _mm256_max_epi32(values, _mm256_shuffle_epi32(values, _MM_SHUFFLE(2, 3, 0, 1)));
}

AC_AVX2 AC_INLINE void ac_pass_block_avx2(const ac_gram_pass *pass, size_t first,
                                          __m256 block[AC_PASS_VECTORS]) {
    for (size_t k = 0; k < AC_PASS_VECTORS; k++)
        block[k] = _mm256_load_ps(pass->base + first + 8 * k);
    for (size_t i = 0; i < pass->row_count; i++) {
        __m256 factor = _mm256_set1_ps(pass->factors[i]);
        const float *row = pass->rows[i] + first;
        for (size_t k = 0; k < AC_PASS_VECTORS; k++)
            block[k] = _mm256_fnmadd_ps(factor, _mm256_load_ps(row + 8 * k), block[k]);
    }
}

AC_AVX512 AC_INLINE void ac_pass_block_avx512(const ac_gram_pass *pass, size_t first,
                                              __m512 block[AC_PASS_VECTORS]) {
    for (size_t k = 0; k < AC_PASS_VECTORS; k++)
        block[k] = _mm512_load_ps(pass->base + first + 16 * k);
    for (size_t i = 0; i < pass->row_count; i++) {
        __m512 factor = _mm512_set1_ps(pass->factors[i]);
        const float *row = pass->rows[i] + first;
        for (size_t k = 0; k < AC_PASS_VECTORS; k++)
            block[k] = _mm512_fnmadd_ps(factor, _mm512_load_ps(row + 16 * k), block[k]);
    }
}

#endif

#endif
