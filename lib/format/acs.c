#include "format/acs.h"

#include "format/acs_layout.h"
#include "io/bytes.h"

#include <math.h>
#include <string.h>

typedef struct {
    ac_reader base;
    ac_input *input;
    chunk_head head;
    ac_buffer payload;
    totals seen;
} acs_reader;

static bool matches(const char *head, size_t size) {
    /* A stream that is cut inside its signature is still recognized, and reported as cut. */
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
    .start = ac_acs_write_start,
    .put = ac_acs_write_record,
    .finish = ac_acs_write_end,
};
