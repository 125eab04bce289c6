/* Scores are compared as integers, since non-negative floats order as their bit patterns do. An
 * atom that rounding leaves with a negative d never wins. */
#include "coding/orthogonal_pass.h"

#include "coding/pass_blocks.h"
#include "linalg/fast_math.h"

static size_t choose_plain(const ac_orthogonal_state *state) {
    size_t chosen = SIZE_MAX;
    int32_t best = 0;
    for (size_t j = 0; j < state->size; j++) {
        float score = state->correlations[j] * state->correlations[j];
        int32_t bits = ac_bits_of_float(state->by_gain ? score / state->remainders[j] : score);
        if (bits > best) {
            best = bits;
            chosen = j;
        }
    }
    return chosen;
}

static size_t start_plain(const ac_orthogonal_state *state, const float *correlations, float scale,
                          const float *limits) {
    for (size_t j = 0; j < state->size; j++) {
        state->correlations[j] = limits[j] < AC_BLOCKED ? scale * correlations[j] : 0;
        state->remainders[j] = 1;
    }
    return choose_plain(state);
}

static size_t pass_plain(const ac_orthogonal_state *state, const ac_orthogonal_step *step) {
    float *restrict products = ac_row(state->products, step->number);
    memcpy(products, step->gram_row, state->size * sizeof *products);
    for (size_t i = 0; i < step->number; i++)
        for (size_t j = 0; j < state->size; j++)
            products[j] -= step->factors[i] * ac_row(state->products, i)[j];
    for (size_t j = 0; j < state->size; j++) {
        products[j] *= step->inverse;
        state->correlations[j] -= step->fall * products[j];
        state->remainders[j] -= products[j] * products[j];
    }
    return choose_plain(state);
}

#if AC_X86

/* A lane keeps its best score and the first run of atoms that has it, counted down from the end.
 * The winning run is scored again to find the atom. */
typedef struct {
    __m256i score, run;
} leaders_avx2;

AC_AVX2 AC_INLINE __m256i score_avx2(__m256 correlation, __m256 remainder, bool by_gain) {
    return _mm256_castps_si256(by_gain ? correlation * correlation / remainder
                                       : correlation * correlation);
}

AC_AVX2 AC_INLINE void note_run_avx2(leaders_avx2 *best, __m256i score, size_t atoms_left) {
    best->run = _mm256_blendv_epi8(best->run, _mm256_set1_epi32((int)atoms_left),
                                   _mm256_cmpgt_epi32(score, best->score));
    best->score = score;
}

AC_AVX2 AC_INLINE size_t choose_avx2(const ac_orthogonal_state *state, leaders_avx2 best,
                                     bool by_gain) {
    __m256i top = ac_spread_largest(best.score);
    if (_mm256_cvtsi256_si32(top) == 0)
        return SIZE_MAX;
    __m256i run =
        ac_spread_largest(_mm256_and_si256(best.run, _mm256_cmpeq_epi32(best.score, top)));
    size_t first = state->size - (size_t)_mm256_cvtsi256_si32(run);
    uint64_t matches = 0;
    for (size_t k = 0, j = first; k < AC_PASS_VECTORS; k++, j += 8) {
        __m256i score = score_avx2(_mm256_load_ps(state->correlations + j),
                                   _mm256_load_ps(state->remainders + j), by_gain);
        matches |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(score, top)))
                   << (8 * k);
    }
    return first + (size_t)__builtin_ctzll(matches);
}

AC_AVX2 static size_t start_avx2(const ac_orthogonal_state *state, const float *correlations,
                                 float scale, const float *limits) {
    ac_orthogonal_state own = *state;
    leaders_avx2 best = {0};
    for (size_t first = 0; first < own.size; first += AC_PASS_RUN) {
        __m256i score = best.score;
        for (size_t j = first; j < first + AC_PASS_RUN; j += 8) {
            __m256 is_usable =
                _mm256_cmp_ps(_mm256_load_ps(limits + j), _mm256_set1_ps(AC_BLOCKED), _CMP_LT_OQ);
            __m256 correlation = _mm256_and_ps(scale * _mm256_load_ps(correlations + j), is_usable);
            _mm256_store_ps(own.correlations + j, correlation);
            _mm256_store_ps(own.remainders + j, _mm256_set1_ps(1));
            score = _mm256_max_epi32(score, score_avx2(correlation, correlation, false));
        }
        note_run_avx2(&best, score, own.size - first);
    }
    return choose_avx2(&own, best, false);
}

AC_AVX2 AC_INLINE size_t pass_as_avx2(ac_orthogonal_state state, ac_orthogonal_step step,
                                      bool by_gain) {
    __m256 fall = _mm256_set1_ps(step.fall);
    leaders_avx2 best = {0};
    for (size_t first = 0; first < state.size; first += AC_PASS_RUN) {
        __m256 block[AC_PASS_VECTORS];
        for (size_t k = 0; k < AC_PASS_VECTORS; k++)
            block[k] = _mm256_load_ps(step.gram_row + first + 8 * k);
        float *row = state.products.data + first;
        for (size_t i = 0; i < step.number; i++, row += state.products.cols)
            for (size_t k = 0; k < AC_PASS_VECTORS; k++)
                block[k] = _mm256_fnmadd_ps(_mm256_set1_ps(step.factors[i]),
                                            _mm256_load_ps(row + 8 * k), block[k]);
        __m256i score = best.score;
        for (size_t k = 0, j = first; k < AC_PASS_VECTORS; k++, j += 8) {
            __m256 product = step.inverse * block[k];
            __m256 correlation =
                _mm256_fnmadd_ps(fall, product, _mm256_load_ps(state.correlations + j));
            __m256 remainder =
                _mm256_fnmadd_ps(product, product, _mm256_load_ps(state.remainders + j));
            _mm256_store_ps(row + 8 * k, product);
            _mm256_store_ps(state.correlations + j, correlation);
            _mm256_store_ps(state.remainders + j, remainder);
            score = _mm256_max_epi32(score, score_avx2(correlation, remainder, by_gain));
        }
        note_run_avx2(&best, score, state.size - first);
    }
    return choose_avx2(&state, best, by_gain);
}

