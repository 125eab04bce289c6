#include "format/acs.h"

#include "io/bytes.h"
#include "io/output.h"
#include "record/writer.h"

#include <math.h>
#include <string.h>

/* A stream gets the lowest version that can hold it, so that older releases read it if they can.
 * Version 3 has row names, offsets, or a header above the earlier limit. */
enum { FIRST_VERSION = 1, VERSION_WITH_UNDO = 2, VERSION_WITH_NAMES = 3 };
enum { MAGIC_SIZE = 8, SMALL_HEADER_BYTES = 1 << 20, MAX_HEADER_BYTES = 1 << 28 };
enum { IS_SPARSE = 1, HAS_UNDO = 2, HAS_NAMES = 4 };
static const char magic[] = "\x89"
                            "ACS\r\n\x1A\n";

/* These three are stored as they lie in memory. */
typedef struct {
    char type[4];
    uint32_t size;
    uint32_t checksum; /* of the two above, so that a damaged size is never believed */
} chunk_head;

typedef struct {
    uint32_t rows, flags, entries, width, height, key_bytes, label_count, label_bytes;
} record_head;

typedef struct {
    uint64_t records, rows;
} totals;

_Static_assert(sizeof(chunk_head) == 12 && sizeof(record_head) == 32 && sizeof(ac_position) == 12 &&
                   sizeof(ac_signal_units) == 12 && sizeof(ac_row_undo) == 8,
               "no padding");

/* Writing */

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

