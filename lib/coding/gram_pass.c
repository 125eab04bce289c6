#include "coding/gram_pass.h"

#include "coding/pass_blocks.h"
#include "linalg/fast_math.h"

#include <math.h>

enum { VECTORS = AC_PASS_VECTORS, RUN = AC_PASS_RUN, LANES = 8, WIDE_LANES = 16 };
/* An atom far behind the worst is seldom still over its limit once that one has entered. */
#define SHARE 0.4F

/* A score is an excess as float bits, with the number of the atom's vector in the lowest of them.
 * Positive floats order as integers do, so one maximum finds both the excess and its atom. */
static int32_t index_mask(size_t size) {
    return (int32_t)(UINT32_MAX >> __builtin_clz((unsigned)(size / LANES - 1)));
}

/* The threshold that a violator's score must exceed. */
AC_INLINE int32_t least_score(int32_t worst, float tolerance, int32_t mask) {
    float share = SHARE * ac_float_of_bits(worst);
    return ac_bits_of_float(share > tolerance ? share : tolerance) | mask;
}

static size_t violators_plain(const ac_gram_pass *pass, const float *limits, bool one_sided,
                              float tolerance, uint32_t *atoms) {
    int32_t mask = index_mask(pass->size);
    int32_t best[LANES] = {0};
    for (size_t first = 0; first < pass->size; first += RUN) {
        float block[RUN];
        ac_pass_block_plain(pass, first, block);
        for (size_t k = 0; k < RUN; k += LANES) {
            for (size_t lane = 0; lane < LANES; lane++) {
                float excess = (one_sided ? block[k + lane] : fabsf(block[k + lane])) -
                               limits[first + k + lane];
                int32_t score = (ac_bits_of_float(excess) & ~mask) | (int32_t)((first + k) / LANES);
                best[lane] = score > best[lane] ? score : best[lane];
            }
        }
    }
    int32_t worst = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        worst = best[lane] > worst ? best[lane] : worst;
    size_t count = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t rank = 0;
        for (size_t other = 0; other < LANES; other++)
            rank += best[other] > best[lane] || (best[other] == best[lane] && other < lane);
        atoms[rank] = (uint32_t)((size_t)(best[lane] & mask) * LANES + lane);
        count += best[lane] > least_score(worst, tolerance, mask);
    }
    return count;
}

#if AC_X86

AC_AVX2 static size_t violators_avx2(const ac_gram_pass *pass, const float *limits, bool one_sided,
                                     float tolerance, uint32_t *atoms) {
    int32_t mask = index_mask(pass->size);
    __m256i index_bits = _mm256_set1_epi32(mask);
    __m256i index = _mm256_setzero_si256();
    __m256i best = index;
    __m256 size_bits = _mm256_castsi256_ps(_mm256_set1_epi32(one_sided ? -1 : INT32_MAX));
    for (size_t first = 0; first < pass->size; first += RUN) {
        __m256 block[VECTORS];
        ac_pass_block_avx2(pass, first, block);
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
    __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i rank = _mm256_setzero_si256();
    for (int other = 0; other < LANES; other++) {
        __m256i number = _mm256_set1_epi32(other);
        __m256i wins_tie = _mm256_cmpgt_epi32(lanes, number);
        rank = _mm256_sub_epi32(rank, _mm256_cmpgt_epi32(_mm256_permutevar8x32_epi32(best, number),
                                                         _mm256_add_epi32(best, wins_tie)));
    }
    uint32_t ranks[LANES];
    uint32_t found[LANES];
    _mm256_storeu_si256((__m256i *)ranks, rank);
    _mm256_storeu_si256(
        (__m256i *)found,
        _mm256_or_si256(_mm256_slli_epi32(_mm256_and_si256(best, index_bits), 3), lanes));
    for (size_t lane = 0; lane < LANES; lane++)
        atoms[ranks[lane]] = found[lane];
    int32_t worst = _mm256_cvtsi256_si32(
        _mm256_permutevar8x32_epi32(best, _mm256_set1_epi32((int)(atoms[0] % LANES))));
    __m256i violates =
        _mm256_cmpgt_epi32(best, _mm256_set1_epi32(least_score(worst, tolerance, mask)));
    return (size_t)__builtin_popcount((unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(violates)));
}

AC_AVX512 static size_t violators_avx512(const ac_gram_pass *pass, const float *limits,
                                         bool one_sided, float tolerance, uint32_t *atoms) {
    int32_t mask = index_mask(pass->size);
    __m512i index_bits = _mm512_set1_epi32(mask);
    __m512i index = _mm512_setzero_si512();
    __m512i best = index;
    __m512 size_bits = _mm512_castsi512_ps(_mm512_set1_epi32(one_sided ? -1 : INT32_MAX));
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK) {
        __m512 block[VECTORS];
        ac_pass_block_avx512(pass, first, block);
        for (size_t k = 0; k < VECTORS; k++) {
            __m512 excess = _mm512_sub_ps(_mm512_and_ps(block[k], size_bits),
                                          _mm512_load_ps(limits + first + 16 * k));
            best = _mm512_max_epi32(best, _mm512_ternarylogic_epi32(_mm512_castps_si512(excess),
                                                                    index_bits, index,
                                                                    0xBA)); /* (a & ~b) | c */
            index = _mm512_add_epi32(index, _mm512_set1_epi32(1));
        }
    }
    __mmask16 violates = _mm512_cmpgt_epi32_mask(
        best, _mm512_set1_epi32(least_score(_mm512_reduce_max_epi32(best), tolerance, mask)));
    if (!violates)
        return 0;
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i rank = _mm512_setzero_si512();
    int32_t keys[WIDE_LANES];
    __m512i key = _mm512_or_si512(_mm512_andnot_si512(_mm512_set1_epi32(WIDE_LANES - 1), best),
                                  lanes); /* without ties */
    _mm512_storeu_si512(keys, key);
    for (int other = 0; other < WIDE_LANES; other++)
        rank = _mm512_mask_add_epi32(rank,
                                     _mm512_cmpgt_epi32_mask(_mm512_set1_epi32(keys[other]), key),
                                     rank, _mm512_set1_epi32(1));
    _mm512_i32scatter_epi32(
        atoms, rank,
        _mm512_or_si512(_mm512_slli_epi32(_mm512_and_si512(best, index_bits), 4), lanes), 4);
    return (size_t)__builtin_popcount(violates);
}

#else
#define violators_avx2 violators_plain
#define violators_avx512 violators_plain
#endif

size_t ac_pass_multiple(void) {
    return ac_code_in_use() == AC_AVX512_CODE ? AC_PASS_BLOCK : RUN;
}

size_t ac_pass_violators(const ac_gram_pass *pass, const float *limits, bool one_sided,
                         float tolerance, uint32_t atoms[static AC_MAX_VIOLATORS]) {
    return AC_BY_LEVEL(violators_plain, violators_avx2, violators_avx512)(pass, limits, one_sided,
                                                                          tolerance, atoms);
}
