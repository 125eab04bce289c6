#include "format/cifar.h"

enum {
    SIDE = 32,
    CHANNELS = 3,
    PIXELS = SIDE * SIDE,
    VALUES = PIXELS * CHANNELS,
    IMAGE_BYTES = 1 + VALUES,
    CLASSES = 10
};

/* The format has no signature, so this looks for labels below 10 at every image's start. */
static bool matches(const char *head, size_t size) {
    bool has_control_bytes = false; /* or it could be a table with tabs */
    for (size_t at = 0; at < size; at++) {
        unsigned char byte = (unsigned char)head[at];
        if (at % IMAGE_BYTES == 0 && byte >= CLASSES)
            return false;
        has_control_bytes |= byte < '\t' || byte >= 0x80;
    }
    return size >= IMAGE_BYTES && has_control_bytes;
}

typedef struct {
    ac_reader base;
    ac_input *input;
    size_t count;
} cifar_reader;

static bool read_image(cifar_reader *reader, ac_record *record, ac_error *error) {
    unsigned char bytes[IMAGE_BYTES];
    if (!ac_input_read(reader->input, bytes, sizeof bytes, error))
        return false;
    if (bytes[0] >= CLASSES)
        return ac_fail(error, AC_BAD_DATA, "its label is %d, above 9", bytes[0]);
    if (!ac_record_resize(record, record->rows + 1, VALUES, error))
        return false;
    float *values = ac_row(ac_record_matrix(record), record->rows - 1);
    for (size_t pixel = 0; pixel < PIXELS; pixel++)
        for (size_t channel = 0; channel < CHANNELS; channel++)
            *values++ = bytes[1 + channel * PIXELS + pixel];
    return ac_strings_add(&record->labels, (char[]){(char)('0' + bytes[0]), '\0'}, error);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    cifar_reader *reader = (cifar_reader *)base;
    while (!ac_is_full_block(record)) {
        bool at_end;
        if (!ac_input_at_end(reader->input, &at_end, error) ||
            (!at_end && !read_image(reader, record, error)))
            return ac_fail_in(error, "CIFAR image %zu, at byte %zu", reader->count + 1,
                              reader->count * IMAGE_BYTES);
        if (at_end)
            break;
        reader->count++;
    }
    return record->rows > 0 || ac_reader_end(base);
}

static ac_reader *open_batch(ac_input *input, const ac_read_options *options, ac_error *error) {
    (void)options;
    cifar_reader *reader = ac_reader_new(sizeof *reader, next, NULL, error);
    if (!reader)
        return NULL;
    size_t bytes = ac_input_remaining(input);
    reader->input = input;
    reader->base.header = (ac_header){AC_ROWS,
                                      VALUES,
                                      {SIDE, SIDE, CHANNELS},
                                      .white = UINT8_MAX,
                                      .expected = bytes == SIZE_MAX ? 0 : bytes / IMAGE_BYTES};
    return &reader->base;
}

const ac_format ac_cifar_format = {
    .alias = "cifar", .title = "CIFAR-10 batches", .matches_binary = matches, .open = open_batch};
