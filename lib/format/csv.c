#include "format/csv.h"

#include "base/json.h"
#include "csv/announce.h"
#include "csv/cell_values.h"
#include "csv/description.h"
#include "csv/lookalikes.h"
#include "format/csv_lines.h"
#include "format/csv_writer.h"

typedef struct {
    ac_reader base;
    ac_csv_table table;
    ac_csv_columns columns;
    ac_cell_values cells;
    ac_buffer row_name;
    bool is_arff;
} csv_reader;

static bool add_row_name(csv_reader *reader, const ac_csv_row *row, ac_record *record,
                         ac_error *error) {
    size_t key = reader->columns.key;
    ac_buffer_truncate(&reader->row_name, 0);
    ac_append_row_name(&reader->row_name, row,
                       key == AC_NO_COLUMN ? reader->columns.names
                                           : (ac_name_columns){key, key + 1});
    return ac_buffer_check(&reader->row_name, error) &&
           ac_strings_add(&record->row_keys, ac_buffer_text(&reader->row_name), error);
}

static bool convert_row(csv_reader *reader, const ac_csv_row *row, ac_record *record,
                        ac_error *error) {
    const ac_csv_columns *columns = &reader->columns;
    return ac_record_resize(record, record->rows + 1, columns->count, error) &&
           ac_read_cells(&reader->cells, row, ac_row(ac_record_matrix(record), record->rows - 1),
                         error) &&
           ac_csv_add_label(&record->labels, columns, &reader->table.layout, row, error) &&
           (!reader->base.header.has_row_names || add_row_name(reader, row, record, error));
}

/* After a bad cell, this reads on to the end, to find those of the other columns. */
static bool read_block(csv_reader *reader, ac_record *record, ac_error *error) {
    bool ok = true;
    while (ok && !ac_is_full_block(record)) {
        const ac_csv_row *row;
        ok = ac_csv_table_next(&reader->table, &row, error);
        if (!ok || !row)
            break;
        ok = convert_row(reader, row, record, error);
        if (ac_has_bad_cells(&reader->cells))
            ac_record_clear(record);
    }
    return ac_has_bad_cells(&reader->cells) ? ac_fail_bad_cells(&reader->cells, error) : ok;
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    csv_reader *reader = (csv_reader *)base;
    if (!read_block(reader, record, error))
        return reader->is_arff ? ac_fail_arff(error) : false;
    if (record->rows > 0)
        return true;
    ac_warn_of_like_levels(&reader->cells);
    return ac_reader_end(base);
}

static void release(ac_reader *base) {
    csv_reader *reader = (csv_reader *)base;
    ac_csv_table_free(&reader->table);
    ac_csv_columns_free(&reader->columns);
    ac_cell_values_free(&reader->cells);
    ac_buffer_free(&reader->row_name);
}

static bool start(csv_reader *reader, ac_input *input, const ac_read_options *options,
                  ac_error *error) {
    const ac_csv_layout *layout = &reader->table.layout;
    ac_header *header = &reader->base.header;
    if (!ac_csv_table_open(&reader->table, input, NULL, options, error) ||
        !ac_csv_choose_columns(&reader->columns, &reader->table, options, error))
        return false;
    ac_announce_table(layout, &reader->columns, options);
    /* Matched to earlier data, in either way, the columns are known by its description. */
    ac_column_info *earlier = ac_reference_columns(options);
    if (ac_has_column_names(earlier) || ac_has_offsets(earlier) || (earlier && earlier->places))
        header->columns = ac_column_info_share(earlier);
    else if (!ac_csv_describe_columns(&reader->columns, layout, options, &header->columns, error))
        return false;
    header->cols = reader->columns.count;
    header->has_keys = reader->columns.key != AC_NO_COLUMN;
    header->has_row_names = header->has_keys || ac_csv_has_row_names(&reader->columns);
    header->labels_are_names =
        !header->has_keys && !options->has_labels_file && ac_csv_labels_are_names(&reader->columns);
    header->streams_names = ac_has_name_columns(options);
    header->has_gaps = options->missing == AC_MISSING_AUTO ? reader->columns.is_typed
                                                           : options->missing != AC_MISSING_REFUSE;
    /* A model that fills gaps predicts every row, so that its predictions line up with the file. */
    bool is_for_model = options->reference && !options->continues && !options->encodes;
    if (options->missing == AC_MISSING_MASK)
        reader->table.empty_rows = AC_KEEP_EMPTY_ROWS;
    else if (is_for_model && header->has_gaps)
        reader->table.empty_rows = AC_KEEP_INNER_EMPTY_ROWS;
    reader->cells = (ac_cell_values){
        layout,           &reader->columns,
        header->columns,  !options->reference || options->continues,
        header->has_gaps, .columns_are_samples = options->samples == AC_SAMPLES_IN_COLUMNS};
    return true;
}

static bool matches_any_text(const char *head, size_t size) {
    (void)head;
    (void)size;
    return true;
}

static ac_reader *open_table(ac_input *input, const ac_read_options *options, ac_error *error) {
    if (options->keeps_text)
        return ac_csv_lines_open(input, options, error);
    size_t size;
    const char *head = ac_input_peek(input, 1, &size, error);
    csv_reader *reader = head ? ac_reader_new(sizeof *reader, next, release, error) : NULL;
    if (!reader)
        return NULL;
    reader->is_arff = ac_is_arff(head);

    bool started = start(reader, input, options, error);
    if (!started && reader->is_arff)
        ac_fail_arff(error);
    return ac_reader_if(started, &reader->base);
}

static bool write_csv(ac_writer *writer, const ac_record *record, ac_error *error) {
    return ac_write_table_rows(writer, record, ",", error);
}

static bool write_tsv(ac_writer *writer, const ac_record *record, ac_error *error) {
    return ac_write_table_rows(writer, record, "\t", error);
}

const ac_format ac_csv_format = {
    .name = "csv",
    .title = "CSV",
    .matches_text = matches_any_text,
    .open = open_table,
    .can_transpose = true,
    .is_text = true,
    .holds_labels = true,
    .holds_names = true,
    .holds_offsets = true,
    .put = write_csv,
};

const ac_format ac_tsv_format = {
    .name = "tsv",
    .alias = "txt",
    .open = open_table,
    .can_transpose = true,
    .is_text = true,
    .holds_labels = true,
    .holds_names = true,
    .holds_offsets = true,
    .put = write_tsv,
};
