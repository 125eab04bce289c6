#include "kinds/count_samples.h"

#include "coding/count_values.h"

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

bool ac_sample_counts(ac_table *table, ac_reader *reader, size_t limit, uint64_t seed,
                      ac_error *error) {
    checked_reader checked = {{.header = reader->header, .next = next}, reader, 0, 0};
    if (!ac_table_sample(table, &checked.base, limit, seed, error))
        return false;
    ac_warn_of_fractions(checked.fractional, checked.rows);
    return true;
}
