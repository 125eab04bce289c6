/* A growing run of bytes or text. */
#ifndef AC_BASE_BUFFER_H
#define AC_BASE_BUFFER_H

#include "base/memory.h"

/* Zero-initialize to get an empty one. The bytes are always followed by a NUL. A failed append is
 * remembered, so that a run of them needs one check. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} ac_buffer;

#define AC_BUFFER AC_SCOPED(ac_buffer_free) ac_buffer

/* Adds `size` uninitialized bytes and returns them, or NULL. */
char *ac_buffer_extend(ac_buffer *buffer, size_t size);

void ac_buffer_append(ac_buffer *buffer, const void *bytes, size_t size);
void ac_buffer_printf(ac_buffer *buffer, const char *format, ...) AC_PRINTF(2);

/* Appends text as valid UTF-8: other bytes, and NUL, are spelled \xNN. */
void ac_buffer_append_utf8(ac_buffer *buffer, const char *text, size_t size);

/* Keeps only the first `size` bytes. */
void ac_buffer_truncate(ac_buffer *buffer, size_t size);

/* The contents as a string; never NULL. */
static inline const char *ac_buffer_text(const ac_buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

/* Fails if any append did. */
bool ac_buffer_check(const ac_buffer *buffer, ac_error *error);

void ac_buffer_free(ac_buffer *buffer);

#endif
