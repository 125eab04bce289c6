#include "dataset/table.h"

#include "base/memory_limit.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

bool ac_require_numbers(const ac_header *header, ac_error *error) {
    if (header->content == AC_QUESTIONS)
        return ac_fail(error, AC_BAD_DATA,
                       "the input holds questions, which only ac-qa-train and its models can read");
    return header->cols > 0 ||
           ac_fail(error, AC_BAD_DATA,
                   "the input is %s, and this tool reads rows of numbers; pipe it through %s",
                   ac_content_names[header->content],
                   header->content == AC_IMAGE_FILES ? "ac-sift or ac-patches" : "ac-fbank");
}

typedef struct {
    ac_table *table;
    size_t limit;
    ac_random random;

} loading;

static float *add_row(ac_table *table, ac_error *error) {
    if (!AC_GROW(table->rows.data, table->capacity,
                 ac_product(table->rows.rows + 1, table->rows.cols), error))
        return NULL;
    return ac_row(table->rows, table->rows.rows++);
}

bool ac_table_append(ac_table *table, const ac_record *record, ac_error *error) {
    table->rows.cols = record->cols;
    for (size_t row = 0; row < record->rows; row++, table->rows_seen++) {
        float *values = add_row(table, error);
        if (!values || (record->labels.count &&
                        !ac_strings_add(&table->labels, ac_record_label(record, row), error)))
            return false;
        ac_record_get_row(record, row, values);
    }
    if (table->header.has_row_names &&
        !ac_strings_add_all(&table->row_names, &record->row_keys, 0, error))
        return false;
    if (!table->header.grouped)
        return true;
    table->has_row_labels |= record->labels.count > 1;
    if (!AC_GROW(table->group_ends, table->group_capacity, table->group_count + 1, error))
        return false;
    table->group_ends[table->group_count++] = table->rows.rows;
    return true;
}

/* Reservoir sampling. While the reservoir fills, the same random index shuffles it (inside-out
 * Fisher-Yates). */
static bool sample_row(loading *state, const ac_record *record, size_t row, ac_error *error) {
    ac_table *table = state->table;
    size_t place = ac_random_below(&state->random, ++table->rows_seen);
    if (table->rows.rows < state->limit) {
        float *last = add_row(table, error);
        if (!last)
            return false;
        memmove(last, ac_row(table->rows, place), record->cols * sizeof *last);
    }
    if (place < state->limit)
        ac_record_get_row(record, row, ac_row(table->rows, place));
    return true;
}

static bool put(void *context, const ac_record *record, ac_error *error) {
    loading *state = context;
    if (!state->limit && !ac_table_append(state->table, record, error))
        return false;
    for (size_t row = 0; state->limit && row < record->rows; row++)
        if (!sample_row(state, record, row, error))
            return false;

    return true;
}

static bool load(loading *state, ac_reader *reader, ac_error *error) {
    state->table->header = ac_header_copy(&reader->header);
    state->table->rows.cols = reader->header.cols;
    if (!ac_require_numbers(&reader->header, error))
        return false;
    /* For grouped samples, `expected` is only a lower bound on the rows. */
    size_t rows = ac_min(reader->header.expected, state->limit ? state->limit : SIZE_MAX);
    size_t bytes = ac_product(ac_product(rows, reader->header.cols), sizeof(float));
    return ac_require_memory(bytes, error, "holding %zu rows of %zu values", rows,
                             reader->header.cols) &&
           ac_reader_drain(reader, (ac_sink){put, state}, error);
}

bool ac_table_load(ac_table *table, ac_reader *reader, ac_error *error) {
    return load(&(loading){.table = table}, reader, error);
}

bool ac_table_sample(ac_table *table, ac_reader *reader, size_t limit, uint64_t seed,
                     ac_error *error) {
    return load(&(loading){table, limit, .random = ac_random_for(seed, "reservoir", 0)}, reader,
                error);
}

size_t ac_table_group_of(const ac_table *table, size_t row) {
    size_t low = 0;
    size_t high = table->group_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->group_ends[middle] <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ac_matrix ac_table_group_rows(const ac_table *table, size_t group, size_t *first) {
    *first = group ? table->group_ends[group - 1] : 0;
    return ac_row_range(table->rows, *first, table->group_ends[group] - *first);
}

void ac_table_free(ac_table *table) {
    free(table->group_ends);
    ac_header_free(&table->header);
    ac_strings_free(&table->labels);
    ac_strings_free(&table->row_names);
    free(table->rows.data);
    *table = (ac_table){0};
}
