#include "format/formats.h"

#include "base/list_text.h"
#include "base/log.h"
#include "format/acs.h"
#include "format/cifar.h"
#include "format/csv.h"
#include "format/foreign.h"
#include "format/idx.h"
#include "format/kaldi.h"
#include "format/libsvm.h"
#include "format/npy.h"
#include "format/npz.h"
#include "format/questions.h"
#include "format/reorder.h"
#include "format/tensor.h"
#include "format/transpose.h"
#include "io/extensions.h"

#include <string.h>

enum { HEAD_BYTES = 1 << 14 };

/* A file is read by the first format that matches it, so weak tests come late. Any text is CSV. */
static const ac_format *const formats[] = {
    &ac_acs_format,    &ac_npy_format,   &ac_npz_format,
    &ac_tensor_format, &ac_idx_format,   &ac_question_lines_format,
    &ac_libsvm_format, &ac_kaldi_format, &ac_cifar_format,
    &ac_csv_format,    &ac_tsv_format,
};

void ac_append_read_formats(ac_buffer *out) {
    ac_list_text list = {.out = out, .conjunction = "or"};
    for (size_t i = 0; i < AC_COUNT(formats); i++)
        if (formats[i]->title)
            ac_list_text_add(&list, formats[i]->title);
    ac_list_text_end(&list);
}

void ac_append_write_formats(ac_buffer *out) {
    ac_list_text list = {.out = out, .conjunction = "or"};
    for (size_t i = 0; i < AC_COUNT(formats); i++)
        if (formats[i]->name)
            ac_list_text_add(&list, formats[i]->name);
    ac_list_text_end(&list);
}

static bool is_named(const ac_format *format, const char *name) {
    return (format->name && strcasecmp(name, format->name) == 0) ||
           (format->alias && strcasecmp(name, format->alias) == 0);
}

/* Among those that are written. */
static const ac_format *format_named(const char *name) {
    for (size_t i = 0; i < AC_COUNT(formats); i++)
        if (formats[i]->name && is_named(formats[i], name))
            return formats[i];
    return NULL;
}

/* The number of bytes before the first control character that text never has. */
static size_t text_length(const char *head, size_t size) {
    size_t length = 0;
    while (length < size && (unsigned char)head[length] >= '\t')
        length++;
    return length;
}

/* The index of the first format that matches, or the table's length if there is none. */
static size_t find_matching(const char *head, size_t size, bool is_text) {
    for (size_t i = 0; i < AC_COUNT(formats); i++) {
        ac_format_test *matches = is_text ? formats[i]->matches_text : formats[i]->matches_binary;
        if (matches && matches(head, size))
            return i;
    }
    return AC_COUNT(formats);
}

const char *ac_peek_head(ac_input *input, size_t *size, bool *is_text, ac_error *error) {
    *is_text = false;
    const char *head = ac_input_peek(input, HEAD_BYTES, size, error);
    if (!head || !ac_refuse_foreign_format(head, *size, error))
        return NULL;
    if (find_matching(head, *size, false) < AC_COUNT(formats))
        return head;
    if (!ac_input_as_text(input, error))
        return NULL;
    head = ac_input_peek(input, HEAD_BYTES, size, error);
    *is_text = head && *size > 0 && text_length(head, *size) == *size;
    return head;
}

static ac_reader *open_as(const ac_format *format, ac_input *input, const ac_read_options *options,
                          ac_error *error) {
    bool wants_columns = options->samples == AC_SAMPLES_IN_COLUMNS;
    /* Streams and models know their own layout, so one config can serve a whole pipeline. */
    bool is_ours = format == &ac_acs_format || format == &ac_tensor_format;
    if (wants_columns && !format->can_transpose && !is_ours)
        ac_warn("input.samples=columns has no effect on %s, where the format says what a sample is",
                format->title);
    ac_reader *reader = wants_columns && format->can_transpose
                            ? ac_transpose_open(format, input, options, error)
                            : format->open(input, options, error);
    return ac_reorder_open(reader, options->reference, error);
}

/* A stream is never mistaken, and stays one, so that one config can serve a whole pipeline. */
static ac_reader *open_as_named(ac_input *input, const ac_read_options *options, ac_error *error) {
    size_t size;
    const char *head = ac_input_peek(input, HEAD_BYTES, &size, error);
    if (!head)
        return NULL;
    bool is_stream = ac_acs_format.matches_binary(head, size);
    AC_BUFFER known = {0};
    ac_list_text list = {.out = &known, .conjunction = "or"};
    for (size_t i = 0; i < AC_COUNT(formats); i++) {
        if (is_named(formats[i], options->format))
            return open_as(is_stream ? &ac_acs_format : formats[i], input, options, error);
        ac_list_text_add(&list, formats[i]->name ? formats[i]->name : formats[i]->alias);
    }
    ac_list_text_end(&list);
    ac_error_set(error, AC_BAD_USAGE, "input.format must be %s, not '%s'", ac_buffer_text(&known),
                 options->format);
    return NULL;
}

ac_reader *ac_rows_open(ac_input *input, const ac_read_options *options, ac_error *error) {
    if (options->format)
        return open_as_named(input, options, error);
    size_t size;
    bool is_text;
    const char *head = ac_peek_head(input, &size, &is_text, error);
    if (!head)
        return NULL;
    size_t place = find_matching(head, size, is_text);
    if (place < AC_COUNT(formats))
        return open_as(formats[place], input, options, error);
    if (size == 0) {
        ac_error_set(error, AC_BAD_DATA, "it is empty, so there are no samples");
        return NULL;
    }
    size_t text = text_length(head, size);
    if (memchr(head, '\n', text) && text > 16) {
        ac_error_set(error, AC_BAD_DATA,
                     "it is not in a known data format: it starts as text, but byte %zu is a NUL "
                     "or another control character",
                     text + 1);
        return NULL;
    }
    AC_BUFFER known = {0};
    ac_append_read_formats(&known);
    ac_error_set(error, AC_BAD_DATA,
                 "it is not in a known data format, or its first bytes are corrupt; rows are read "
                 "from %s, and input.format can name one",
                 ac_buffer_text(&known));
    return NULL;
}

const ac_format *ac_write_format_for(const char *path, const char *name, ac_error *error) {
    const ac_format *format = format_named(name ? name : ac_extension(path));
    if (format)
        return format;
    AC_BUFFER known = {0};
    ac_append_write_formats(&known);
    if (!name)
        return ac_check_extension(path, ac_buffer_text(&known), error) ? &ac_acs_format : NULL;
    ac_error_set(error, AC_BAD_USAGE, "cannot write data as '%s'; choose %s", name,
                 ac_buffer_text(&known));
    return NULL;
}

bool ac_weights_format_for(const char *path, const char *name, const ac_format *fallback,
                           const ac_format **format, ac_error *error) {
    *format = NULL;
    if (strcasecmp(name ? name : ac_extension(path), "safetensors") == 0)
        return true;
    *format = ac_write_format_for(path, name, error);
    if (!*format)
        return false;
    if (!name && !format_named(ac_extension(path)))
        *format = fallback;
    return true;
}
