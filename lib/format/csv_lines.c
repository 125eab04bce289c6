#include "format/csv_lines.h"

#include "csv/announce.h"
#include "csv/column_names.h"
#include "record/writer.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    ac_reader base;
    ac_csv_table table;
    ac_csv_columns columns;
    bool
        is_joined; /* each line is rebuilt from its cells, as the separator or the columns change */
    size_t *order; /* the columns to join */
    size_t order_count;
    char separator; /* of the output */
    ac_buffer joined;
} lines_reader;

static void append_cell(ac_buffer *out, size_t index, char separator, const char *cell) {
    bool needs_quotes =
        separator == ' ' && (!*cell || strchr(cell, ' ')) && !strpbrk(cell, "\",;\t|\n#");
    ac_buffer_append(out, &separator, index > 0);
    ac_buffer_append(out, "\"", needs_quotes);
    ac_delimited_append_cell(out, cell);
    ac_buffer_append(out, "\"", needs_quotes);
}

static const char *text_of(lines_reader *reader, const ac_csv_row *row) {
    if (!reader->is_joined)
        return ac_buffer_text(&row->text);
    ac_buffer_truncate(&reader->joined, 0);
    for (size_t i = 0; i < reader->order_count; i++)
        append_cell(&reader->joined, i, reader->separator, ac_csv_cell(row, reader->order[i]));
    return ac_buffer_text(&reader->joined);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    lines_reader *reader = (lines_reader *)base;
    while (!ac_is_full_block(record)) {
        const ac_csv_row *row;
        if (!ac_csv_table_next(&reader->table, &row, error))
            return false;
        if (!row)
            break;
        if (!ac_record_resize(record, record->rows + 1, 1, error) ||
            !ac_strings_add(&record->row_keys, text_of(reader, row), error) ||
            !ac_buffer_check(&reader->joined, error) ||
            !ac_csv_add_label(&record->labels, &reader->columns, &reader->table.layout, row, error))
            return false;
        record->values[record->rows - 1] = 0;
    }
    return record->rows > 0 || ac_reader_end(base);
}

static void release(ac_reader *base) {
    lines_reader *reader = (lines_reader *)base;
    ac_csv_table_free(&reader->table);
    ac_csv_columns_free(&reader->columns);
    ac_buffer_free(&reader->joined);
}

static bool can_stay(char separator, char wanted) {
    return (separator == '\t' || separator == ' ') == (wanted == '\t') && separator != '\0';
}

/* Labels from another file replace the table's own label column. */
static bool describe_first_file(lines_reader *reader, const ac_read_options *options,
                                ac_error *error) {
    ac_column_info *info = ac_column_info_new(1, error);
    reader->base.header.columns = info;
    if (!info)
        return false;
    ac_verbatim_rows *verbatim = &info->verbatim;
    const ac_csv_layout *layout = &reader->table.layout;
    size_t replaced = options->has_labels_file ? reader->columns.label : AC_NO_COLUMN;
    bool stays = can_stay(reader->table.lines.separator, options->keeps_text);
    AC_BUFFER heading = {0};
    reader->separator = (char)(stays ? reader->table.lines.separator : options->keeps_text);
    reader->is_joined = !stays || replaced != AC_NO_COLUMN ||
                        (layout->header_count > 1 && options->has_labels_file);
    for (size_t column = 0; column < layout->end_column; column++) {
        char made_up[24];
        snprintf(made_up, sizeof made_up, "x%zu", column);
        if (!ac_strings_add(&verbatim->headings, ac_csv_name(layout, column), error))
            return false;
        if (column == replaced)
            continue;
        if (layout->header || options->has_labels_file)
            append_cell(&heading, reader->order_count, reader->separator,
                        layout->header ? ac_csv_name(layout, column) : made_up);
        reader->order[reader->order_count++] = column;
    }
    if (layout->header && !reader->is_joined) {
        ac_buffer_truncate(&heading, 0);
        ac_buffer_printf(&heading, "%s", ac_buffer_text(&layout->header->text));
        for (size_t i = 1; i < layout->header_count; i++)
            ac_buffer_printf(&heading, "\n%s", ac_buffer_text(&layout->header_lines[i]->text));
    }
    verbatim->header_line = ac_arena_printf(&info->arena, "%s", ac_buffer_text(&heading));
    verbatim->separator = reader->separator;
    verbatim->adds_labels = options->has_labels_file;
    verbatim->replaced = replaced;
    return ac_arena_check(&info->arena, error);
}

