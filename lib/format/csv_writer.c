#include "format/csv_writer.h"

#include "csv/delimited.h"
#include "csv/number_text.h"
#include "record/label.h"

#include <math.h>
#include <string.h>

/* An image or an utterance gives its name to each of its rows. */
static bool writes_row_names(const ac_header *header) {
    return header->has_keys || (header->shows_names && (header->has_row_names || header->grouped));
}

static const char *row_name(const ac_record *record, size_t row) {
    return row < record->row_keys.count ? ac_strings_at(&record->row_keys, row)
                                        : ac_buffer_text(&record->key);
}

static void append_headings(ac_writer *writer, const char *separator, bool labelled) {
    const ac_header *header = &writer->header;
    const ac_column_info *info =
        header->names_on_request && !header->shows_names ? NULL : header->columns;
    ac_buffer *text = &writer->scratch;
    if (!ac_has_column_names(info) && !labelled && !writes_row_names(header))
        return;
    /* Under an empty heading, any names are read back as row names, here and by pandas and R. */
    if (header->has_keys)
        ac_delimited_append_cell(text, info && info->key && *info->key ? info->key : "key");
    for (size_t column = 0; column < header->cols; column++) {
        ac_buffer_append(text, separator, column > 0 || writes_row_names(header));
        if (ac_value_name(info, column))
            ac_delimited_append_cell(text, ac_value_name(info, column));
        else
            ac_buffer_printf(text, "x%zu", column);
    }
    /* Under an unusual heading, numeric labels would be read back as a feature. */
    const char *label = info && info->label ? info->label : "";
    bool is_usual = ac_is_label_heading(label) && strcasecmp(label, "y") != 0;
    if (labelled)
        ac_buffer_printf(text, "%s%s", separator, is_usual ? label : "label");
    ac_buffer_append(text, "\n", 1);
}

bool ac_write_table_rows(ac_writer *writer, const ac_record *record, const char *separator,
                         ac_error *error) {
    ac_buffer *text = &writer->scratch;
    bool has_names = writes_row_names(&writer->header);
    if (writer->rows == 0)
        append_headings(writer, separator, record->labels.count > 0);
    for (size_t row = 0; row < record->rows; row++) {
        const float *values = ac_writer_row(writer, record, row);
        if (has_names)
            ac_delimited_append_cell(text, row_name(record, row));
        for (size_t column = 0; column < record->cols; column++) {
            ac_buffer_append(text, separator, column > 0 || has_names);
            double offset = ac_value_offset(writer->header.columns, column);
            if (offset != 0 && !isnan(values[column]))
                ac_buffer_printf(text, "%.15g", offset + values[column]);
            else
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
