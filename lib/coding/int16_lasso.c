/* For a sample of length 1 with the residual r = x - U_S w, the active atoms miss their limits by
 *     e = U_S' r - l_S s.
 * The search's inverse is near to that of G_SS, so w += inverse e gains about three digits in each
 * round (iterative refinement; Wilkinson 1963). An inactive atom's correlation then differs from
 * the one in the search's last pass by at most that pass's rounding plus the distance that r has
 * moved. Only the atoms within that much of their limits need a product in float. Now and then one
 * of them has to enter after all, or a tiny weight changes its sign and has to leave. */
#include "coding/int16_lasso.h"

#include "coding/int16_search.h"
#include "coding/lasso.h"
#include "linalg/vector.h"

#if AC_X86
#include <immintrin.h>

/* A limit below this share of the sample's length gives codes too dense for the search. */
#define LEAST_LIMIT 0.03

/* The largest KKT residual, for a sample of length 1; lasso.c allows no less. */
#define TOLERANCE ((float)AC_LASSO_ROUNDING)

enum { MAX_REFINEMENTS = 8, RUN = 32, LINE = 32 };
_Static_assert(AC_BLOCK_ROWS % AC_INT16_GROUP == 0, "a block holds whole groups");

struct ac_int16_lasso {
    ac_int16_search search;
    ac_matrix samples; /* at length 1 */
    int16_t *rounded, *correlations;
    size_t stride;                    /* of `correlations` */
    float *first_residual, *residual; /* before and after refinement */
    float *difference;
    ac_unit_code codes[AC_BLOCK_ROWS];
    uint32_t atoms[AC_BLOCK_ROWS][AC_INT16_SLOTS];
    double weights[AC_BLOCK_ROWS][AC_INT16_SLOTS];
};

ac_int16_lasso *ac_int16_lasso_new(ac_arena *arena, const ac_atoms *atoms, bool nonnegative) {
    const ac_int16_atoms *int16 = &atoms->int16;
    ac_int16_lasso *solver = int16->padded ? AC_NEW(arena, ac_int16_lasso, 1) : NULL;
    if (!solver)
        return NULL;
    size_t width = int16->units.cols;
    solver->search.nonnegative = nonnegative;
    solver->search.open_limits = AC_NEW(arena, int16_t, int16->padded);
    solver->search.excesses = AC_NEW(arena, int16_t, int16->padded);
    solver->samples = ac_matrix_new(arena, AC_BLOCK_ROWS, width);
    solver->rounded = AC_NEW(arena, int16_t, AC_BLOCK_ROWS * width);
    solver->stride = int16->padded + LINE; /* avoids a power of two, for the cache */
    solver->correlations = AC_NEW(arena, int16_t, AC_BLOCK_ROWS * solver->stride);
    solver->first_residual = AC_NEW(arena, float, width);
    solver->residual = AC_NEW(arena, float, width);
    solver->difference = AC_NEW(arena, float, width);
    return solver;
}

AC_AVX2 AC_INLINE void find_residual(const ac_int16_search *search, const float *sample,
                                     float *residual) {
    ac_matrix units = search->int16->units;
    size_t first = 0;
    for (; first + 2 * RUN <= units.cols; first += 2 * RUN) {
        __m256 sums[8];
        for (size_t k = 0; k < 8; k++)
            sums[k] = _mm256_load_ps(sample + first + 8 * k);
        for (size_t i = 0; i < search->slots; i++) {
            const float *unit = ac_row(units, search->atoms[i]) + first;
            __m256 weight = _mm256_set1_ps(search->weights[i]);
            for (size_t k = 0; k < 8; k++)
                sums[k] = _mm256_fnmadd_ps(weight, _mm256_load_ps(unit + 8 * k), sums[k]);
        }
        for (size_t k = 0; k < 8; k++)
            _mm256_store_ps(residual + first + 8 * k, sums[k]);
    }
    memcpy(residual + first, sample + first, (units.cols - first) * sizeof *residual);
    for (size_t i = 0; first < units.cols && i < search->slots; i++)
        ac_add_scaled(residual + first, -search->weights[i],
                      ac_row(units, search->atoms[i]) + first, RUN);
}

