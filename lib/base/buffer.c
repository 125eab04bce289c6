#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *ac_buffer_extend(ac_buffer *buffer, size_t size) {
    ac_error ignored;
    if (size >= SIZE_MAX - buffer->size ||
        !AC_GROW(buffer->data, buffer->capacity, buffer->size + size + 1, &ignored)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void ac_buffer_append(ac_buffer *buffer, const void *bytes, size_t size) {
    char *end = ac_buffer_extend(buffer, size);
    if (end && size)
        memcpy(end, bytes, size);
}

void ac_buffer_printf(ac_buffer *buffer, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    ac_buffer_append(buffer, text, (size_t)length);
    free(text);
}

/* The length of the well-formed character at `bytes` (RFC 3629), or 0. */
static size_t character_length(const unsigned char *bytes, size_t size) {
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return lead != 0;
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || length > size)
        return 0;
    unsigned code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void ac_buffer_append_utf8(ac_buffer *buffer, const char *text, size_t size) {
    size_t start = 0;
    for (size_t at = 0; at < size;) {
        size_t length = character_length((const unsigned char *)text + at, size - at);
        if (length == 0) {
            ac_buffer_append(buffer, text + start, at - start);
            ac_buffer_printf(buffer, "\\x%02x", (unsigned char)text[at]);
            start = at + 1;
        }
        at += ac_max(length, 1);
    }
    ac_buffer_append(buffer, text + start, size - start);
}

void ac_buffer_truncate(ac_buffer *buffer, size_t size) {
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

bool ac_buffer_check(const ac_buffer *buffer, ac_error *error) {
    return !buffer->failed || ac_fail_memory(error);
}

void ac_buffer_free(ac_buffer *buffer) {
    free(buffer->data);
    *buffer = (ac_buffer){0};
}
