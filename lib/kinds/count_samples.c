#include "kinds/count_samples.h"

#include "base/log.h"
#include "coding/count_values.h"

#include <math.h>

/* Counts that reach down to 0 also have values below this, unless they were multiplied. */
#define SMALL_COUNT 100

typedef struct {
    ac_reader base; /* its header is borrowed */
    ac_reader *inner;
    size_t rows, fractional;
} checked_reader;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    checked_reader *reader = (checked_reader *)base;
    bool ok = ac_reader_next(reader->inner, record, error);
    base->header = reader->inner->header;
    base->ended = reader->inner->ended;
    for (size_t row = 0; ok && row < record->rows; row++) {
        ac_sparse_row values =
            record->sparse
                ? ac_csr_row(&record->csr, row)
                : (ac_sparse_row){NULL, record->values + row * record->cols, record->cols};
        ok = ac_check_count_row(values, reader->rows++, error);
        reader->fractional += ac_has_fractions(values.values, values.count);
    }
    return ok;
}

static void warn_if_multiplied(ac_matrix rows) {
    float least = INFINITY;
    bool has_zeros = false;
    for (size_t row = 0; row < rows.rows; row++) {
        size_t zeros = 0;
        for (size_t f = 0; f < rows.cols; f++) {
            float value = ac_row(rows, row)[f];
            zeros += value == 0;
            least = value > 0 && value < least ? value : least;
        }
        has_zeros |= zeros > 0 && zeros < rows.cols;
    }
    if (has_zeros && least >= SMALL_COUNT && least < INFINITY)
        ac_warn("the table has zeros, but no other value below %g, so it looks multiplied. "
                "coding.noise_model=counts takes a value's noise from its size, so it needs the "
                "raw counts",
                least);
}

bool ac_sample_counts(ac_table *table, ac_reader *reader, size_t limit, uint64_t seed,
                      ac_error *error) {
    checked_reader checked = {{.header = reader->header, .next = next}, reader, 0, 0};
    if (!ac_table_sample(table, &checked.base, limit, seed, error))
        return false;
    ac_warn_of_fractions(checked.fractional, checked.rows);
    warn_if_multiplied(table->rows);
    return true;
}
