/* A pass over the Gram rows finds the worst atom of each remainder modulo 8. Those candidates lie
 * in the lanes of one vector, and every move updates all of their correlations, so that the worst
 * one can enter each time. With O the overlaps of the active atoms S with the candidates, and p the
 * projection of the entering atom j, a step t changes those correlations by -t (G_j - p' O). */
#include "coding/int16_search.h"

#include "coding/pass_blocks.h"

#include <math.h>
#include <string.h>

#if AC_X86

/* Slots are worked on in rows of ROWS and columns of COLUMNS; a pass takes RUN atoms at a time. */
enum { ROWS = 4, COLUMNS = 16, VECTORS = 8, LANES = 16, RUN = VECTORS * LANES, MAX_ENTRIES = 200 };

/* Nearer to the span of the active atoms than this, a squared distance is largely rounding. */
#define MIN_REMAINDER 1e-3F
#define LEAST_EXCESS 1e-6F
/* After the worst candidate, others enter while they have this share of its excess. */
#define WORTH_ENTERING 0.15F
/* A weight must fit 16 bits. */
#define MAX_WEIGHT 1.99F

AC_AVX2 AC_INLINE __m256 magnitude(__m256 values) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), values);
}

AC_AVX2 AC_INLINE __m256 spread_lane(__m256 values, size_t lane) {
    return _mm256_permutevar8x32_ps(values, _mm256_set1_epi32((int)lane));
}

/* All bits are set in the lane that stands for this slot, if the vector from `first` has one. */
AC_AVX2 AC_INLINE __m256 is_slot(size_t first, size_t slot) {
    return _mm256_castsi256_ps(_mm256_cmpeq_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                                  _mm256_set1_epi32((int)slot - (int)first)));
}

/* Stores a whole vector, since a scalar store would stall the vector load that follows. */
AC_AVX2 AC_INLINE void set_entry(float *values, size_t index, __m256 value) {
    size_t first = index / 8 * 8;
    _mm256_store_ps(values + first,
                    _mm256_blendv_ps(_mm256_load_ps(values + first), value, is_slot(first, index)));
}

AC_INLINE int16_t rounded_limit(const ac_int16_search *search, size_t atom) {
    float limit = search->limits[atom] * (search->scale * AC_INT16_CORRELATION);
    return (int16_t)(int32_t)(limit < INT16_MAX ? limit : INT16_MAX);
}

AC_AVX2 AC_INLINE void start(ac_int16_search *search) {
    __m256 factor = _mm256_set1_ps(search->scale * AC_INT16_CORRELATION);
    const float *limits = search->limits;
    int16_t *open_limits = search->open_limits;
    for (size_t j = 0, count = search->int16->padded; j < count; j += LANES) {
        __m256i halves[2];
        for (size_t half = 0; half < 2; half++)
            halves[half] = _mm256_cvttps_epi32(
                _mm256_min_ps(_mm256_mul_ps(_mm256_load_ps(limits + j + 8 * half), factor),
                              _mm256_set1_ps(INT16_MAX)));
        _mm256_store_si256((__m256i *)(open_limits + j),
                           _mm256_permute4x64_epi64(_mm256_packs_epi32(halves[0], halves[1]),
                                                    _MM_SHUFFLE(3, 1, 2, 0)));
    }
    for (size_t first = 0; first < AC_INT16_SLOTS; first += 8) {
        _mm256_store_ps(search->weights + first, _mm256_setzero_ps());
        _mm256_store_ps(search->signs + first, _mm256_setzero_ps());
        _mm256_store_ps(search->projection + first, _mm256_setzero_ps());
    }
    search->slots = 0;
    search->taken = 0;
}

/* Writes each 16-bit weight to both halves of a 32-bit word, ready to be broadcast. False if a
 * weight overflows. */
