#include "coding/count_values.h"

#include "base/log.h"

size_t ac_find_negative(const float *values, size_t size) {
    int found = 0;
    for (size_t i = 0; i < size; i++)
        found |= values[i] < 0;
    size_t index = found ? 0 : size;
    while (index < size && !(values[index] < 0))
        index++;
    return index;
}

bool ac_check_count_row(ac_sparse_row row, size_t place, ac_error *error) {
    size_t bad = ac_find_negative(row.values, row.count);
    return bad == row.count ||
           ac_fail(error, AC_BAD_DATA,
                   "sample %zu, feature %zu is %g, but a count cannot be negative; "
                   "coding.noise_model=counts needs the raw counts, not centred or logged ones",
                   place + 1, (row.columns ? row.columns[bad] : bad) + 1, row.values[bad]);
}

bool ac_check_counts(ac_matrix samples, size_t first, size_t *fractional, ac_error *error) {
    for (size_t row = 0; row < samples.rows; row++) {
        const float *values = ac_row(samples, row);
        if (!ac_check_count_row((ac_sparse_row){NULL, values, samples.cols}, first + row, error))
            return false;
        *fractional += ac_has_fractions(values, samples.cols);
    }
    return true;
}

bool ac_has_fractions(const float *values, size_t size) {
    int found = 0;
    for (size_t i = 0; i < size; i++) /* adding 2^23 rounds a smaller value to a whole number */
        found |= (values[i] < 0x1p23F) & (values[i] + 0x1p23F - 0x1p23F != values[i]);
    return found;
}

void ac_warn_of_fractions(size_t fractional, size_t samples) {
    if (fractional)
        ac_warn("%zu of %zu samples have values that are not whole numbers. "
                "coding.noise_model=counts takes a value's noise from its size, so it needs the "
                "raw counts, not shares or normalized values",
                fractional, samples);
}