/* Writes e for the active atoms, and returns the largest |e|. */
AC_AVX2 AC_INLINE float find_misses(const ac_int16_search *search, const float *residual,
                                    float *misses) {
    ac_matrix units = search->int16->units;
    __m128 largest = _mm_setzero_ps();
    for (size_t first = 0; first < search->slots; first += 4) {
        const uint32_t *atoms = search->atoms + first; /* valid indices, even in free slots */
        __m256 sums[4][2] = {0};
        for (size_t k = 0; k < units.cols; k += 16)
            for (size_t i = 0; i < 4; i++)
                for (size_t half = 0; half < 2; half++)
                    sums[i][half] = _mm256_fmadd_ps(
                        _mm256_load_ps(residual + k + 8 * half),
                        _mm256_load_ps(ac_row(units, atoms[i]) + k + 8 * half), sums[i][half]);
        __m256 halves =
            _mm256_hadd_ps(_mm256_hadd_ps(sums[0][0] + sums[0][1], sums[1][0] + sums[1][1]),
                           _mm256_hadd_ps(sums[2][0] + sums[2][1], sums[3][0] + sums[3][1]));
        __m128 products = _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
        __m128 limits = {search->limits[atoms[0]], search->limits[atoms[1]],
                         search->limits[atoms[2]], search->limits[atoms[3]]};
        __m128 signs = _mm_load_ps(search->signs + first);
        __m128 miss = _mm_and_ps(products - signs * limits * search->scale,
                                 _mm_cmpneq_ps(signs, _mm_setzero_ps()));
        _mm_storeu_ps(misses + first, miss);
        largest = _mm_max_ps(largest, _mm_andnot_ps(_mm_set1_ps(-0.0F), miss));
    }
    largest = _mm_max_ps(largest, _mm_movehl_ps(largest, largest));
    return largest[0] > largest[1] ? largest[0] : largest[1];
}

/* Of the atoms that the last pass found within `error_bound` of their limits, returns one that is
 * beyond it, and writes by how much and on which side. SIZE_MAX if there is none. */
AC_AVX2 AC_INLINE size_t find_violator(const ac_int16_search *search, const float *residual,
                                       double error_bound, float *excess) {
    ac_matrix units = search->int16->units;
    const __m256i *excesses = (const __m256i *)search->excesses;
    __m256i safe = _mm256_set1_epi16((int16_t)(-2 - (int)(error_bound * AC_INT16_CORRELATION)));
    for (size_t first = 0; first < search->int16->padded; first += 64, excesses += 4) {
        uint64_t near_limit = 0;
        for (size_t half = 0; half < 2; half++) {
            __m256i both = _mm256_packs_epi16(_mm256_cmpgt_epi16(excesses[2 * half], safe),
                                              _mm256_cmpgt_epi16(excesses[2 * half + 1], safe));
            both = _mm256_permute4x64_epi64(both, _MM_SHUFFLE(3, 1, 2, 0));
            near_limit |= (uint64_t)(uint32_t)_mm256_movemask_epi8(both) << (32 * half);
        }
        for (; near_limit; near_limit &= near_limit - 1) {
            size_t atom = first + (size_t)__builtin_ctzll(near_limit);
            float correlation = ac_dot(ac_row(units, atom), residual, units.cols);
            float size = search->nonnegative ? correlation : fabsf(correlation);
            float beyond = size - search->limits[atom] * search->scale;
            if (beyond > TOLERANCE) {
                *excess = copysignf(beyond, correlation);
                return atom;
            }
        }
    }
    return SIZE_MAX;
}