AC_AVX2 AC_INLINE bool round_weights(const ac_int16_search *search, int32_t *factors) {
    __m256 too_large = _mm256_setzero_ps();
    for (size_t first = 0; first < search->slots; first += 8) {
        __m256 weights = _mm256_load_ps(search->weights + first);
        too_large = _mm256_or_ps(
            too_large, _mm256_cmp_ps(magnitude(weights), _mm256_set1_ps(MAX_WEIGHT), _CMP_NLT_UQ));
        __m256i rounded =
            _mm256_cvtps_epi32(_mm256_mul_ps(weights, _mm256_set1_ps(AC_INT16_CORRELATION)));
        _mm256_storeu_si256((__m256i *)(factors + first),
                            _mm256_blend_epi16(rounded, _mm256_slli_epi32(rounded, 16), 0xAA));
    }
    return _mm256_movemask_ps(too_large) == 0;
}

/* Writes the excesses and the candidates, and returns whether any is above its limit. A sum may
 * wrap on the way, but ends as a correlation with the residual, which fits. */
AC_AVX2 AC_INLINE bool pass(ac_int16_search *search, const int32_t *factors, bool one_sided) {
    const __m256i *correlations = (const __m256i *)search->correlations;
    const __m256i *limits = (const __m256i *)search->open_limits;
    __m256i *excesses = (__m256i *)search->excesses;
    __m256i best = _mm256_set1_epi16(INT16_MIN);
    __m256i best_place = _mm256_setzero_si256();
    __m256i place = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    size_t slots = search->slots;
    for (size_t first = 0, end = search->int16->padded / LANES; first < end; first += VECTORS) {
        __m256i block[VECTORS];
        for (size_t k = 0; k < VECTORS; k++)
            block[k] = correlations[first + k];
        for (size_t i = 0; i < slots; i++) {
            const __m256i *row = (const __m256i *)search->gram_rows[i] + first;
            __m256i factor = _mm256_set1_epi32(factors[i]);
            for (size_t k = 0; k < VECTORS; k++)
                block[k] = _mm256_sub_epi16(block[k], _mm256_mulhrs_epi16(factor, row[k]));
        }
        for (size_t k = 0; k < VECTORS; k++) {
            __m256i size = one_sided ? block[k] : _mm256_abs_epi16(block[k]);
            __m256i excess = _mm256_subs_epi16(size, limits[first + k]);
            excesses[first + k] = excess;
            best_place = _mm256_max_epi16(
                best_place, _mm256_and_si256(place, _mm256_cmpgt_epi16(excess, best)));
            best = _mm256_max_epi16(best, excess);
            place = _mm256_add_epi16(place, _mm256_set1_epi16(LANES));
        }
    }
    __m128i high_wins =
        _mm_cmpgt_epi16(_mm256_extracti128_si256(best, 1), _mm256_castsi256_si128(best));
    __m128i places = _mm_blendv_epi8(_mm256_castsi256_si128(best_place),
                                     _mm256_extracti128_si256(best_place, 1), high_wins);
    _mm256_storeu_si256((__m256i *)search->candidates, _mm256_cvtepu16_epi32(places));
    return _mm256_movemask_epi8(_mm256_cmpgt_epi16(best, _mm256_set1_epi16(-1))) != 0;
}

/* A row's entries for the candidates. */
AC_AVX2 AC_INLINE __m256 gather(const int16_t *row, const uint32_t *at, float one) {
    __m128i values = _mm_setr_epi16(row[at[0]], row[at[1]], row[at[2]], row[at[3]], row[at[4]],
                                    row[at[5]], row[at[6]], row[at[7]]);
    return _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(values)),
                         _mm256_set1_ps(1 / one));
}

/* Returns the candidates' correlations with the residual. */
AC_AVX2 AC_INLINE __m256 load_candidates(ac_int16_search *search) {
    uint32_t at[AC_INT16_CANDIDATES];
    memcpy(at, search->candidates, sizeof at);
    __m256 residuals = gather(search->correlations, at, AC_INT16_CORRELATION);
    for (size_t i = 0; i < search->slots; i++) {
        __m256 overlaps = gather(search->gram_rows[i], at, AC_INT16_COSINE);
        _mm256_store_ps(search->overlaps[i], overlaps);
        residuals = _mm256_fnmadd_ps(_mm256_set1_ps(search->weights[i]), overlaps, residuals);
    }
    /* The limits were rounded down, so half a step removes their bias. */
    _mm256_store_ps(search->candidate_limits,
                    _mm256_add_ps(gather(search->open_limits, at, AC_INT16_CORRELATION),
                                  _mm256_set1_ps(0.5F / AC_INT16_CORRELATION)));
    return residuals;
}

