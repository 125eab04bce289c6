#include "record/writer.h"

#include "base/log.h"

#include <stdlib.h>
#include <string.h>

bool ac_require_writable_as(const ac_output *output, const ac_format *format, ac_error *error) {
    return (format && format->is_text) || ac_output_require_binary(output, error);
}

ac_writer *ac_writer_open(ac_output *output, const ac_format *format, const ac_header *header,
                          ac_error *error) {
    ac_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        ac_report_failed_allocation(error);
        return NULL;
    }
    *writer = (ac_writer){format, output, .header = ac_header_copy(header)};
    writer->state = ac_arena_alloc(&writer->arena, 1, format->state_size);
    writer->row = AC_NEW(&writer->arena, float, header->cols);
    writer->columns = AC_NEW(&writer->arena, uint32_t, header->cols);
    if (!ac_arena_check(&writer->arena, error) || !ac_require_writable_as(output, format, error) ||
        (format->start && !format->start(writer, error)))
        ac_writer_close(&writer);
    return writer;
}

static bool add_offsets(ac_writer *writer, ac_record *shown, ac_error *error) {
    if (writer->records == 0)
        ac_warn("the values are too large for float32 to keep their last digits; CSV output has "
                "them all");
    if (!ac_record_resize(&writer->restored, shown->rows, shown->cols, error))
        return false;
    for (size_t row = 0; row < shown->rows; row++) {
        const float *values = ac_writer_row(writer, shown, row);
        for (size_t k = 0; k < shown->cols; k++)
            ac_row(ac_record_matrix(&writer->restored), row)[k] =
                (float)(values[k] + ac_value_offset(writer->header.columns, k));
    }
    shown->values = writer->restored.values;
    shown->sparse = false;
    shown->maker = NULL;
    return true;
}

bool ac_writer_put(ac_writer *writer, const ac_record *record, ac_error *error) {
    ac_buffer_truncate(&writer->scratch, 0);
    ac_record shown = *record;
    if (writer->header.shows_names && writer->header.labels_are_names)
        shown.labels = (ac_strings){0};
    if (ac_has_offsets(writer->header.columns) && !writer->format->holds_offsets &&
        !add_offsets(writer, &shown, error))
        return false;
    if (!writer->format->put(writer, &shown, error))
        return false;
    writer->records++;
    writer->rows += record->rows;
    return true;
}

bool ac_writer_finish(ac_writer *writer, ac_error *error) {
    ac_buffer_truncate(&writer->scratch, 0);
    return !writer->format->finish || writer->format->finish(writer, error);
}

void ac_writer_close(ac_writer **writer) {
    if (!*writer)
        return;
    if ((*writer)->state && (*writer)->format->release)
        (*writer)->format->release(*writer);
    ac_header_free(&(*writer)->header);
    ac_buffer_free(&(*writer)->scratch);
    ac_record_free(&(*writer)->restored);
    ac_arena_free(&(*writer)->arena);
    free(*writer);
    *writer = NULL;
}

bool ac_write_rows(ac_output *output, const ac_format *format, const ac_header *header,
                   ac_matrix matrix, const ac_strings *labels, ac_error *error) {
    AC_WRITER *writer = ac_writer_open(output, format, header, error);
    for (size_t first = 0; writer && first < matrix.rows; first += ac_block_rows(matrix.cols)) {
        ac_matrix block = ac_row_range(matrix, first, ac_block_rows(matrix.cols));
        AC_STRINGS own = {0};
        for (size_t row = first; labels->count && row < first + block.rows; row++)
            if (!ac_strings_add(&own, ac_strings_at(labels, row), error))
                return false;
        ac_record record = {
            .labels = own, .rows = block.rows, .cols = block.cols, .values = block.data};
        if (!ac_writer_put(writer, &record, error))
            return false;
    }
    return writer && ac_writer_finish(writer, error);
}

bool ac_write_matrix(ac_output *output, const ac_format *format, ac_matrix matrix,
                     ac_error *error) {
    return ac_write_rows(output, format, &(ac_header){AC_ROWS, .cols = matrix.cols}, matrix,
                         &(ac_strings){0}, error);
}

bool ac_write_dense_rows(ac_writer *writer, const ac_record *record, ac_error *error) {
    for (size_t row = 0; row < record->rows; row++)
        if (!ac_output_write(writer->output, ac_writer_row(writer, record, row),
                             record->cols * sizeof(float), error))
            return false;
    return true;
}

ac_sparse_row ac_writer_nonzeros(ac_writer *writer, const ac_record *record, size_t row) {
    if (record->sparse)
        return ac_csr_row(&record->csr, row);
    const float *values = ac_writer_row(writer, record, row);
    size_t count = 0;
    for (size_t column = 0; column < record->cols; column++) {
        writer->columns[count] = (uint32_t)column;
        writer->row[count] = values[column];
        count += values[column] != 0;
    }
    return (ac_sparse_row){writer->columns, writer->row, count};
}

const float *ac_writer_row(ac_writer *writer, const ac_record *record, size_t row) {
    if (record->maker)
        return record->maker->row(record->maker, row);
    if (!record->sparse)
        return ac_row(ac_record_matrix(record), row);
    ac_record_get_row(record, row, writer->row);
    return writer->row;
}
