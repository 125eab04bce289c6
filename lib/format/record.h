/* The unit in which data moves between formats and stages, and the header that describes a run of
 * them. */
#ifndef AC_FORMAT_RECORD_H
#define AC_FORMAT_RECORD_H

#include "base/json.h"
#include "base/strings.h"
#include "linalg/csr.h"
#include "linalg/matrix.h"

enum { AC_MAX_COLS = 1 << 28, AC_MAX_SCALES = 256 };

typedef enum {
    AC_ROWS, /* anything from outside */
    AC_SIFT,
    AC_PATCHES,
    AC_CODES,
    AC_POOLED,
    AC_FRAMES,
    AC_QUESTIONS, /* see questions.h */
    /* Files not yet decoded. These have no columns, and are never stored. */
    AC_IMAGE_FILES,
    AC_AUDIO_FILES,

} ac_content;

/* By ac_content; NULL-terminated. */
extern const char *const ac_content_names[];

/* The layout of a row that is a picture; all 0 otherwise. */
typedef struct {
    size_t height, width, channels;
} ac_shape;

typedef struct {
    ac_content content;
    size_t cols;
    ac_shape shape;
    size_t white;    /* the value of a white pixel, if it is not 1 */
    bool grouped;    /* a record is one sample, such as an image; otherwise each row is one */
    size_t scales;   /* how many patch sizes the positions tell apart; 0 without positions */
    size_t expected; /* samples, for progress only; 0 if unknown */
    json_t *lineage; /* the stages that made the data, first to last; NULL if unknown */
    /* What a text file said of its columns, or NULL: their "names" and the "label" column's, or
     * LIBSVM's "first_index". */
    json_t *columns;
} ac_header;

/* Whether each record is a sequence of rows, such as the frames of an utterance. */
static inline bool ac_has_utterances(const ac_header *header) {
    return header->grouped && header->cols && !header->scales && header->content != AC_POOLED &&
           header->content != AC_QUESTIONS;
}

/* Fails unless a row may have this many values. */
bool ac_check_cols(size_t cols, ac_error *error);

/* A copy that shares the JSON values. Free each with ac_header_free(). */
ac_header ac_header_copy(const ac_header *header);

/* The header of what a stage makes from `input`. Takes over `stage`, an object with its settings.
 */
ac_header ac_header_derive(const ac_header *input, ac_content content, size_t cols, json_t *stage);

void ac_header_free(ac_header *header);

/* As a new object, without `expected`. */
json_t *ac_header_to_json(const ac_header *header);

/* Reads and validates such an object. */
bool ac_header_from_json(ac_header *header, json_t *object, ac_error *error);

/* Fails, giving both sides, unless records of the two may follow each other. */
bool ac_header_require_same(const ac_header *header, const ac_header *earlier, ac_error *error);

/* Fails if both name their columns, and some name is in a different place. */
bool ac_require_same_columns(const ac_header *header, const ac_header *earlier, ac_error *error);

/* The centre of a patch in pixels, and which patch size it has. */
typedef struct {
    float x, y;
    uint32_t scale;
} ac_position;

/* Zero-initialize to get an empty one. Reusing a record reuses its memory. */
typedef struct {
    ac_buffer key;       /* names an image or utterance; for an image file, its path */
    ac_strings labels;   /* none, one for all rows, or one for each */
    ac_strings row_keys; /* for rows that are image files: their paths; never stored */
    size_t rows, cols;
    bool sparse;
    ac_csr csr;             /* the rows, if sparse */
    float *values;          /* the rows, if dense */
    uint32_t width, height; /* of the image that `positions` lie in; 0 without positions */
    ac_position *positions;
    ac_buffer file_bytes; /* an image file that came through a pipe */
    size_t value_capacity, position_capacity;
} ac_record;

#define AC_RECORD AC_SCOPED(ac_record_free) ac_record

void ac_record_clear(ac_record *record);
void ac_record_free(ac_record *record);

/* Makes the record dense with this size. Rows already there stay if `cols` is unchanged. */
bool ac_record_resize(ac_record *record, size_t rows, size_t cols, ac_error *error);

/* Makes room for a position for each row. */
bool ac_record_place(ac_record *record, size_t width, size_t height, ac_error *error);

/* Copies the key and the labels. */
bool ac_record_copy_names(ac_record *to, const ac_record *from, ac_error *error);

/* Copies the key, the labels and the positions, to a record with as many rows. */
bool ac_record_copy_tags(ac_record *to, const ac_record *from, ac_error *error);

/* Appends one row's values. Sparse rows stay so, unless the record has dense ones already; dense
 * rows cannot follow sparse ones. */
bool ac_record_append_row(ac_record *to, const ac_record *from, size_t row, ac_error *error);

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
