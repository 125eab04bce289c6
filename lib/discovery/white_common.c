/* An atom that is in many samples hides in the others: they absorb some of it, and its own weights
 * make up the difference. When several are mixed so, no change of one pair makes the codes sparser.
 * But the common atoms still span the true ones, and true weights are nearly independent. So:
 *
 * 1. The other atoms lose their parts in that span, and code what the samples have outside it.
 * 2. The samples' coordinates in the span are regressed on those codes, which gives each of the
 *    other atoms its true part there.
 * 3. The independent components of what is left become the common atoms. */
#include "discovery/white_common.h"

#include "discovery/independent_components.h"
#include "linalg/blas.h"
#include "linalg/vector.h"

#include <string.h>

enum { MOST_SAMPLES = 3072, REGRESSION_SWEEPS = 3 };
#define LEAST_SHARE 0.12F

/* An atom that is nearer than this to the span of the more common ones is a mixture of them. */
#define LEAST_DISTANCE 0.15

/* Returns the length that is left. */
static double remove_span(float *vector, ac_matrix basis) {
    for (size_t k = 0; k < basis.rows; k++)
        ac_add_scaled(vector, -ac_dot(vector, ac_row(basis, k), basis.cols), ac_row(basis, k),
                      basis.cols);
    return ac_unit(vector, vector, basis.cols);
}

/* Fills an orthonormal basis of the common atoms' span, and writes 0 for each of those atoms. */
static void find_basis(const ac_white_fit *fit, float *shares, ac_matrix *basis, float *is_kept) {
    size_t room = basis->rows;
    for (basis->rows = 0; basis->rows < room;) {
        size_t atom = ac_argmax(shares, fit->atoms.rows);
        if (shares[atom] < LEAST_SHARE)
            break;
        shares[atom] = is_kept[atom] = 0;
        float *axis = ac_row(*basis, basis->rows);
        memcpy(axis, ac_row(fit->atoms, atom), basis->cols * sizeof *axis);
        basis->rows += remove_span(axis, *basis) > LEAST_DISTANCE;
    }
}

/* Regresses the samples' coordinates along one axis on the codes, by coordinate descent with an
 * intercept, and adds each atom's slope along that axis to it. The residuals replace the
 * coordinates; they keep their mean, which tells the sign of a non-negative weight. */
static void regress(ac_white_fit *fit, const float *axis, float *coordinates) {
    size_t count = fit->samples.rows;
    double mean = 0;
    for (int sweep = 0; sweep < REGRESSION_SWEEPS; sweep++) {
        mean += ac_centre(coordinates, count);
        for (size_t j = 0; j < fit->atoms.rows; j++) {
            ac_sparse_row users = ac_csr_row(&fit->users, j);
            double product = 0;
            for (size_t i = 0; i < users.count; i++)
                product += users.values[i] * coordinates[users.columns[i]];
            float slope =
                users.count
                    ? (float)(product / ac_dot_exact(users.values, users.values, users.count))
                    : 0;
            for (size_t i = 0; i < users.count; i++)
                coordinates[users.columns[i]] -= slope * users.values[i];
            ac_add_scaled(ac_row(fit->atoms, j), slope, axis, fit->atoms.cols);
        }
    }
    for (size_t i = 0; i < count; i++)
        coordinates[i] += (float)mean;
}

/* Does the first step. `signals` gets the samples' coordinates in the span. */
static bool code_outside(ac_white_fit *fit, ac_matrix basis, float *is_kept, ac_matrix signals,
                         ac_error *error) {
    for (size_t j = 0; j < fit->atoms.rows; j++)
        if (is_kept[j] != 0 && !(remove_span(ac_row(fit->atoms, j), basis) > LEAST_DISTANCE))
            is_kept[j] = 0;
    ac_white_keep_atoms(fit, is_kept);
    ac_multiply(ac_gemm_of(signals, ac_plain(basis), ac_transposed(fit->samples), basis.cols));

    AC_SCRATCH arena = {0};
    ac_matrix samples = fit->samples;
    ac_matrix outside = {ac_arena_copy(&arena, samples.data, ac_matrix_bytes(samples)),
                         samples.rows, samples.cols};
    if (!ac_arena_check(&arena, error))
        return false;
    ac_gemm subtraction = ac_gemm_of(outside, ac_transposed(signals), ac_plain(basis), basis.rows);
    subtraction.alpha = -1;
    subtraction.beta = 1;
    ac_multiply(subtraction);
    double variance = fit->variance;
    fit->samples = outside;
    bool ok = ac_white_code(fit, error);
    fit->samples = samples;
    fit->variance = variance;
    return ok;
}

bool ac_white_unmix_common(ac_white_fit *fit, bool *has_changed, ac_error *error) {
    AC_SCRATCH arena = {0};
    size_t count = fit->atoms.rows;
    size_t cols = fit->atoms.cols;
    float *shares = ac_arena_copy(&arena, fit->shares, count * sizeof *shares);
    float *is_kept = AC_NEW(&arena, float, count);
    /* With more atoms than dimensions, the others need most of the space to be told apart. */
    size_t room = count <= cols ? count : ac_max(cols / 4, 1);
    ac_matrix basis = ac_matrix_new(&arena, ac_min(AC_MAX_COMPONENTS, room), cols);
    ac_matrix signals = ac_matrix_new(&arena, basis.rows, fit->samples.rows);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t j = 0; j < count; j++)
        is_kept[j] = 1;
    find_basis(fit, shares, &basis, is_kept);
    signals.rows = basis.rows;
    *has_changed = basis.rows > 0;
    if (!*has_changed)
        return true;
    if (!code_outside(fit, basis, is_kept, signals, error))
        return false;

    ac_matrix first_signals = {signals.data, signals.rows, ac_min(MOST_SAMPLES, signals.cols)};
    for (size_t k = 0; k < basis.rows; k++) {
        regress(fit, ac_row(basis, k), ac_row(signals, k));
        memmove(ac_row(first_signals, k), ac_row(signals, k), first_signals.cols * sizeof(float));
    }
    ac_split_rows(fit->atoms, fit->atoms, NULL);
    ac_make_independent(first_signals, basis);
    for (size_t k = 0; k < basis.rows; k++)
        ac_white_add_atom(fit, ac_row(basis, k), 2 * LEAST_SHARE);
    return true;
}
