/* What a run of records holds, and which stages made it. */
#ifndef AC_RECORD_HEADER_H
#define AC_RECORD_HEADER_H

#include "base/json.h"
#include "io/array.h"
#include "record/column_info.h"

enum { AC_MAX_COLS = 1 << 28, AC_MAX_SCALES = 256 };

typedef enum {
    AC_ROWS, /* plain rows, such as those of a CSV file or an array */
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

static inline size_t ac_shape_values(ac_shape shape) {
    return shape.height * shape.width * shape.channels;
}

typedef struct {
    ac_content content;
    size_t cols;
    ac_shape shape;
    size_t rank, axes[AC_MAX_RANK]; /* of the array that the rows came from, if any; never stored */
    ac_element element;             /* that array's type; never stored */
    size_t white;                   /* the value of a white pixel, if it is not 1 */
    bool grouped;          /* a record is one sample, such as an image; otherwise each row is one */
    size_t scales;         /* how many patch sizes the positions tell apart; 0 without positions */
    size_t expected;       /* samples, for progress only; 0 if unknown */
    bool has_gaps;         /* dense rows may hold NaN, for values that are missing; never stored */
    bool has_row_names;    /* a record's `row_keys` name its rows */
    bool has_keys;         /* those names come from input.key_column, and are always written */
    bool labels_are_names; /* the column that names the rows was also taken for their labels */
    bool names_on_request; /* the columns' names are written only with --names */
    bool streams_names;    /* an .acs stream keeps all the names even without --names */
    bool shows_names;      /* for a writer: --names was given */
    /* `has_undo` and `patch` are stored in streams, but not in models. */
    bool has_undo;           /* records may have an undo */
    ac_shape patch;          /* of the patches that the rows are, or are the codes of */
    json_t *missing_words;   /* input.missing_words, which labels keep; NULL for the usual ones */
    json_t *lineage;         /* the stages that made the data, first to last; NULL if unknown */
    ac_column_info *columns; /* NULL if the file said nothing about them */
} ac_header;

/* Whether each record is a sequence of rows, such as the frames of an utterance. */
static inline bool ac_has_utterances(const ac_header *header) {
    return header->grouped && header->cols && !header->scales && header->content != AC_POOLED &&
           header->content != AC_QUESTIONS;
}

/* Whether some values stand for categories, dates or times, which a model must encode. */
static inline bool ac_has_types(const ac_header *header) {
    return header->columns && header->columns->types;
}

/* Fails unless a row may have this many values. */
bool ac_check_cols(size_t cols, ac_error *error);

/* A copy that shares the lineage and the columns. Free each with ac_header_free(). */
ac_header ac_header_copy(const ac_header *header);

/* For a header whose rows stand for those of `input`, one for one. */
void ac_inherit_row_names(ac_header *header, const ac_header *input);

/* The header of what a stage makes from `input`. Takes over `stage`, an object with
 * its settings. */
ac_header ac_header_derive(const ac_header *input, ac_content content, size_t cols, json_t *stage);

/* For a header that does not share its columns yet; see record/offset.h. */
bool ac_header_set_offset(ac_header *header, size_t column, double offset, ac_error *error);

void ac_header_free(ac_header *header);

/* As a new object, without `expected`, `has_undo` and `patch`. */
json_t *ac_header_to_json(const ac_header *header);

/* Reads and validates such an object. */
bool ac_header_from_json(ac_header *header, json_t *object, ac_error *error);

/* Fails, describing the difference, unless records with these two headers can be joined. */
bool ac_header_require_same(const ac_header *header, const ac_header *earlier, ac_error *error);

/* Fails if the types or offsets of their columns differ, or if both name them and some name is in a
 * different place. */
bool ac_require_same_columns(const ac_header *header, const ac_header *earlier, ac_error *error);

#endif