static bool match_first_file(lines_reader *reader, const ac_verbatim_rows *first, ac_error *error) {
    const ac_csv_layout *layout = &reader->table.layout;
    const ac_strings *names = &first->headings;
    size_t replaced = first->replaced;
    AC_COLUMN_INDEX index = ac_index_columns(layout);
    reader->separator = first->separator;
    reader->is_joined =
        reader->separator != reader->table.lines.separator || replaced != AC_NO_COLUMN;
    for (size_t i = 0; i < layout->end_column; i++) {
        const char *name = i < names->count ? ac_strings_at(names, i) : "";
        bool is_in_place = !*name || !layout->header || strcmp(name, ac_csv_name(layout, i)) == 0;
        size_t column = is_in_place ? i : ac_column_named(&index, name);
        if (column == AC_NO_COLUMN || names->count != layout->end_column)
            return ac_fail(error, AC_BAD_DATA,
                           "its columns are not those of the first file, so their rows cannot be "
                           "joined as they are");
        reader->is_joined |= !is_in_place;
        if (i != replaced)
            reader->order[reader->order_count++] = column;
    }
    return true;
}

static bool start(lines_reader *reader, ac_input *input, const ac_read_options *options,
                  ac_error *error) {
    const ac_csv_layout *layout = &reader->table.layout;
    ac_header *header = &reader->base.header;
    if (!ac_csv_table_open(&reader->table, input, NULL, options, error) ||
        !ac_csv_choose_columns(&reader->columns, &reader->table, options, error))
        return false;
    reader->order = AC_NEW(&reader->columns.arena, size_t, layout->end_column);
    if (!reader->order)
        return ac_fail_memory(error);
    ac_announce_table(layout, &reader->columns, options);
    header->cols = 1;
    if (!options->reference)
        return describe_first_file(reader, options, error);
    header->columns = ac_column_info_share(options->reference->columns);
    static const ac_verbatim_rows no_table = {0};
    return match_first_file(reader, header->columns ? &header->columns->verbatim : &no_table,
                            error);
}

ac_reader *ac_csv_lines_open(ac_input *input, const ac_read_options *options, ac_error *error) {
    lines_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    return reader ? ac_reader_if(start(reader, input, options, error), &reader->base) : NULL;
}

bool ac_is_csv_lines(const ac_header *header) {
    return header->columns && header->columns->verbatim.header_line;
}

static bool write_line(ac_writer *writer, const char *text, const char *label, ac_error *error) {
    const ac_verbatim_rows *verbatim = &writer->header.columns->verbatim;
    ac_buffer *line = &writer->scratch;
    ac_buffer_truncate(line, 0);
    ac_buffer_append(line, text, strlen(text));
    if (verbatim->adds_labels)
        append_cell(line, 1, verbatim->separator, label);
    ac_buffer_append(line, "\n", 1);
    return ac_output_write_line(writer->output, line, error);
}

static bool write_header(ac_writer *writer, ac_error *error) {
    const char *text = writer->header.columns->verbatim.header_line;
    return !*text || write_line(writer, text, "label", error);
}

static bool write_rows(ac_writer *writer, const ac_record *record, ac_error *error) {
    for (size_t row = 0; row < record->rows; row++)
        if (!write_line(writer, ac_strings_at(&record->row_keys, row), ac_record_label(record, row),
                        error))
            return false;
    return true;
}

const ac_format ac_csv_lines_format = {
    .name = "csv", .is_text = true, .holds_labels = true, .start = write_header, .put = write_rows};
