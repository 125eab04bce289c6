/* The unit in which data moves between formats and stages. */
#ifndef AC_RECORD_RECORD_H
#define AC_RECORD_RECORD_H

#include "base/strings.h"
#include "linalg/csr.h"
#include "linalg/matrix.h"
#include "record/header.h"

/* The centre of a patch in pixels, and which patch size it has. */
typedef struct {
    float x, y;
    uint32_t scale;
} ac_position;

/* The undo of a row's centring and scaling: the original is offset + scale * row. */
typedef struct {
    float offset, scale;
} ac_row_undo;

/* How the image or sound that patches came from was stored. Each is 0 where it does not apply. */
typedef struct {
    uint32_t white; /* the stored value of a white pixel */
    uint32_t rate;  /* samples in a second */
    uint32_t bits;  /* of a sound's samples, if they were whole numbers */
} ac_signal_units;

/* Generates rows on demand, for a record that is too large to hold. */
typedef struct ac_row_maker ac_row_maker;
struct ac_row_maker {
    /* The row lasts until the next call. Asking in order is fastest. */
    const float *(*row)(ac_row_maker *maker, size_t row);
};

/* Zero-initialize to get an empty one. Reusing a record reuses its memory. */
typedef struct {
    ac_buffer key;       /* names an image or utterance; for an image file, its path */
    ac_strings labels;   /* none, one for all rows, or one for each */
    ac_strings row_keys; /* none, or one for each row: its name, or its image's path */
    size_t rows, cols;
    size_t first_row; /* in a chain: how many rows its reader gave before this record */
    bool sparse;
    ac_csr csr;             /* the rows, if sparse */
    float *values;          /* the rows, if dense */
    ac_row_maker *maker;    /* replaces `values`; only writers accept such a record */
    uint32_t width, height; /* of the image that `positions` lie in; 0 without positions */
    ac_position *positions;
    bool has_undo; /* `undo` has an entry for each row, and `units` is set */
    ac_row_undo *undo;
    ac_signal_units units;
    ac_buffer file_bytes; /* an image file that came through a pipe */
    size_t value_capacity, position_capacity, undo_capacity;
} ac_record;

#define AC_RECORD AC_SCOPED(ac_record_free) ac_record

void ac_record_clear(ac_record *record);
void ac_record_free(ac_record *record);

/* Makes the record dense with this size. Rows already there stay if `cols` is unchanged. */
bool ac_record_resize(ac_record *record, size_t rows, size_t cols, ac_error *error);

/* Makes room for a position for each row. */
bool ac_record_place(ac_record *record, size_t width, size_t height, ac_error *error);

/* Gives each row the identity undo, unless the record has one already. */
bool ac_record_start_undo(ac_record *record, ac_error *error);

/* Copies the key, the labels and the rows' names. */
bool ac_record_copy_names(ac_record *to, const ac_record *from, ac_error *error);

/* Copies the key, the labels, the positions and the undo, to a record with as many rows. */
bool ac_record_copy_tags(ac_record *to, const ac_record *from, ac_error *error);

/* Appends one row's values. Sparse rows stay so, unless the record has dense ones already; dense
 * rows cannot follow sparse ones. */
bool ac_record_append_row(ac_record *to, const ac_record *from, size_t row, ac_error *error);

/* The same with the row's label and key. */
bool ac_record_append_sample(ac_record *to, const ac_record *from, size_t row, ac_error *error);

/* Writes one row in full, dense or not. */
void ac_record_get_row(const ac_record *record, size_t row, float *values);

/* The label of a row, or NULL. */
const char *ac_record_label(const ac_record *record, size_t row);

/* The rows of a dense record. */
static inline ac_matrix ac_record_matrix(const ac_record *record) {
    return (ac_matrix){record->values, record->rows, record->cols};
}

static inline size_t ac_record_samples(const ac_header *header, const ac_record *record) {
    return header->grouped ? 1 : record->rows;
}

/* How many rows a reader puts in one record of plain rows: about 4 MB at most. */
static inline size_t ac_block_rows(size_t cols) {
    return ac_max(1, ac_min(1024, (1 << 20) / ac_max(cols, 1)));
}

/* Sparse rows have the same limit, as a later stage may make them dense. */
static inline bool ac_is_full_block(const ac_record *record) {
    return record->rows >= ac_block_rows(record->cols);
}

/* Takes records one at a time, in order. */
typedef struct {
    bool (*put)(void *context, const ac_record *record, ac_error *error);
    void *context;
} ac_sink;

#endif
