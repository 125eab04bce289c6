#include "sweep/older_data.h"

#include "record/label.h"

#include <math.h>
#include <strings.h>

/* Releases differ in whether True and TRUE, or 1.5 and 1.50, are one label. */
static bool is_same_label(const char *a, const char *b) {
    if (!a || !b)
        return a == b;
    size_t length = ac_label_length_without_zeros(a);
    return length == ac_label_length_without_zeros(b) && strncasecmp(a, b, length) == 0;
}

static bool is_same_row(const float *a, const float *b, size_t cols) {
    for (size_t i = 0; i < cols; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

/* Goes through the rows of a collection, whatever the sizes of its records. */
typedef struct {
    const ac_record *record;
    size_t row;
    float *values;
} row_cursor;

/* Fills the cursor's values with the next row, and returns that row's label. */
static const char *take_row(row_cursor *cursor) {
    while (cursor->row == cursor->record->rows) {
        cursor->record++;
        cursor->row = 0;
    }
    ac_record_get_row(cursor->record, cursor->row, cursor->values);
    return ac_record_label(cursor->record, cursor->row++);
}

static size_t count_rows(const ac_collection *data) {
    size_t rows = 0;
    for (size_t i = 0; i < data->record_count; i++)
        rows += data->records[i].rows;
    return rows;
}

static bool compare_tables(const ac_collection *data, const ac_collection *copy, bool *is_same,
                           ac_error *error) {
    size_t cols = copy->header.cols;
    size_t rows = count_rows(copy);
    AC_SCRATCH arena = {0};
    row_cursor here = {data->records, .values = AC_NEW(&arena, float, cols)};
    row_cursor there = {copy->records, .values = AC_NEW(&arena, float, cols)};
    if (!ac_arena_check(&arena, error))
        return false;
    *is_same = data->header.cols == cols && count_rows(data) == rows;
    for (size_t row = 0; *is_same && row < rows; row++)
        *is_same = is_same_label(take_row(&here), take_row(&there)) &&
                   is_same_row(here.values, there.values, cols);
    return true;
}

/* Leaves `copy` empty unless the folder has a copy, and the copy is a plain table. */
static bool load_table_copy(ac_collection *copy, const ac_plan *plan, ac_data_role role,
                            ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_READER *reader = NULL;
    if (!ac_shared_open_copy(&reader, plan, role, &arena, error))
        return false;
    bool is_table = reader && reader->header.content == AC_ROWS && !reader->header.grouped &&
                    !reader->header.shape.height;
    return !is_table || ac_collection_load(copy, reader, error);
}

bool ac_read_as_planned(ac_collection *data, const ac_source *given, const ac_plan *plan,
                        ac_data_role role, uint32_t *checksum, ac_error *error) {
    const ac_planned_data *planned = &plan->file.data[role];
    AC_COLLECTION copy = {0};
    if (planned->is_given && !load_table_copy(&copy, plan, role, error))
        return false;
    ac_source source = *given;
    if (copy.record_count && role == AC_TRAINING_DATA)
        source.options.reference = &copy.header;
    /* 0.1.0, whose plans lack this key, read every column as a number, and left none out. */
    if (!ac_config_lookup(plan->file.config, "input.columns"))
        source.options.encodes = false;
    if (!ac_shared_read(data, &source, &plan->config, checksum, error))
        return false;
    bool is_same = false;
    if (copy.record_count && !compare_tables(data, &copy, &is_same, error))
        return false;
    if (is_same)
        *checksum = planned->checksum;
    return true;
}
