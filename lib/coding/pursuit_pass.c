/* Scores are compared as integers, since non-negative floats order as their bit patterns do. Each
 * lane keeps its best score and the place where it first came. */
#include "coding/pursuit_pass.h"

#include "coding/pass_blocks.h"
#include "linalg/fast_math.h"

#include <math.h>

static size_t choose_plain(const ac_gram_pass *pass, const ac_pursuit_step *step) {
    ac_pursuit_step own = *step;
    size_t chosen = SIZE_MAX;
    int32_t best = 0;
    for (size_t first = 0; first < pass->size; first += AC_PASS_RUN) {
        float block[AC_PASS_RUN];
        ac_pass_block_plain(pass, first, block);
        float *restrict correlations = own.correlations + first;
        float *restrict remainders = own.remainders + first;
        int32_t block_best = 0;
        for (size_t k = 0; k < AC_PASS_RUN; k++) {
            float correlation = correlations[k] -= own.step * block[k];
            float remainder = remainders[k] -= own.inverse_remainder * block[k] * block[k];
            float size = own.one_sided ? correlation : fabsf(correlation);
            float score = own.by_gain ? size * size / remainder : size;
            bool is_candidate = (remainder > AC_MIN_REMAINDER) & (size > own.noise);
            block[k] = is_candidate ? score : 0;
            int32_t bits = ac_bits_of_float(block[k]);
            block_best = bits > block_best ? bits : block_best;
        }
        for (size_t k = 0; block_best > best; k++) {
            if (ac_bits_of_float(block[k]) == block_best) {
                best = block_best;
                chosen = first + k;
            }
        }
    }
    return chosen;
}

#if AC_X86

/* Scores every atom, candidate or not. 0 / 0 gives a NaN with the sign bit set, which never wins.
 */
AC_AVX2 AC_INLINE __m256i score_avx2(__m256 correlation, __m256 remainder, bool by_gain,
                                     bool one_sided) {
    __m256 size = correlation;
    if (one_sided)
        size = _mm256_max_ps(size, _mm256_setzero_ps());
    else if (!by_gain)
        size = _mm256_andnot_ps(_mm256_set1_ps(-0.0F), size);
    if (by_gain)
        size = size * size / remainder;
    return _mm256_castps_si256(size);
}

/* Without AVX-512's masks, each test and blend costs as much as the update. So lanes keep only
 * their best run, which is then scored again, and only the winner is tested for being a candidate.
 */
AC_AVX2 AC_INLINE size_t choose_as_avx2(const ac_gram_pass *pass, const ac_pursuit_step *step,
                                        bool by_gain, bool one_sided) {
    ac_pursuit_step own = *step;
    __m256 *correlations = (__m256 *)own.correlations;
    __m256 *remainders = (__m256 *)own.remainders;
    __m256i best = _mm256_setzero_si256();
    __m256i best_run = best; /* counted from the end, so that a maximum finds the first run */
    for (size_t first = 0; first < pass->size; first += AC_PASS_RUN) {
        __m256 block[AC_PASS_VECTORS];
        ac_pass_block_avx2(pass, first, block);
        __m256i block_best = best;
        for (size_t k = 0, at = first / 8; k < AC_PASS_VECTORS; k++, at++) {
            __m256 correlation =
                _mm256_fnmadd_ps(_mm256_set1_ps(own.step), block[k], correlations[at]);
            __m256 remainder =
                _mm256_fnmadd_ps(own.inverse_remainder * block[k], block[k], remainders[at]);
            correlations[at] = correlation;
            remainders[at] = remainder;
            block_best = _mm256_max_epi32(block_best,
                                          score_avx2(correlation, remainder, by_gain, one_sided));
        }
        best_run = _mm256_blendv_epi8(best_run, _mm256_set1_epi32((int)(pass->size - first)),
                                      _mm256_cmpgt_epi32(block_best, best));
        best = block_best;
    }
    __m256i top = ac_spread_largest(best);
    if (_mm256_cvtsi256_si32(top) == 0)
        return SIZE_MAX;
    __m256i run = ac_spread_largest(_mm256_and_si256(best_run, _mm256_cmpeq_epi32(best, top)));
    size_t first = pass->size - (size_t)_mm256_cvtsi256_si32(run);
    uint64_t matches = 0;
    for (size_t k = 0, at = first / 8; k < AC_PASS_VECTORS; k++, at++) {
        __m256i score = score_avx2(correlations[at], remainders[at], by_gain, one_sided);
        matches |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(score, top)))
                   << (8 * k);
    }
    size_t atom = first + (size_t)__builtin_ctzll(matches);
    if (own.remainders[atom] > AC_MIN_REMAINDER && fabsf(own.correlations[atom]) > own.noise)
        return atom;
    own.step = 0;
    own.inverse_remainder = 0;
    return choose_plain(&(ac_gram_pass){own.remainders, .size = pass->size}, &own);
}

