#include "dataset/sparse_table.h"

#include "base/memory_limit.h"
#include "io/bytes.h"

/* Dense products are faster on small tables, and wherever more than one value in 32 is set. */
enum { SMALL_TABLE_VALUES = 1 << 22, VALUES_PER_NONZERO = 32 };

typedef struct {
    ac_table *table;
    ac_csr *sparse;
    bool is_dense;
} loading;

static bool is_mostly_zeros(const ac_csr *sparse, size_t cols) {
    return sparse->entries * VALUES_PER_NONZERO <= ac_product(sparse->rows, cols);
}

/* Switches to dense storage, converting the rows read so far. */
static bool turn_dense(loading *state, ac_error *error) {
    const ac_header *header = &state->table->header;
    ac_record rows = {
        .rows = state->sparse->rows, .cols = header->cols, .sparse = true, .csr = *state->sparse};
    size_t count = ac_max(header->expected, rows.rows);
    bool ok = ac_require_memory(ac_product(ac_product(count, rows.cols), sizeof(float)), error,
                                "holding %zu rows of %zu values", count, rows.cols) &&
              (rows.rows == 0 || ac_table_append(state->table, &rows, error));
    ac_csr_free(state->sparse);
    state->is_dense = true;
    return ok;
}

static bool put(void *context, const ac_record *record, ac_error *error) {
    loading *state = context;
    ac_table *table = state->table;
    bool has_proved_dense = state->sparse->entries > SMALL_TABLE_VALUES &&
                            !is_mostly_zeros(state->sparse, record->cols);
    if (!state->is_dense && (!record->sparse || table->header.grouped || has_proved_dense) &&
        !turn_dense(state, error))
        return false;
    if (state->is_dense)
        return ac_table_append(table, record, error);
    for (size_t row = 0; record->labels.count && row < record->rows; row++)
        if (!ac_strings_add(&table->labels, ac_record_label(record, row), error))
            return false;
    return (!table->header.has_row_names ||
            ac_strings_add_all(&table->row_names, &record->row_keys, 0, error)) &&
           ac_csr_append(state->sparse, &record->csr, error);
}

bool ac_table_load_sparse(ac_table *table, ac_csr *sparse, ac_reader *reader, ac_error *error) {
    loading state = {table, sparse, false};
    size_t cols = reader->header.cols;
    table->header = ac_header_copy(&reader->header);
    table->rows.cols = cols;
    if (!ac_require_numbers(&reader->header, error) ||
        !ac_reader_drain(reader, (ac_sink){put, &state}, error))
        return false;
    bool stays_sparse =
        ac_product(sparse->rows, cols) > SMALL_TABLE_VALUES && is_mostly_zeros(sparse, cols);
    return state.is_dense || stays_sparse || turn_dense(&state, error);
}

/* Extends a CRC-32 over `count` zero floats. crc32_combine() shifts the CRC register, which is the
 * complement of the checksum. */
static uint32_t checksum_zeros(uint32_t so_far, size_t count) {
    return ~(uint32_t)crc32_combine(~so_far, 0, (z_off_t)(count * sizeof(float)));
}

uint32_t ac_checksum_as_dense(uint32_t so_far, const ac_csr *rows, size_t cols) {
    for (size_t index = 0; index < rows->rows; index++) {
        ac_sparse_row row = ac_csr_row(rows, index);
        size_t next = 0;
        for (size_t i = 0; i < row.count; i++) {
            so_far = checksum_zeros(so_far, row.columns[i] - next);
            so_far = ac_checksum(so_far, &row.values[i], sizeof(float));
            next = row.columns[i] + 1;
        }
        so_far = checksum_zeros(so_far, cols - next);
    }
    return so_far;
}