static bool write_start(ac_writer *writer, ac_error *error) {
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

static bool write_record(ac_writer *writer, const ac_record *record, ac_error *error) {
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

static bool write_end(ac_writer *writer, ac_error *error) {
    totals written = {writer->records, writer->rows};
    return write_chunk(writer->output, "END ", &(piece){&written, .size = sizeof written}, 1,
                       error);
}

/* Reading */

typedef struct {
    ac_reader base;
    ac_input *input;
    chunk_head head;
    ac_buffer payload;
    totals seen;
} acs_reader;

static bool matches(const char *head, size_t size) {
    /* A stream cut inside its magic is still recognised, and reported as cut. */
    return size > 0 && memcmp(head, magic, ac_min(size, MAGIC_SIZE)) == 0;
}

static bool fail_corrupt(const char *what, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "the stream is corrupt: %s", what);
}

static bool read_chunk(acs_reader *reader, size_t limit, ac_error *error) {
    bool at_end;
    if (!ac_input_at_end(reader->input, &at_end, error))
        return false;
    if (at_end)
        return ac_fail(
            error, AC_BAD_DATA,
            "the stream is cut short: it has no end record; did the tool that wrote it fail?");
    chunk_head *head = &reader->head;
    if (!ac_input_read(reader->input, head, sizeof *head, error))
        return false;
    if (AC_CHECKSUM_FAILS(head->checksum != ac_checksum(0, head, offsetof(chunk_head, checksum))) ||
        head->size > limit)
        return fail_corrupt("the header of a record fails its checksum", error);
    uint32_t checksum;
    ac_buffer_truncate(&reader->payload, 0);
    if (!ac_input_append(reader->input, &reader->payload, head->size, error) ||
        !ac_input_read(reader->input, &checksum, sizeof checksum, error))
        return false;
    return !AC_CHECKSUM_FAILS(checksum != ac_checksum(0, reader->payload.data, head->size)) ||
           fail_corrupt("a record fails its checksum", error);
}

static bool chunk_is(const acs_reader *reader, const char *type) {
    return memcmp(reader->head.type, type, sizeof reader->head.type) == 0;
}

static bool read_patch_shape(json_t *axes, ac_shape *patch, ac_error *error) {
    json_int_t sizes[3];
    if (json_unpack(axes, "[III!]", &sizes[0], &sizes[1], &sizes[2]) != 0)
        return fail_corrupt("the shape of its patches is not valid", error);
    for (size_t i = 0; i < AC_COUNT(sizes); i++)
        if (sizes[i] < 1 || sizes[i] > 1 << 16)
            return fail_corrupt("the shape of its patches is not valid", error);
    *patch = (ac_shape){(size_t)sizes[0], (size_t)sizes[1], (size_t)sizes[2]};
    return true;
}

static bool read_start(acs_reader *reader, ac_header *header, ac_error *error) {
    char start[MAGIC_SIZE + 4];
    if (!ac_input_read(reader->input, start, sizeof start, error))
        return false;
    if (!matches(start, sizeof start))
        return fail_corrupt("more data follows its end record", error);
    uint64_t version = ac_little_endian(start + MAGIC_SIZE, 4);
    if (version < FIRST_VERSION || version > VERSION_WITH_NAMES)
        return ac_fail(error, AC_BAD_DATA,
                       "the stream has format version %lu, and this toolkit reads up to %d",
                       version, VERSION_WITH_NAMES);
    if (!read_chunk(reader, version < VERSION_WITH_NAMES ? SMALL_HEADER_BYTES : MAX_HEADER_BYTES,
                    error))
        return false;
    json_auto_t *description = json_loadb(reader->payload.data, reader->payload.size, 0, NULL);
    reader->seen = (totals){0};
    if (!chunk_is(reader, "HEAD") || !description)
        return fail_corrupt("it has no header", error);
    /* The version has no checksum, so the header must confirm it. */
    if ((version == VERSION_WITH_NAMES) != (json_object_get(description, "row_names") != NULL))
        return fail_corrupt("its header does not fit its format version", error);
    if (!ac_header_from_json(header, description, error))
        return false;
    header->has_undo =
        version == VERSION_WITH_UNDO || json_is_true(json_object_get(description, "undo"));
    header->has_row_names = json_is_true(json_object_get(description, "row_names"));
    header->streams_names = header->has_row_names || header->names_on_request;
    json_t *patch = json_object_get(description, "patch");
    return !patch || read_patch_shape(patch, &header->patch, error);
}

static const char *take(const char **cursor, void *target, size_t size) {
    const char *start = *cursor;
    if (target && size)
        memcpy(target, start, size);
    *cursor += size;
    return start;
}

/* Each text ends with a NUL. */
static bool read_texts(const char *text, size_t size, ac_strings *texts, ac_error *error) {
    for (const char *end = text + size; text < end;) {
        size_t length = strnlen(text, (size_t)(end - text));
        if (!ac_strings_add_name(texts, text, length, error))
            return false;
        text += length + 1;
    }
    return true;
}

static bool read_row_names(const char *text, size_t size, ac_record *record, ac_error *error) {
    return read_texts(text, size, &record->row_keys, error) &&
           (record->row_keys.count == record->rows ||
            fail_corrupt("its names do not match its rows", error));
}

static bool take_labels(const char **cursor, const record_head *head, ac_record *record,
                        ac_error *error) {
    if (!read_texts(take(cursor, NULL, head->label_bytes), head->label_bytes, &record->labels,
                    error))
        return false;
    size_t count = record->labels.count;
    return (count == head->label_count && (count <= 1 || count == head->rows)) ||
           fail_corrupt("its labels do not match its rows", error);
}

static bool take_positions(const char **cursor, const record_head *head, size_t scales,
                           ac_record *record, ac_error *error) {
    if (!ac_record_place(record, head->width, head->height, error))
        return false;
    take(cursor, record->positions, record->rows * sizeof *record->positions);
    for (size_t row = 0; row < record->rows; row++) {
        ac_position at = record->positions[row];
        if (!(at.x >= 0 && at.x < (float)head->width && at.y >= 0 && at.y < (float)head->height &&
              at.scale < scales))
            return fail_corrupt("a position lies outside its image", error);
    }
    return true;
}

static bool take_undo(const char **cursor, ac_record *record, ac_error *error) {
    if (!ac_record_start_undo(record, error))
        return false;
    take(cursor, &record->units, sizeof record->units);
    take(cursor, record->undo, record->rows * sizeof *record->undo);
    for (size_t row = 0; row < record->rows; row++)
        if (!isfinite(record->undo[row].offset) || !isfinite(record->undo[row].scale))
            return fail_corrupt("a row's mean or length is not finite", error);
    return true;
}

static bool take_sparse(const char **cursor, const record_head *head, ac_record *record,
                        ac_error *error) {
    ac_csr *csr = &record->csr;
    if (!ac_csr_reserve(csr, head->rows, head->entries, error))
        return false;
    csr->rows = head->rows;
    csr->entries = head->entries;
    take(cursor, csr->ends, csr->rows * sizeof *csr->ends);
    take(cursor, csr->columns, csr->entries * sizeof *csr->columns);
    take(cursor, csr->values, csr->entries * sizeof *csr->values);
    return ac_csr_is_valid(csr, record->cols) ||
           fail_corrupt("its sparse rows are out of order or range", error);
}

static bool parse_record(acs_reader *reader, ac_record *record, ac_error *error) {
    const ac_header *header = &reader->base.header;
    const char *cursor = reader->payload.data;
    record_head head = {0};
    take(&cursor, &head, ac_min(sizeof head, reader->payload.size));
    size_t rows = head.rows;
    size_t size =
        sizeof head + head.key_bytes + head.label_bytes +
        (head.width ? rows * sizeof(ac_position) : 0) +
        (head.flags & HAS_UNDO ? sizeof(ac_signal_units) + rows * sizeof(ac_row_undo) : 0) +
        (head.flags & IS_SPARSE ? 4 * rows + 8 * (size_t)head.entries : 4 * rows * header->cols);
    bool has_names = head.flags & HAS_NAMES; /* they fill the rest of the payload */
    if (size > reader->payload.size || has_names != (size < reader->payload.size) || rows == 0 ||
        head.flags > (IS_SPARSE | HAS_UNDO | HAS_NAMES) ||
        (head.width != 0) != (header->scales != 0))
        return fail_corrupt("a record's sizes do not add up", error);

    record->rows = rows;
    record->cols = header->cols;
    record->sparse = head.flags & IS_SPARSE;
    ac_buffer_append(&record->key, take(&cursor, NULL, head.key_bytes), head.key_bytes);
    if (!ac_buffer_check(&record->key, error) || !take_labels(&cursor, &head, record, error) ||
        (head.width && !take_positions(&cursor, &head, header->scales, record, error)))
        return false;
    if (has_names && header->has_row_names &&
        !read_row_names(reader->payload.data + size, reader->payload.size - size, record, error))
        return false;
    if (head.flags & HAS_UNDO && !take_undo(&cursor, record, error))
        return false;
    if (record->sparse)
        return take_sparse(&cursor, &head, record, error);
    if (!ac_record_resize(record, rows, header->cols, error))
        return false;
    take(&cursor, record->values, ac_matrix_bytes(ac_record_matrix(record)));
    return true;
}

/* After an end record the input ends too, or holds another stream, as `cat` makes. */
static bool pass_end(acs_reader *reader, ac_error *error) {
    if (!chunk_is(reader, "END ") || reader->payload.size != sizeof(totals) ||
        memcmp(reader->payload.data, &reader->seen, sizeof(totals)) != 0)
        return fail_corrupt("its end record does not match the records read", error);
    bool at_end;
    if (!ac_input_at_end(reader->input, &at_end, error))
        return false;
    if (at_end)
        return ac_reader_end(&reader->base);
    AC_SCOPED(ac_header_free) ac_header header = {0};
    return read_start(reader, &header, error) &&
           ac_header_require_same(&header, &reader->base.header, error);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    acs_reader *reader = (acs_reader *)base;
    while (read_chunk(reader, UINT32_MAX, error)) {
        if (!chunk_is(reader, "ROWS")) {
            if (!pass_end(reader, error))
                break;
        } else if (parse_record(reader, record, error)) {
            reader->seen.records++;
            reader->seen.rows += record->rows;
            return true;
        } else {
            break;
        }
    }
    return !base->ended && ac_fail_in(error, "record %lu", reader->seen.records + 1);
}

static void release(ac_reader *base) {
    ac_buffer_free(&((acs_reader *)base)->payload);
}

static ac_reader *open_stream(ac_input *input, const ac_read_options *options, ac_error *error) {
    (void)options;
    acs_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return NULL;
    reader->input = input;
    return ac_reader_if(read_start(reader, &reader->base.header, error), &reader->base);
}

const ac_format ac_acs_format = {
    .name = "acs",
    .title = ".acs streams",
    .matches_binary = matches,
    .open = open_stream,
    .holds_labels = true,
    .holds_names = true,
    .holds_offsets = true,
    .start = write_start,
    .put = write_record,
    .finish = write_end,
};