AC_AVX2 static size_t choose_avx2(const ac_gram_pass *pass, const ac_pursuit_step *step) {
    if (step->one_sided)
        return step->by_gain ? choose_as_avx2(pass, step, true, true)
                             : choose_as_avx2(pass, step, false, true);
    return step->by_gain ? choose_as_avx2(pass, step, true, false)
                         : choose_as_avx2(pass, step, false, false);
}

AC_AVX512 AC_INLINE size_t choose_as_avx512(const ac_gram_pass *pass, const ac_pursuit_step *step,
                                            bool by_gain) {
    ac_pursuit_step own = *step;
    __m512 size_bits = _mm512_castsi512_ps(_mm512_set1_epi32(own.one_sided ? -1 : INT32_MAX));
    __m512i atoms = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i best = _mm512_setzero_si512();
    __m512i chosen = best;
    for (size_t first = 0; first < pass->size; first += AC_PASS_BLOCK) {
        __m512 block[AC_PASS_VECTORS];
        ac_pass_block_avx512(pass, first, block);
        for (size_t k = 0; k < AC_PASS_VECTORS; k++) {
            size_t j = first + 16 * k;
            __m512 correlation = _mm512_fnmadd_ps(_mm512_set1_ps(own.step), block[k],
                                                  _mm512_load_ps(own.correlations + j));
            __m512 remainder =
                _mm512_fnmadd_ps(_mm512_mul_ps(_mm512_set1_ps(own.inverse_remainder), block[k]),
                                 block[k], _mm512_load_ps(own.remainders + j));
            _mm512_store_ps(own.correlations + j, correlation);
            _mm512_store_ps(own.remainders + j, remainder);
            __m512 size = _mm512_and_ps(correlation, size_bits);
            __mmask16 is_candidate = _mm512_mask_cmp_ps_mask(
                _mm512_cmp_ps_mask(remainder, _mm512_set1_ps(AC_MIN_REMAINDER), _CMP_GT_OQ), size,
                _mm512_set1_ps(own.noise), _CMP_GT_OQ);
            __m512i score = _mm512_castps_si512(
                by_gain ? _mm512_maskz_div_ps(is_candidate, _mm512_mul_ps(size, size), remainder)
                        : _mm512_maskz_mov_ps(is_candidate, size));
            chosen = _mm512_mask_mov_epi32(chosen, _mm512_cmpgt_epi32_mask(score, best), atoms);
            best = _mm512_max_epi32(best, score);
            atoms = _mm512_add_epi32(atoms, _mm512_set1_epi32(16));
        }
    }
    int top = _mm512_reduce_max_epi32(best);
    if (top == 0)
        return SIZE_MAX;
    return _mm512_mask_reduce_min_epu32(_mm512_cmpeq_epi32_mask(best, _mm512_set1_epi32(top)),
                                        chosen);
}

AC_AVX512 static size_t choose_avx512(const ac_gram_pass *pass, const ac_pursuit_step *step) {
    return step->by_gain ? choose_as_avx512(pass, step, true) : choose_as_avx512(pass, step, false);
}

#else
#define choose_avx2 choose_plain
#define choose_avx512 choose_plain
#endif

size_t ac_pass_choose(const ac_gram_pass *pass, const ac_pursuit_step *step) {
    return AC_BY_LEVEL(choose_plain, choose_avx2, choose_avx512)(pass, step);
}
