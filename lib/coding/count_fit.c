#include "coding/count_fit.h"

#include "linalg/vector.h"

#include <string.h>

enum { MOST_STEPS = 60, FEW_FEATURES = 128 };

/* A zero is pooled if its mean is below this share of the dispersion. Its cost, 2 mu in place of
 * 2 r ln(1 + mu / r), is then at most a tenth too high. */
#define POOLED_MEAN 0.2

/* The share of a sample's total that is spread evenly over its features. */
#define BACKGROUND 1e-4

ac_count_atoms ac_count_atoms_new(ac_arena *arena, size_t count, size_t features) {
    size_t padded_count = ac_round_up(count, AC_COUNT_PADDING);
    return (ac_count_atoms){
        count, features, ac_matrix_new(arena, count, ac_round_up(features, AC_COUNT_PADDING)),
        ac_matrix_new(arena, features, padded_count), AC_NEW(arena, float, padded_count)};
}

double ac_count_atoms_set(ac_count_atoms *atoms, size_t atom, const float *values) {
    double sum = 0;
    for (size_t f = 0; f < atoms->features; f++)
        sum += values[f];
    double factor = sum > 0 ? 1 / sum : 0;
    float *row = ac_row(atoms->rows, atom);
    for (size_t f = 0; f < atoms->features; f++) {
        double value = values[f] * factor;
        /* Products of smaller values would be subnormal, and so very slow. */
        row[f] = ac_row(atoms->columns, f)[atom] = value > 1e-12 ? (float)value : 0;
    }
    return sum;
}

ac_count_sample ac_pool_zeros(ac_count_sample whole, const float *means, double dispersion,
                              uint32_t *features, float *counts) {
    if (whole.size <= FEW_FEATURES)
        return whole;
    float limit = (float)(POOLED_MEAN * dispersion);
    size_t size = 0;
    for (size_t f = 0; f < whole.size; f++) {
        features[size] = (uint32_t)f;
        size += (whole.counts[f] > 0) | (means[f] > limit);
    }
    if (size > whole.size / 3)
        return whole;
    for (size_t i = 0; i < size; i++)
        counts[i] = whole.counts[features[i]];
    return (ac_count_sample){size, features, counts, whole.total, true};
}

static float background_of(const ac_count_atoms *atoms, double total) {
    return (float)fmax(BACKGROUND * total / (double)atoms->features, 1e-30);
}

AC_INLINE void mix_body(const ac_count_atoms *atoms, const ac_count_code *code, float background,
                        float *means) {
    for (size_t f = 0; f < atoms->features; f++)
        means[f] = background;
    for (size_t k = 0; k < code->size; k++)
        ac_add_scaled(means, code->amounts[k], ac_row(atoms->rows, code->atoms[k]),
                      atoms->features);
}
AC_VECTORIZED(mix,
              (const ac_count_atoms *atoms, const ac_count_code *code, float background,
               float *means),
              (atoms, code, background, means))

void ac_count_means(const ac_count_atoms *atoms, const ac_count_code *code, double total,
                    float *means) {
    mix(atoms, code, background_of(atoms, total), means);
}

ac_count_view ac_count_view_new(ac_arena *arena, const ac_count_atoms *atoms) {
    size_t padded = atoms->rows.cols;
    return (ac_count_view){.atoms = atoms,
                           .counts = AC_NEW(arena, float, padded),
                           .listed = ac_matrix_new(arena, atoms->rows.rows, padded),
                           .unlisted = AC_NEW(arena, float, atoms->rows.rows),
                           .weighted = AC_NEW(arena, float, padded)};
}

void ac_count_view_set(ac_count_view *view, ac_count_sample sample, double dispersion) {
    view->sample = sample;
    view->dispersion = dispersion;
    view->padded = ac_round_up(sample.size, AC_COUNT_PADDING);
    view->background = background_of(view->atoms, sample.total);
    memcpy(view->counts, sample.counts, sample.size * sizeof(float));
    for (size_t i = sample.size; i < view->padded; i++)
        view->counts[i] = view->background;
    for (size_t atom = 0; atom < view->atoms->count; atom++)
        view->unlisted[atom] = sample.features ? -1 : 0;
}

const float *ac_count_view_atom(ac_count_view *view, size_t atom) {
    const float *row = ac_row(view->atoms->rows, atom);
    const uint32_t *features = view->sample.features;
    if (!features)
        return row;
    float *listed = ac_row(view->listed, atom);
    if (view->unlisted[atom] >= 0)
        return listed;
    size_t size = view->sample.size;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        listed[i] = row[features[i]];
        sum += listed[i];
    }
    memset(listed + size, 0, (view->padded - size) * sizeof(float));
    view->unlisted[atom] = view->sample.rest_is_zero && sum < 1 ? 1 - sum : 0;
    return listed;
}

