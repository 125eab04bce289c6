#include "sparse/gram_pass.h"

#include "linalg/cpu.h"

#include <math.h>
#include <string.h>

#if AC_X86
#include <immintrin.h>
#endif

enum { VECTORS = AC_PASS_BLOCK / AC_PASS_LANES };

/* A score is an excess as float bits, with the number of the atom's vector in the lowest of them.
 * Positive floats order as integers do, so one maximum finds both the excess and its atom. */
static int32_t index_mask(size_t size) {
    return (int32_t)(UINT32_MAX >> __builtin_clz((unsigned)(size / AC_PASS_LANES - 1)));
}

static int32_t float_bits(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void block_plain(const ac_gram_pass *pass, size_t first, float *restrict block) {
    memcpy(block, pass->base + first, AC_PASS_BLOCK * sizeof *block);
    for (size_t i = 0; i < pass->row_count; i++)
        for (size_t k = 0; k < AC_PASS_BLOCK; k++)
            block[k] -= pass->factors[i] * pass->rows[i][first + k];
}

static size_t violators_plain(const ac_gram_pass *pass, const float *limits, bool one_sided,
                              float tolerance, uint32_t *atoms) {
    int32_t mask = index_mask(pass->size), best[AC_PASS_LANES] = {0};
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK) {
        float block[AC_PASS_BLOCK];
        block_plain(pass, first, block);
        for (size_t k = 0; k < AC_PASS_BLOCK; k += AC_PASS_LANES) {
            for (size_t lane = 0; lane < AC_PASS_LANES; lane++) {
                float excess = (one_sided ? block[k + lane] : fabsf(block[k + lane])) -
                               limits[first + k + lane];
                int32_t score =
                    (float_bits(excess) & ~mask) | (int32_t)((first + k) / AC_PASS_LANES);
                best[lane] = score > best[lane] ? score : best[lane];
            }
        }
    }
    size_t count = 0;
    for (size_t lane = 0; lane < AC_PASS_LANES; lane++) {
        size_t rank = 0;
        for (size_t other = 0; other < AC_PASS_LANES; other++)
            rank += best[other] > best[lane] || (best[other] == best[lane] && other < lane);
        atoms[rank] = (uint32_t)((size_t)(best[lane] & mask) * AC_PASS_LANES + lane);
        count += best[lane] > (float_bits(tolerance) | mask);
    }
    return count;
}

#if AC_X86

AC_AVX2 AC_INLINE void block_avx2(const ac_gram_pass *pass, size_t first, __m256 block[VECTORS]) {
    for (size_t k = 0; k < VECTORS; k++)
        block[k] = _mm256_load_ps(pass->base + first + 8 * k);
    for (size_t i = 0; i < pass->row_count; i++) {
        __m256 factor = _mm256_set1_ps(pass->factors[i]);
        const float *row = pass->rows[i] + first;
        for (size_t k = 0; k < VECTORS; k++)
            block[k] = _mm256_fnmadd_ps(factor, _mm256_load_ps(row + 8 * k), block[k]);
    }
}

AC_AVX2 static void store_avx2(const ac_gram_pass *pass, float *result) {
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK) {
        __m256 block[VECTORS];
        block_avx2(pass, first, block);
        for (size_t k = 0; k < VECTORS; k++)
            _mm256_store_ps(result + first + 8 * k, block[k]);
    }
}

AC_AVX2 static size_t violators_avx2(const ac_gram_pass *pass, const float *limits, bool one_sided,
                                     float tolerance, uint32_t *atoms) {
    int32_t mask = index_mask(pass->size);
    __m256i index_bits = _mm256_set1_epi32(mask), index = _mm256_setzero_si256(), best = index;
    __m256 size_bits = _mm256_castsi256_ps(_mm256_set1_epi32(one_sided ? -1 : INT32_MAX));
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK) {
        __m256 block[VECTORS];
        block_avx2(pass, first, block);
        __m256i block_best = _mm256_setzero_si256();
        for (size_t k = 0; k < VECTORS; k++) {
            __m256 excess = _mm256_sub_ps(_mm256_and_ps(block[k], size_bits),
                                          _mm256_load_ps(limits + first + 8 * k));
            __m256i score =
                _mm256_or_si256(_mm256_andnot_si256(index_bits, _mm256_castps_si256(excess)),
                                _mm256_set1_epi32((int)k));
            block_best = _mm256_max_epi32(block_best, score);
        }
        best = _mm256_max_epi32(best, _mm256_or_si256(block_best, index));
        index = _mm256_add_epi32(index, _mm256_set1_epi32(VECTORS));
    }

    /* Ranks without branches: each lane counts the lanes that beat it. */
    __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), rank = _mm256_setzero_si256();
    for (int other = 0; other < AC_PASS_LANES; other++) {
        __m256i number = _mm256_set1_epi32(other), wins_tie = _mm256_cmpgt_epi32(lanes, number);
        rank = _mm256_sub_epi32(rank, _mm256_cmpgt_epi32(_mm256_permutevar8x32_epi32(best, number),
                                                         _mm256_add_epi32(best, wins_tie)));
    }
    uint32_t ranks[AC_PASS_LANES], found[AC_PASS_LANES];
    _mm256_storeu_si256((__m256i *)ranks, rank);
    _mm256_storeu_si256(
        (__m256i *)found,
        _mm256_or_si256(_mm256_slli_epi32(_mm256_and_si256(best, index_bits), 3), lanes));
    for (size_t lane = 0; lane < AC_PASS_LANES; lane++)
        atoms[ranks[lane]] = found[lane];
    __m256i violates = _mm256_cmpgt_epi32(best, _mm256_set1_epi32(float_bits(tolerance) | mask));
    return (size_t)__builtin_popcount((unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(violates)));
}

#endif

void ac_pass_store(const ac_gram_pass *pass, float *result) {
#if AC_X86
    if (ac_use_avx2()) {
        store_avx2(pass, result);
        return;
    }
#endif
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK)
        block_plain(pass, first, result + first);
}

size_t ac_pass_violators(const ac_gram_pass *pass, const float *limits, bool one_sided,
                         float tolerance, uint32_t atoms[static AC_PASS_LANES]) {
#if AC_X86
    if (ac_use_avx2())
        return violators_avx2(pass, limits, one_sided, tolerance, atoms);
#endif
    return violators_plain(pass, limits, one_sided, tolerance, atoms);
}
