/* The amounts of a chosen set of atoms in one sample of counts, and the cost of that choice.
 *
 * The means are mu = sum_k a_k w_k, over atoms w_k that sum to 1. An amount a_k has an exponential
 * prior, whose mean m_k is the atom's usual share of the sample's total. The cost is -2 ln of the
 * sample's probability with the amounts integrated out, by Laplace's method in ln a:
 *
 *     deviance(x, mu) + 2 sum_k (u_k - 1 - ln u_k) + ln det(I + H),    u_k = a_k / m_k,
 *
 * where H is the information about ln a. So an atom costs little where the counts say little about
 * it, and more where they would have pinned it down. */
#ifndef AC_CODING_COUNT_FIT_H
#define AC_CODING_COUNT_FIT_H

#include "coding/count_likelihood.h"
#include "linalg/matrix.h"

enum {
    AC_COUNT_CODE_SIZE = 64, /* the most atoms in a code */
    AC_COUNT_PADDING = 16,   /* rows are padded with zeros to a multiple of this */
};

typedef float ac_float8 __attribute__((vector_size(32)));

typedef struct {
    size_t count, features;
    ac_matrix rows;    /* each sums to 1, or is zero */
    ac_matrix columns; /* the same transposed */
    float *shares;     /* of a sample's total that each atom usually has */
} ac_count_atoms;

/* Zero atoms. */
ac_count_atoms ac_count_atoms_new(ac_arena *arena, size_t count, size_t features);

/* Sets an atom to the non-negative `values`, which may be its own row, divided by their sum.
 * Returns the sum. */
double ac_count_atoms_set(ac_count_atoms *atoms, size_t atom, const float *values);

/* The cells of a sample that are listed. The others are missing, or with `rest_is_zero` they are
 * zeros with small means. Those cost 2 mu each, as under Poisson noise, and so take no work. */
typedef struct {
    size_t size;
    const uint32_t *features; /* NULL if all are listed */
    const float *counts;
    double total;
    bool rest_is_zero;
} ac_count_sample;

/* For a sample that lists all features: lists only its nonzeros and the zeros whose `means` are
 * large at this dispersion, in `features` and `counts`, which have room for all. Returns the sample
 * as it is if that would save little. */
ac_count_sample ac_pool_zeros(ac_count_sample whole, const float *means, double dispersion,
                              uint32_t *features, float *counts);

typedef struct {
    size_t size;
    double cost;
    uint32_t atoms[AC_COUNT_CODE_SIZE];
    float amounts[AC_COUNT_CODE_SIZE];
} ac_count_code;

/* Copies only what is in use. */
static inline void ac_count_code_copy(ac_count_code *to, const ac_count_code *from) {
    to->size = from->size;
    to->cost = from->cost;
    for (size_t k = 0; k < from->size; k++) {
        to->atoms[k] = from->atoms[k];
        to->amounts[k] = from->amounts[k];
    }
}

/* Writes the mean of each feature under a code, for a sample with this total. */
void ac_count_means(const ac_count_atoms *atoms, const ac_count_code *code, double total,
                    float *means);

/* One sample, with the atoms as it sees them. */
typedef struct {
    const ac_count_atoms *atoms;
    ac_count_sample sample;
    double dispersion;
    size_t padded;    /* the size of the sample with its padding */
    float background; /* added to each mean, so that a count that no atom explains is possible */
    float *counts;    /* padded with `background` */
    ac_matrix listed; /* each atom's values at the listed cells, gathered when first needed */
    float *unlisted;  /* each atom's sum over the cells that are pooled zeros; -1 until gathered */
    float *weighted;  /* scratch */
} ac_count_view;

ac_count_view ac_count_view_new(ac_arena *arena, const ac_count_atoms *atoms);

/* The sample's total must be positive. */
void ac_count_view_set(ac_count_view *view, ac_count_sample sample, double dispersion);

/* An atom's padded values at the listed cells. It also sets the atom's `unlisted`. */
const float *ac_count_view_atom(ac_count_view *view, size_t atom);

typedef struct {
    ac_count_code code;
    float *means;
    float *slopes;  /* of the log-likelihood in each mean: (x - mu) / variance */
    float *weights; /* the information about each mean: (x / mu) / variance */
    /* The factors L D L' of I + H, with D on the diagonal, in rows of code.size. */
    double factors[AC_COUNT_CODE_SIZE * AC_COUNT_CODE_SIZE];
} ac_count_fit;

ac_count_fit *ac_count_fit_new(ac_arena *arena, const ac_count_atoms *atoms);

/* Moves the positive amounts of fit->code to the most probable ones, and sets the rest of `fit`. */
void ac_fit_amounts(ac_count_view *view, ac_count_fit *fit);

/* The same without the prior, so the amounts are the most likely ones. The cost means nothing. */
void ac_fit_likeliest_amounts(ac_count_view *view, ac_count_fit *fit);

/* Writes the covariance of ln a, which is the inverse of I + H, in rows of code.size. */
void ac_count_fit_covariance(const ac_count_fit *fit, float *covariance);

/* Room for this many fitted cells, and none yet. */
ac_fitted_counts ac_fitted_counts_new(ac_arena *arena, size_t capacity);

/* Appends the listed cells of a sample after ac_fit_amounts(). */
void ac_fitted_counts_add(ac_fitted_counts *cells, ac_count_view *view, const ac_count_fit *fit);

#endif
