#include "coding/support.h"

ac_coding_totals totals;

ac_matrix encode(ac_coding_settings settings, ac_matrix atoms, ac_matrix samples) {
    AC_SCOPED(ac_csr_free) ac_csr codes = {0};
    AC_CODER *coder = ac_coder_new(&settings, atoms, &failure);
    OK(coder && ac_coder_encode_parallel(coder, samples, &codes, &failure) &&
       ac_csr_is_valid(&codes, atoms.rows));
    totals = ac_coder_totals(coder);
    ac_matrix dense = ac_matrix_new(&pool, samples.rows, atoms.rows);
    for (size_t i = 0; i < samples.rows; i++)
        ac_sparse_row_expand(ac_csr_row(&codes, i), ac_row(dense, i), dense.cols);
    return dense;
}

float *residual_of(ac_matrix atoms, const float *sample, const float *code) {
    float *residual = AC_NEW(&pool, float, atoms.cols);
    for (size_t k = 0; k < atoms.cols; k++) {
        double value = sample[k];
        for (size_t j = 0; j < atoms.rows; j++)
            value -= (double)code[j] * ac_row(atoms, j)[k];
        residual[k] = isnan(sample[k]) ? 0 : (float)value;
    }
    return residual;
}

void expect_kkt(ac_coding_settings settings, ac_matrix atoms, const float *sample, size_t place,
                const float *code) {
    const float *residual = residual_of(atoms, sample, code);
    const float *weights = ac_weights_of(&settings, place);
    double square = 0;
    for (size_t k = 0; k < atoms.cols; k++)
        square += isnan(sample[k]) ? 0 : (double)sample[k] * sample[k];
    for (size_t j = 0; j < atoms.rows; j++) {
        const float *atom = ac_row(atoms, j);
        double lambda = settings.lambda * (weights ? weights[j] : 1);
        double correlation = plain_dot(residual, atom, atoms.cols) - settings.ridge * code[j];
        double scale = sqrt(square * plain_dot(atom, atom, atoms.cols));
        double violation = code[j] != 0
                               ? fabs(correlation - copysign(lambda, code[j]))
                               : (settings.nonnegative ? correlation : fabs(correlation)) - lambda;
        if (!(violation <= 5e-5 * scale) || (settings.nonnegative && code[j] < 0))
            ck_abort_msg("sample %zu, atom %zu: code %g, violation %g", place, j, code[j],
                         violation / scale);
    }
}

ac_matrix expect_optimal(ac_coding_settings settings, ac_matrix atoms, ac_matrix samples) {
    ac_matrix codes = encode(settings, atoms, samples);
    for (size_t i = 0; i < samples.rows; i++)
        expect_kkt(settings, atoms, ac_row(samples, i), i, ac_row(codes, i));
    ck_assert_uint_eq(totals.unconverged, 0);
    return codes;
}
