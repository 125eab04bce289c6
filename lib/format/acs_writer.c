#include "format/acs_layout.h"
#include "io/bytes.h"

#include <string.h>

typedef struct {
    const void *bytes;
    size_t size;
    const ac_record *made; /* in place of the bytes: a record whose maker gives them */
} piece;

static bool write_bytes(ac_output *output, const void *bytes, size_t size, uint32_t *checksum,
                        ac_error *error) {
    *checksum = ac_checksum(*checksum, bytes, size);
    return ac_output_write(output, bytes, size, error);
}

static bool write_made_rows(ac_output *output, const ac_record *record, uint32_t *checksum,
                            ac_error *error) {
    enum { BATCH_BYTES = 1 << 18 };
    AC_BUFFER batch = {0};
    for (size_t row = 0; row < record->rows; ac_buffer_truncate(&batch, 0)) {
        for (; row < record->rows && batch.size < BATCH_BYTES; row++)
            ac_buffer_append(&batch, record->maker->row(record->maker, row),
                             record->cols * sizeof(float));
        if (!ac_buffer_check(&batch, error) ||
            !write_bytes(output, batch.data, batch.size, checksum, error))
            return false;
    }
    return true;
}

static bool write_chunk(ac_output *output, const char *type, const piece *pieces, size_t count,
                        ac_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    if (size > UINT32_MAX)
        return ac_fail(error, AC_BAD_DATA,
                       "one record is over 4 GiB; for images, set image.max_side");
    chunk_head head = {.size = (uint32_t)size};
    memcpy(head.type, type, sizeof head.type);
    head.checksum = ac_checksum(0, &head, offsetof(chunk_head, checksum));
    uint32_t checksum = 0;
    bool ok = ac_output_write(output, &head, sizeof head, error);
    for (const piece *part = pieces; ok && part < pieces + count; part++)
        ok = part->made ? write_made_rows(output, part->made, &checksum, error)
                        : write_bytes(output, part->bytes, part->size, &checksum, error);
    return ok && ac_output_write(output, &checksum, sizeof checksum, error);
}

bool ac_acs_write_start(ac_writer *writer, ac_error *error) {
    ac_header *header = &writer->header;
    if (!header->shows_names && !header->streams_names) {
        header->has_row_names = false;
        if (header->names_on_request && !ac_has_offsets(header->columns))
            ac_column_info_release(&header->columns);
    }
    json_auto_t *description = ac_header_to_json(&writer->header);
    if (writer->header.expected)
        ac_json_set_count(description, "expected", writer->header.expected);
    ac_shape patch = writer->header.patch;
    if (patch.height)
        json_object_set_new(description, "patch",
                            json_pack("[III]", (json_int_t)patch.height, (json_int_t)patch.width,
                                      (json_int_t)patch.channels));
    ac_json_append(&writer->scratch, description);
    uint32_t version = header->has_undo ? VERSION_WITH_UNDO : FIRST_VERSION;
    if (header->has_row_names || ac_has_offsets(header->columns) ||
        writer->scratch.size > SMALL_HEADER_BYTES) {
        version = VERSION_WITH_NAMES;
        ac_json_set_flag(description, "undo", header->has_undo);
        ac_json_set_flag(description, "row_names", header->has_row_names);
        ac_buffer_truncate(&writer->scratch, 0);
        ac_json_append(&writer->scratch, description);
    }
    if (writer->scratch.size > MAX_HEADER_BYTES)
        return ac_fail(error, AC_BAD_DATA,
                       "the column names and lineage take more than the 256 MB that a stream's "
                       "header may have; shorten the names, or write .npy");
    return ac_buffer_check(&writer->scratch, error) &&
           ac_output_write(writer->output, magic, MAGIC_SIZE, error) &&
           ac_output_write(writer->output, &version, sizeof version, error) &&
           write_chunk(writer->output, "HEAD",
                       &(piece){writer->scratch.data, .size = writer->scratch.size}, 1, error);
}

bool ac_acs_write_record(ac_writer *writer, const ac_record *record, ac_error *error) {
    const ac_csr *csr = &record->csr;
    bool has_undo = writer->header.has_undo && record->has_undo;
    bool has_names = writer->header.has_row_names && record->row_keys.count == record->rows;
    record_head head = {(uint32_t)record->rows,
                        (record->sparse ? IS_SPARSE : 0) | (has_undo ? HAS_UNDO : 0) |
                            (has_names ? HAS_NAMES : 0),
                        record->sparse ? (uint32_t)csr->entries : 0,
                        record->width,
                        record->height,
                        (uint32_t)record->key.size,
                        (uint32_t)record->labels.count,
                        (uint32_t)record->labels.text.size};
    piece pieces[] = {
        {&head, .size = sizeof head},
        {record->key.data, .size = head.key_bytes},
        {record->labels.text.data, .size = head.label_bytes},
        {record->positions, .size = record->width ? record->rows * sizeof(ac_position) : 0},
        {&record->units, .size = has_undo ? sizeof record->units : 0},
        {record->undo, .size = has_undo ? record->rows * sizeof *record->undo : 0},
        {record->values, .size = record->sparse ? 0 : ac_matrix_bytes(ac_record_matrix(record)),
         .made = record->maker ? record : NULL},
        {csr->ends, .size = record->sparse ? record->rows * sizeof *csr->ends : 0},
        {csr->columns, .size = head.entries * sizeof *csr->columns},
        {csr->values, .size = head.entries * sizeof *csr->values},
        {record->row_keys.text.data, .size = has_names ? record->row_keys.text.size : 0},
    };
    return write_chunk(writer->output, "ROWS", pieces, AC_COUNT(pieces), error);
}

bool ac_acs_write_end(ac_writer *writer, ac_error *error) {
    totals written = {writer->records, writer->rows};
    return write_chunk(writer->output, "END ", &(piece){&written, .size = sizeof written}, 1,
                       error);
}