/* Takes out the atoms whose weights have crossed zero, and returns whether there were any. */
AC_INLINE bool remove_crossed(ac_int16_search *search) {
    bool found = false;
    for (size_t i = 0; i < search->slots; i++) {
        if (search->signs[i] * search->weights[i] <= 0 && search->signs[i] != 0) {
            ac_int16_remove(search, i);
            found = true;
        }
    }
    return found;
}

AC_INLINE float distance(const float *from, const float *to, size_t size, float *difference) {
    for (size_t k = 0; k < size; k++)
        difference[k] = to[k] - from[k];
    return sqrtf(ac_dot(difference, difference, size));
}

/* Returns whether the code then meets the KKT conditions. */
AC_AVX2 AC_INLINE bool refine(ac_int16_lasso *solver, const float *sample) {
    ac_int16_search *search = &solver->search;
    double pass_error = ac_int16_excess_error(search);
    float misses[AC_INT16_SLOTS];
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        float *residual = round == 0 ? solver->first_residual : solver->residual;
        find_residual(search, sample, residual);
        if (find_misses(search, residual, misses) > TOLERANCE) {
            ac_int16_correct(search, misses);
            continue;
        }
        if (remove_crossed(search))
            continue;
        double error_bound = pass_error + distance(solver->first_residual, residual,
                                                   solver->samples.cols, solver->difference);
        if (!(error_bound < LEAST_LIMIT))
            return false;
        float excess;
        size_t atom = find_violator(search, residual, error_bound, &excess);
        if (atom == SIZE_MAX)
            return true;
        if (!ac_int16_enter(search, atom, excess))
            return false;
    }
    return false;
}

AC_INLINE void keep_code(ac_int16_lasso *solver, size_t row, double length) {
    const ac_int16_search *search = &solver->search;
    ac_unit_code code = {0, solver->atoms[row], solver->weights[row], true};
    for (size_t i = 0; i < search->slots; i++) {
        solver->atoms[row][code.count] = search->atoms[i];
        solver->weights[row][code.count] = length * search->weights[i];
        code.count += search->signs[i] != 0;
    }
    solver->codes[row] = code;
}

AC_AVX2 const ac_unit_code *ac_int16_lasso_solve(ac_int16_lasso *solver,
                                                 const ac_code_block *block) {
    const ac_atoms *atoms = block->atoms;
    size_t rows[AC_BLOCK_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < block->samples.rows; row++) {
        double length = block->lengths[row];
        solver->codes[row].converged = false;
        /* 1 / length must fit a float. */
        if (length < 1e-30 || atoms->least_limit < LEAST_LIMIT * length)
            continue;
        float *unit = ac_row(solver->samples, count);
        const float *sample = ac_row(block->samples, row);
        float scale = (float)(1 / length);
        for (size_t k = 0; k < block->samples.cols; k++)
            unit[k] = scale * sample[k];
        ac_int16_round_unit(&atoms->int16, unit, solver->rounded + count * solver->samples.cols);
        rows[count++] = row;
    }
    ac_int16_correlate(&atoms->int16, solver->rounded, count, solver->correlations, solver->stride);

    ac_int16_search *search = &solver->search;
    search->int16 = &atoms->int16;
    search->limits = atoms->limits;
    for (size_t i = 0; i < count; i++) {
        search->scale = (float)(1 / block->lengths[rows[i]]);
        search->correlations = solver->correlations + i * solver->stride;
        if (ac_int16_find_support(search) && refine(solver, ac_row(solver->samples, i)))
            keep_code(solver, rows[i], 1.0 / search->scale);
    }
    return solver->codes;
}

#else

ac_int16_lasso *ac_int16_lasso_new(ac_arena *arena, const ac_atoms *atoms, bool nonnegative) {
    (void)arena;
    (void)atoms;
    (void)nonnegative;
    return NULL;
}

const ac_unit_code *ac_int16_lasso_solve(ac_int16_lasso *solver, const ac_code_block *block) {
    (void)solver;
    (void)block;
    return NULL;
}

#endif