ac_count_fit *ac_count_fit_new(ac_arena *arena, const ac_count_atoms *atoms) {
    ac_count_fit *fit = AC_NEW(arena, ac_count_fit, 1);
    if (fit) {
        fit->means = AC_NEW(arena, float, atoms->rows.cols);
        fit->slopes = AC_NEW(arena, float, atoms->rows.cols);
        fit->weights = AC_NEW(arena, float, atoms->rows.cols);
    }
    return fit;
}

/* For aligned rows of `vectors` times 8 values, where `vectors` is even. */
AC_INLINE float padded_dot(const ac_float8 *a, const ac_float8 *b, size_t vectors) {
    ac_float8 even = {0};
    ac_float8 odd = {0};
    for (size_t i = 0; i < vectors; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    typedef float float4 __attribute__((vector_size(16)));
    ac_float8 sums = even + odd;
    float4 half =
        (float4){sums[0], sums[1], sums[2], sums[3]} + (float4){sums[4], sums[5], sums[6], sums[7]};
    return (half[0] + half[2]) + (half[1] + half[3]);
}

/* Sets the means, slopes and weights. Writes the log-likelihood's gradient in ln a over the listed
 * cells, and the lower triangle of H in place of the factors. */
AC_INLINE void linearize_body(const ac_count_view *view, const float *const *rows,
                              ac_count_fit *fit, double *gradient) {
    size_t size = fit->code.size;
    size_t vectors = view->padded / 8;
    const float *amounts = fit->code.amounts;
    const ac_float8 *counts = (const ac_float8 *)view->counts;
    ac_float8 *means = (ac_float8 *)fit->means;
    ac_float8 *slopes = (ac_float8 *)fit->slopes;
    ac_float8 *weights = (ac_float8 *)fit->weights;
    ac_float8 *weighted = (ac_float8 *)view->weighted;
    float r = (float)view->dispersion;
    for (size_t i = 0; i < vectors; i++) {
        ac_float8 mean = (ac_float8){0} + view->background;
        for (size_t k = 0; k < size; k++)
            mean += amounts[k] * ((const ac_float8 *)rows[k])[i];
        ac_float8 over_mean = 1 / mean;
        ac_float8 precision = r / (r + mean) * over_mean;
        means[i] = mean;
        slopes[i] = (counts[i] - mean) * precision;
        weights[i] = counts[i] * over_mean * precision;
    }
    for (size_t k = 0; k < size; k++) {
        const ac_float8 *row = (const ac_float8 *)rows[k];
        gradient[k] = (double)amounts[k] * padded_dot(row, slopes, vectors);
        for (size_t i = 0; i < vectors; i++)
            weighted[i] = weights[i] * (amounts[k] * row[i]);
        for (size_t other = 0; other <= k; other++)
            fit->factors[k * size + other] =
                (double)amounts[other] *
                padded_dot(weighted, (const ac_float8 *)rows[other], vectors);
    }
}
AC_VECTORIZED(linearize,
              (const ac_count_view *view, const float *const *rows, ac_count_fit *fit,
               double *gradient),
              (view, rows, fit, gradient))

/* Factors H + ridge I in place. A pivot is kept above the rounding of H, which was summed in float,
 * so that equal atoms do no harm. */
static void factor(double *matrix, size_t size, double ridge) {
    double scaled[AC_COUNT_CODE_SIZE];
    double reciprocals[AC_COUNT_CODE_SIZE];
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        double least = ridge + 1e-6 * row[i];
        double pivot = row[i] + ridge;
        for (size_t j = 0; j < i; j++) {
            double value = row[j];
            for (size_t k = 0; k < j; k++)
                value -= scaled[k] * matrix[j * size + k];
            scaled[j] = value;
            row[j] = value * reciprocals[j];
            pivot -= value * row[j];
        }
        row[i] = pivot > least ? pivot : least;
        reciprocals[i] = 1 / row[i];
    }
}

static void solve(const double *factors, size_t size, double *vector) {
    for (size_t i = 1; i < size; i++)
        for (size_t k = 0; k < i; k++)
            vector[i] -= factors[i * size + k] * vector[k];
    for (size_t i = 0; i < size; i++)
        vector[i] /= factors[i * size + i];
    for (size_t i = size; i-- > 1;)
        for (size_t k = 0; k < i; k++)
            vector[k] -= factors[i * size + k] * vector[i];
}

/* Newton's method under a gamma prior of this shape, until a step promises less than `tolerance`.
 * The prior is a barrier at zero, and a step leaves each amount a tenth of its value at least. */
