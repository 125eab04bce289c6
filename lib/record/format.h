/* What a data format provides. format/formats.c lists them. */
#ifndef AC_RECORD_FORMAT_H
#define AC_RECORD_FORMAT_H

#include "record/reader.h"

typedef struct ac_writer ac_writer;

/* Whether a file starts in a format. `head` holds `size` bytes, and is NUL-terminated at or after
 * them. */
typedef bool ac_format_test(const char *head, size_t size);

typedef struct {
    const char *name;  /* for --format, and as the extension; NULL if it is never written */
    const char *alias; /* another such name, or NULL; input.format takes either */
    const char *title; /* for lists of what is read; NULL if it is never read under this entry */

    /* Reading. Either test may be NULL. The reader borrows the input. */
    ac_format_test *matches_binary, *matches_text;
    ac_reader *(*open)(ac_input *input, const ac_read_options *options, ac_error *error);
    bool can_transpose; /* it holds a plain matrix, to which input.samples applies */

    /* Writing. All but `put` may be NULL. */
    bool is_text;
    bool holds_labels;
    bool holds_names;   /* of samples and columns */
    bool holds_offsets; /* it keeps numbers that have an offset exact; see record/offset.h */
    size_t state_size;
    bool (*start)(ac_writer *writer, ac_error *error);
    bool (*put)(ac_writer *writer, const ac_record *record, ac_error *error);
    bool (*finish)(ac_writer *writer, ac_error *error);
    void (*release)(ac_writer *writer);

    /* For a format with its own kind of label file: appends a record's labels. `first_row` counts
     * the rows before the record. */
    void (*append_labels)(ac_buffer *out, const ac_record *record, size_t first_row);
} ac_format;

#endif