AC_AVX2 AC_INLINE void project(ac_int16_search *search, const float *vector, size_t stride) {
    size_t slots = search->slots;
    for (size_t column = 0; column < slots; column += COLUMNS) {
        __m256 sums[2][ROWS] = {0};
        for (size_t first = 0; first < slots; first += ROWS) {
            for (size_t i = 0; i < ROWS; i++) {
                __m256 factor = _mm256_set1_ps(vector[(first + i) * stride]);
                for (size_t half = 0; half < 2; half++)
                    sums[half][i] = _mm256_fmadd_ps(
                        factor, _mm256_load_ps(search->inverse[first + i] + column + 8 * half),
                        sums[half][i]);
            }
        }
        for (size_t half = 0; half < 2; half++)
            _mm256_store_ps(search->projection + column + 8 * half,
                            (sums[half][0] + sums[half][1]) + (sums[half][2] + sums[half][3]));
    }
}

/* p' O */
AC_AVX2 AC_INLINE __m256 projected_overlaps(const ac_int16_search *search) {
    __m256 sums[ROWS] = {0};
    for (size_t first = 0; first < search->slots; first += ROWS)
        for (size_t i = 0; i < ROWS; i++)
            sums[i] = _mm256_fmadd_ps(_mm256_set1_ps(search->projection[first + i]),
                                      _mm256_load_ps(search->overlaps[first + i]), sums[i]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* inverse += factor * projection * projection' */
AC_AVX2 AC_INLINE void add_outer(ac_int16_search *search, __m256 factor) {
    size_t slots = search->slots;
    for (size_t column = 0; column < slots; column += COLUMNS) {
        __m256 parts[2] = {factor * _mm256_load_ps(search->projection + column),
                           factor * _mm256_load_ps(search->projection + column + 8)};
        for (size_t first = 0; first < slots; first += ROWS) {
            for (size_t i = first; i < first + ROWS; i++) {
                __m256 own = _mm256_set1_ps(search->projection[i]);
                for (size_t half = 0; half < 2; half++) {
                    float *entries = search->inverse[i] + column + 8 * half;
                    _mm256_store_ps(entries,
                                    _mm256_fmadd_ps(own, parts[half], _mm256_load_ps(entries)));
                }
            }
        }
    }
}

/* Whether a weight would change its sign on the way to weights - step * projection. */
AC_AVX2 AC_INLINE bool would_cross(const ac_int16_search *search, __m256 step) {
    __m256 least = _mm256_setzero_ps();
    for (size_t column = 0; column < search->slots; column += COLUMNS) {
        for (size_t first = column; first < column + COLUMNS; first += 8) {
            __m256 moved = _mm256_fnmadd_ps(step, _mm256_load_ps(search->projection + first),
                                            _mm256_load_ps(search->weights + first));
            least = _mm256_min_ps(least, moved * _mm256_load_ps(search->signs + first));
        }
    }
    return _mm256_movemask_ps(_mm256_cmp_ps(least, _mm256_setzero_ps(), _CMP_LT_OQ)) != 0;
}

AC_AVX2 AC_INLINE void move_weights(ac_int16_search *search, __m256 step) {
    for (size_t column = 0; column < search->slots; column += COLUMNS)
        for (size_t first = column; first < column + COLUMNS; first += 8)
            _mm256_store_ps(search->weights + first,
                            _mm256_fnmadd_ps(step, _mm256_load_ps(search->projection + first),
                                             _mm256_load_ps(search->weights + first)));
}

/* Returns the share of the step after which the first weight is zero, and writes its slot. */
AC_AVX2 AC_INLINE float first_crossing(const ac_int16_search *search, __m256 step, size_t *slot) {
    /* Non-negative floats order as their bit patterns do. The low bits carry the slot, so one
     * integer minimum finds both. */
    enum { SLOT_BITS = 63 };
    __m256i least = _mm256_set1_epi32(INT32_MAX);
    __m256i slots = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    for (size_t first = 0; first < search->slots; first += 8) {
        __m256 signs = _mm256_load_ps(search->signs + first);
        __m256 fall = signs * step * _mm256_load_ps(search->projection + first);
        __m256 share = magnitude(_mm256_load_ps(search->weights + first) / fall);
        share = _mm256_blendv_ps(_mm256_set1_ps(2), share,
                                 _mm256_cmp_ps(fall, _mm256_setzero_ps(), _CMP_GT_OQ));
        least = _mm256_min_epi32(
            least,
            _mm256_andnot_si256(_mm256_set1_epi32(SLOT_BITS), _mm256_castps_si256(share)) | slots);
        slots = _mm256_add_epi32(slots, _mm256_set1_epi32(8));
    }
    least = _mm256_min_epi32(least, _mm256_permute2x128_si256(least, least, 1));
    least = _mm256_min_epi32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(1, 0, 3, 2)));
    least = _mm256_min_epi32(least, _mm256_shuffle_epi32(least, _MM_SHUFFLE(2, 3, 0, 1)));
    *slot = (size_t)(_mm256_cvtsi256_si32(least) & SLOT_BITS);
    return _mm256_cvtss_f32(_mm256_castsi256_ps(least));
}