static void maximize(ac_count_view *view, ac_count_fit *fit, double shape, double tolerance) {
    ac_count_code *code = &fit->code;
    size_t size = code->size;
    const float *rows[AC_COUNT_CODE_SIZE];
    double rates[AC_COUNT_CODE_SIZE]; /* of the terms that are linear in an amount */
    for (size_t k = 0; k < size; k++) {
        size_t atom = code->atoms[k];
        rows[k] = ac_count_view_atom(view, atom);
        rates[k] = view->unlisted[atom] + shape / (view->atoms->shares[atom] * view->sample.total);
    }
    for (size_t turn = 0;; turn++) {
        double gradient[AC_COUNT_CODE_SIZE];
        double step[AC_COUNT_CODE_SIZE];
        linearize(view, rows, fit, gradient);
        for (size_t k = 0; k < size; k++)
            step[k] = gradient[k] += shape - rates[k] * code->amounts[k];
        factor(fit->factors, size, shape);
        solve(fit->factors, size, step);
        double promise = 0;
        double longest = 1;
        for (size_t k = 0; k < size; k++) {
            promise += step[k] * gradient[k];
            double length = step[k] < 0 ? step[k] / -0.9 : step[k] / 20;
            longest = length > longest ? length : longest;
        }
        if (!(promise > tolerance) || turn == MOST_STEPS)
            return;
        /* The weights only approximate the curvature, so damping ends any oscillation. */
        double length = (turn < MOST_STEPS / 4 ? 1 : 0.5) / longest;
        for (size_t k = 0; k < size; k++)
            code->amounts[k] *= (float)(1 + length * step[k]);
    }
}

void ac_fit_amounts(ac_count_view *view, ac_count_fit *fit) {
    maximize(view, fit, 1, 0.02);
    ac_count_code *code = &fit->code;
    double cost = ac_count_deviance(view->counts, fit->means, view->padded, view->dispersion);
    for (size_t k = 0; k < code->size; k++) {
        size_t atom = code->atoms[k];
        float ratio = (float)(code->amounts[k] / (view->atoms->shares[atom] * view->sample.total));
        cost += 2.0 * view->unlisted[atom] * code->amounts[k] + 2 * (ratio - 1 - logf(ratio)) +
                logf((float)fit->factors[k * code->size + k]);
    }
    code->cost = cost;
}

void ac_fit_likeliest_amounts(ac_count_view *view, ac_count_fit *fit) {
    maximize(view, fit, 1e-2, 1e-3);
    maximize(view, fit, 1e-4, 1e-6);
}

void ac_count_fit_covariance(const ac_count_fit *fit, float *covariance) {
    size_t size = fit->code.size;
    /* Takahashi's recurrence, from the last row up: C = D^-1 L^-1 + (I - L') C. */
    for (size_t i = size; i-- > 0;) {
        for (size_t j = size; j-- > i;) {
            double value = i == j ? 1 / fit->factors[i * size + i] : 0;
            for (size_t k = i + 1; k < size; k++)
                value -= fit->factors[k * size + i] * covariance[k * size + j];
            covariance[i * size + j] = covariance[j * size + i] = (float)value;
        }
    }
}

ac_fitted_counts ac_fitted_counts_new(ac_arena *arena, size_t capacity) {
    return (ac_fitted_counts){AC_NEW(arena, float, capacity), AC_NEW(arena, float, capacity),
                              AC_NEW(arena, float, capacity), 0};
}

void ac_fitted_counts_add(ac_fitted_counts *cells, ac_count_view *view, const ac_count_fit *fit) {
    const ac_count_code *code = &fit->code;
    size_t size = view->sample.size;
    float covariance[AC_COUNT_CODE_SIZE * AC_COUNT_CODE_SIZE];
    ac_count_fit_covariance(fit, covariance);
    /* A leverage is the cell's weight times the variance of its mean. */
    float *restrict leverages = cells->leverages + cells->size;
    memset(leverages, 0, size * sizeof *leverages);
    for (size_t k = 0; k < code->size; k++) {
        const float *first = ac_count_view_atom(view, code->atoms[k]);
        for (size_t l = 0; l <= k; l++) {
            const float *second = ac_count_view_atom(view, code->atoms[l]);
            float factor =
                (l < k ? 2.0F : 1.0F) * covariance[k * code->size + l] * code->amounts[l];
            for (size_t i = 0; i < size; i++)
                leverages[i] +=
                    fit->weights[i] * (code->amounts[k] * first[i]) * (factor * second[i]);
        }
    }
    memcpy(cells->counts + cells->size, view->counts, size * sizeof(float));
    memcpy(cells->means + cells->size, fit->means, size * sizeof(float));
    cells->size += size;
}
