/* Writes records in any of the data formats. */
#ifndef AC_RECORD_WRITER_H
#define AC_RECORD_WRITER_H

#include "io/output.h"
#include "record/format.h"
#include "record/record.h"

struct ac_writer {
    const ac_format *format;
    ac_output *output;
    ac_header header;
    size_t records, rows; /* written so far */
    ac_buffer scratch;    /* for the format; empty at each `put` */
    void *state;          /* for the format; zeroed */

    ac_record restored; /* a record with its offsets added, for a format that holds none */
    ac_arena arena;
    float *row;
    uint32_t *columns;
};

/* Refuses a terminal, unless the format is text. It may be NULL for safetensors. */
bool ac_require_writable_as(const ac_output *output, const ac_format *format, ac_error *error);

/* Starts writing. The caller keeps and commits the output. */
ac_writer *ac_writer_open(ac_output *output, const ac_format *format, const ac_header *header,
                          ac_error *error);

bool ac_writer_put(ac_writer *writer, const ac_record *record, ac_error *error);

/* Writes what ends the format. */
bool ac_writer_finish(ac_writer *writer, ac_error *error);

void ac_writer_close(ac_writer **writer);
#define AC_WRITER AC_SCOPED(ac_writer_close) ac_writer

/* Writes a whole matrix, with a label for each row or none. */
bool ac_write_rows(ac_output *output, const ac_format *format, const ac_header *header,
                   ac_matrix matrix, const ac_strings *labels, ac_error *error);

/* The same for plain rows. */
bool ac_write_matrix(ac_output *output, const ac_format *format, ac_matrix matrix, ac_error *error);

/* For formats: writes a record's rows in full, as float32. */
bool ac_write_dense_rows(ac_writer *writer, const ac_record *record, ac_error *error);

/* For formats: a row in full, valid until the next call. */
const float *ac_writer_row(ac_writer *writer, const ac_record *record, size_t row);

/* For formats: a row's nonzeros, valid until the next call. */
ac_sparse_row ac_writer_nonzeros(ac_writer *writer, const ac_record *record, size_t row);

#endif