AC_AVX2 AC_INLINE void free_slot(ac_int16_search *search, size_t slot) {
    memcpy(search->projection, search->inverse[slot], sizeof search->projection);
    add_outer(search, _mm256_set1_ps(-1 / search->inverse[slot][slot]));
    memset(search->inverse[slot], 0, sizeof search->inverse[slot]);
    for (size_t i = 0; i < search->slots; i++)
        set_entry(search->inverse[i], slot, _mm256_setzero_ps());
    set_entry(search->weights, slot, _mm256_setzero_ps());
    set_entry(search->signs, slot, _mm256_setzero_ps());
    search->excesses[search->atoms[slot]] = 0;
    search->taken &= ~((uint64_t)1 << slot);
    search->open_limits[search->atoms[slot]] = rounded_limit(search, search->atoms[slot]);
}

/* Returns a free slot, or AC_INT16_SLOTS if there is none. */
AC_AVX2 AC_INLINE size_t take_slot(ac_int16_search *search) {
    size_t slot = (size_t)__builtin_ctzll(~search->taken);
    if (slot == AC_INT16_SLOTS)
        return slot;
    if (slot == search->slots && slot % ROWS == 0) {
        for (size_t i = slot; i < slot + ROWS; i++) {
            for (size_t first = 0; first < AC_INT16_SLOTS; first += 8)
                _mm256_store_ps(search->inverse[i] + first, _mm256_setzero_ps());
            _mm256_store_ps(search->overlaps[i], _mm256_setzero_ps());
        }
    }
    search->slots += slot == search->slots;
    search->taken |= (uint64_t)1 << slot;
    return slot;
}

/* Brings the candidate in this lane to its limit; `excess` is in every lane. */
AC_AVX2 AC_INLINE bool enter(ac_int16_search *search, size_t lane, __m256 excess,
                             __m256 *residuals) {
    uint32_t atom = search->candidates[lane];
    const int16_t *gram_row = search->int16->gram + atom * search->int16->padded;
    __m256 own_overlaps = gather(gram_row, search->candidates, AC_INT16_COSINE);
    ac_fetch_row(gram_row, search->int16->padded * sizeof *gram_row);
    __m256 sign_bit = _mm256_and_ps(spread_lane(*residuals, lane), _mm256_set1_ps(-0.0F));
    __m256 gap = _mm256_or_ps(excess, sign_bit); /* the signed excess still to be removed */
    for (__m256 weight = _mm256_setzero_ps();;) {
        project(search, search->overlaps[0] + lane, AC_INT16_CANDIDATES);
        __m256 direction = own_overlaps - projected_overlaps(search);
        __m256 remainder = spread_lane(direction, lane);
        __m256 step = gap / remainder;
        if (!(_mm256_cvtss_f32(remainder) > MIN_REMAINDER))
            return false;
        size_t slot = 0;
        bool crosses = would_cross(search, step);
        if (crosses)
            step *= first_crossing(search, step, &slot);
        move_weights(search, step);
        *residuals = _mm256_fnmadd_ps(step, direction, *residuals);
        weight += step;
        if (crosses) {
            gap = _mm256_fnmadd_ps(step, remainder, gap);
            free_slot(search, slot);
            continue;
        }
        slot = take_slot(search);
        if (slot == AC_INT16_SLOTS)
            return false;
        search->atoms[slot] = atom;
        search->gram_rows[slot] = gram_row;
        search->open_limits[atom] = INT16_MAX;
        _mm256_store_ps(search->overlaps[slot], own_overlaps);
        set_entry(search->weights, slot, weight);
        set_entry(search->signs, slot, _mm256_or_ps(_mm256_set1_ps(1), sign_bit));
        set_entry(search->projection, slot, _mm256_set1_ps(-1));
        add_outer(search, 1 / remainder);
        return true;
    }
}