AC_AVX2 static size_t pass_avx2(const ac_orthogonal_state *state, const ac_orthogonal_step *step) {
    return state->by_gain ? pass_as_avx2(*state, *step, true) : pass_as_avx2(*state, *step, false);
}

/* With masks it is cheap for a lane to keep the vector that has its best score. */
typedef struct {
    __m512i score, first;
} leaders_avx512;

/* An approximate reciprocal and a step of Newton's method are faster than a division, and nearly as
 * exact. */
AC_AVX512 AC_INLINE __m512 divide_avx512(__m512 top, __m512 bottom) {
    __m512 inverse = _mm512_rcp14_ps(bottom);
    __m512 quotient = top * inverse;
    return _mm512_fmadd_ps(quotient, _mm512_fnmadd_ps(bottom, inverse, _mm512_set1_ps(1)),
                           quotient);
}

AC_AVX512 AC_INLINE void note_avx512(leaders_avx512 *best, __m512 score, size_t first) {
    __m512i bits = _mm512_castps_si512(score);
    best->first =
        _mm512_mask_set1_epi32(best->first, _mm512_cmpgt_epi32_mask(bits, best->score), (int)first);
    best->score = _mm512_max_epi32(best->score, bits);
}

AC_AVX512 AC_INLINE size_t choose_avx512(leaders_avx512 best) {
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    int top = _mm512_reduce_max_epi32(best.score);
    if (top == 0)
        return SIZE_MAX;
    return _mm512_mask_reduce_min_epu32(_mm512_cmpeq_epi32_mask(best.score, _mm512_set1_epi32(top)),
                                        _mm512_add_epi32(best.first, lanes));
}

AC_AVX512 static size_t start_avx512(const ac_orthogonal_state *state, const float *correlations,
                                     float scale, const float *limits) {
    ac_orthogonal_state own = *state;
    leaders_avx512 best = {0};
    for (size_t j = 0; j < own.size; j += 16) {
        __mmask16 is_usable =
            _mm512_cmp_ps_mask(_mm512_load_ps(limits + j), _mm512_set1_ps(AC_BLOCKED), _CMP_LT_OQ);
        __m512 correlation =
            _mm512_maskz_mul_ps(is_usable, _mm512_set1_ps(scale), _mm512_load_ps(correlations + j));
        _mm512_store_ps(own.correlations + j, correlation);
        _mm512_store_ps(own.remainders + j, _mm512_set1_ps(1));
        note_avx512(&best, correlation * correlation, j);
    }
    return choose_avx512(best);
}

AC_AVX512 AC_INLINE size_t pass_as_avx512(ac_orthogonal_state state, ac_orthogonal_step step,
                                          bool by_gain) {
    __m512 fall = _mm512_set1_ps(step.fall);
    leaders_avx512 best = {0};
    for (size_t first = 0; first < state.size; first += AC_PASS_BLOCK) {
        __m512 block[AC_PASS_VECTORS];
        for (size_t k = 0; k < AC_PASS_VECTORS; k++)
            block[k] = _mm512_load_ps(step.gram_row + first + 16 * k);
        float *row = state.products.data + first;
        for (size_t i = 0; i < step.number; i++, row += state.products.cols)
            for (size_t k = 0; k < AC_PASS_VECTORS; k++)
                block[k] = _mm512_fnmadd_ps(_mm512_set1_ps(step.factors[i]),
                                            _mm512_load_ps(row + 16 * k), block[k]);
        for (size_t k = 0, j = first; k < AC_PASS_VECTORS; k++, j += 16) {
            __m512 product = step.inverse * block[k];
            __m512 correlation =
                _mm512_fnmadd_ps(fall, product, _mm512_load_ps(state.correlations + j));
            __m512 remainder =
                _mm512_fnmadd_ps(product, product, _mm512_load_ps(state.remainders + j));
            _mm512_store_ps(row + 16 * k, product);
            _mm512_store_ps(state.correlations + j, correlation);
            _mm512_store_ps(state.remainders + j, remainder);
            __m512 square = correlation * correlation;
            note_avx512(&best, by_gain ? divide_avx512(square, remainder) : square, j);
        }
    }
    return choose_avx512(best);
}

AC_AVX512 static size_t pass_avx512(const ac_orthogonal_state *state,
                                    const ac_orthogonal_step *step) {
    return state->by_gain ? pass_as_avx512(*state, *step, true)
                          : pass_as_avx512(*state, *step, false);
}

#else
#define start_avx2 start_plain
#define start_avx512 start_plain
#define pass_avx2 pass_plain
#define pass_avx512 pass_plain
#endif

size_t ac_orthogonal_start(const ac_orthogonal_state *state, const float *correlations, float scale,
                           const float *limits) {
    return AC_BY_LEVEL(start_plain, start_avx2, start_avx512)(state, correlations, scale, limits);
}

size_t ac_orthogonal_pass(const ac_orthogonal_state *state, const ac_orthogonal_step *step) {
    return AC_BY_LEVEL(pass_plain, pass_avx2, pass_avx512)(state, step);
}
