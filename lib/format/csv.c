#include "format/csv.h"

#include "base/json.h"
#include "csv/announce.h"
#include "csv/cell_values.h"
#include "csv/lookalikes.h"
#include "csv/number_text.h"
#include "format/csv_lines.h"
#include "record/label.h"
#include "record/writer.h"

#include <string.h>

typedef struct {
    ac_reader base;
    ac_csv_table table;
    ac_csv_columns columns;
    ac_cell_values cells;
    bool is_arff;
} csv_reader;

static bool convert_row(csv_reader *reader, const ac_csv_row *row, ac_record *record,
                        ac_error *error) {
    const ac_csv_columns *columns = &reader->columns;
    return ac_record_resize(record, record->rows + 1, columns->count, error) &&
           ac_read_cells(&reader->cells, row, ac_row(ac_record_matrix(record), record->rows - 1),
                         error) &&
           ac_csv_add_label(&record->labels, columns, &reader->table.layout, row, error) &&
           (columns->key == AC_NO_COLUMN ||
            ac_strings_add(&record->row_keys, ac_csv_cell(row, columns->key), error));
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
    if (ac_has_column_names(earlier) || (earlier && earlier->places))
        header->columns = ac_column_info_share(earlier);
    else if (!ac_csv_describe_columns(&reader->columns, layout, &header->columns, error))
        return false;
    header->cols = reader->columns.count;
    header->has_keys = reader->columns.key != AC_NO_COLUMN;
    header->has_gaps = options->missing == AC_MISSING_AUTO ? reader->columns.is_typed
                                                           : options->missing != AC_MISSING_REFUSE;
    reader->table.keeps_empty = options->missing == AC_MISSING_MASK;
    reader->cells = (ac_cell_values){layout, &reader->columns, header->columns,
                                     !options->reference || options->continues,
                                     .allows_gaps = header->has_gaps};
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

static void append_names(ac_writer *writer, const char *separator, bool labelled) {
    const ac_column_info *info = writer->header.columns;
    bool names = ac_has_column_names(info);
    const char *label = info && info->label ? info->label : "";
    const char *key = info && info->key ? info->key : "";
    ac_buffer *text = &writer->scratch;
    if (writer->header.has_keys) {
        ac_delimited_append_cell(text, *key ? key : "key");
        ac_buffer_append(text, separator, 1);
    }
    for (size_t column = 0;
         (names || labelled || writer->header.has_keys) && column < writer->header.cols; column++) {
        ac_buffer_append(text, separator, column > 0);
        if (ac_value_name(info, column))
            ac_delimited_append_cell(text, ac_value_name(info, column));
        else
            ac_buffer_printf(text, "x%zu", column);
    }
    /* Under another name, numbers would not be read back as labels. */
    if (labelled)
        ac_buffer_printf(text, "%s%s", separator,
                         ac_is_label_heading(label) && strcasecmp(label, "y") != 0 ? label
                                                                                   : "label");
    ac_buffer_append(text, "\n", text->size > 0);
}

static bool write_record(ac_writer *writer, const ac_record *record, ac_error *error) {
    const char *separator = writer->format == &ac_tsv_format ? "\t" : ",";
    ac_buffer *text = &writer->scratch;
    if (writer->rows == 0)
        append_names(writer, separator, record->labels.count > 0);
    for (size_t row = 0; row < record->rows; row++) {
        const float *values = ac_writer_row(writer, record, row);
        if (writer->header.has_keys) {
            ac_delimited_append_cell(
                text, row < record->row_keys.count ? ac_strings_at(&record->row_keys, row) : "");
            ac_buffer_append(text, separator, 1);
        }
        for (size_t column = 0; column < record->cols; column++) {
            ac_buffer_append(text, separator, column > 0);
            ac_append_float(text, values[column]);
        }
        if (record->labels.count) {
            ac_buffer_append(text, separator, 1);
            ac_delimited_append_cell(text, ac_record_label(record, row));
        }
        ac_buffer_append(text, "\n", 1);
        if (!ac_output_write_line(writer->output, text, error))
            return false;
        ac_buffer_truncate(text, 0);
    }
    return true;
}

const ac_format ac_csv_format = {
    .name = "csv",
    .title = "CSV",
    .matches_text = matches_any_text,
    .open = open_table,
    .is_text = true,
    .holds_labels = true,
    .put = write_record,
};

const ac_format ac_tsv_format = {
    .name = "tsv",
    .alias = "txt",
    .is_text = true,
    .holds_labels = true,
    .put = write_record,
};