/* Returns how many candidates entered, or SIZE_MAX if one could not. */
AC_AVX2 AC_INLINE size_t enter_candidates(ac_int16_search *search) {
    __m256 residuals = load_candidates(search);
    __m256 limits = _mm256_load_ps(search->candidate_limits);
    __m256 ignored_bits = _mm256_set1_ps(search->nonnegative ? 0 : -0.0F);
    float required = LEAST_EXCESS;
    for (size_t entered = 0;; entered++) {
        __m256 excesses = _mm256_andnot_ps(ignored_bits, residuals) - limits;
        __m256i worst = ac_spread_largest(_mm256_castps_si256(excesses));
        float excess = _mm256_cvtss_f32(_mm256_castsi256_ps(worst));
        if (!(excess > required))
            return entered;
        __m256 is_worst =
            _mm256_castsi256_ps(_mm256_cmpeq_epi32(worst, _mm256_castps_si256(excesses)));
        size_t lane = (size_t)__builtin_ctz((unsigned)_mm256_movemask_ps(is_worst));
        if (!enter(search, lane, _mm256_castsi256_ps(worst), &residuals))
            return SIZE_MAX;
        limits = _mm256_blendv_ps(limits, _mm256_set1_ps(INFINITY), is_slot(0, lane));
        required = entered == 0 ? required + WORTH_ENTERING * excess : required;
    }
}

AC_AVX2 bool ac_int16_find_support(ac_int16_search *search) {
    start(search);
    for (size_t entries = 0; entries < MAX_ENTRIES;) {
        int32_t factors[AC_INT16_SLOTS];
        if (!round_weights(search, factors))
            return false;
        bool found =
            search->nonnegative ? pass(search, factors, true) : pass(search, factors, false);
        size_t entered = found ? enter_candidates(search) : 0;
        if (entered == SIZE_MAX)
            return false;
        if (entered == 0)
            return true;
        entries += entered;
    }
    return false;
}

AC_AVX2 void ac_int16_correct(ac_int16_search *search, const float *misses) {
    project(search, misses, 1);
    move_weights(search, _mm256_set1_ps(-1));
}

AC_AVX2 bool ac_int16_enter(ac_int16_search *search, size_t atom, float excess) {
    for (size_t lane = 0; lane < AC_INT16_CANDIDATES; lane++)
        search->candidates[lane] = (uint32_t)atom;
    load_candidates(search);
    __m256 side = _mm256_set1_ps(excess);
    search->excesses[atom] = INT16_MIN;
    return enter(search, 0, magnitude(side), &side);
}

AC_AVX2 void ac_int16_remove(ac_int16_search *search, size_t slot) {
    free_slot(search, slot);
}

/* In steps of 1 / AC_INT16_CORRELATION, each slot adds half a step for its rounded weight, half a
 * step for its rounded product, and |weight| / 2 steps for its rounded Gram entry. */
double ac_int16_excess_error(const ac_int16_search *search) {
    double size = 0;
    for (size_t i = 0; i < search->slots; i++)
        size += fabsf(search->weights[i]);
    return ac_int16_correlation_error(search->int16) +
           ((double)search->slots + size) / AC_INT16_CORRELATION;
}

#endif
