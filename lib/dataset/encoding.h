/* Turns a table's numbers, categories, dates and missing cells into the features of a model.
 *
 * An encoding is stored in the model as JSON, which docs/tables.md describes. */
#ifndef AC_DATASET_ENCODING_H
#define AC_DATASET_ENCODING_H

#include "dataset/table.h"

/* Whether a model of data with this header needs an encoding. */
static inline bool ac_needs_encoding(const ac_header *header) {
    return header->has_gaps || ac_has_types(header);
}

/* Fits a new encoding to the table's training rows, or returns NULL. */
json_t *ac_fit_encoding(const ac_table *table, ac_error *error);

/* Replaces a header's columns with a copy that has only the levels that the encoding keeps. */
bool ac_keep_encoded_levels(ac_header *header, const json_t *encoding, ac_error *error);

enum { AC_MAX_CELL_FEATURES = 5 };

/* Writes the features of a value that is not a category, and returns how many there are. */
size_t ac_cell_features(ac_column_type type, float value,
                        double features[static AC_MAX_CELL_FEATURES]);

typedef struct ac_column_encoder ac_column_encoder;

/* An encoding that is ready for the rows of some data. Zero-initialize to get an empty one. */
typedef struct {
    ac_column_encoder *columns;
    size_t count, width; /* the values of a row, and its features */
    bool *is_bounded;    /* by feature: it is a flag, a one-hot value, a sine or a cosine */
    bool widens;         /* some column gives more than one feature, or is not a number */
    ac_arena arena;
} ac_encoder;

#define AC_ENCODER AC_SCOPED(ac_encoder_free) ac_encoder

/* Validates the encoding. The data's levels are matched to its own by their text. */
bool ac_encoder_init(ac_encoder *encoder, const json_t *encoding, const ac_header *data,
                     ac_error *error);

/* A cell is novel if its category has no feature of its own, or if its number lies beyond the
 * training range by more than that range's width. */
typedef struct {
    size_t missing, novel;
} ac_novelty;

typedef struct {
    size_t rows;
    size_t filled;         /* missing cells */
    size_t others;         /* categories without a feature of their own */
    ac_novelty *by_column; /* optional */
} ac_encoding_counts;

/* Adds to `counts`. `values` and `features` may be the same array, unless the encoder widens. */
void ac_encode_row(const ac_encoder *encoder, const float *values, float *features,
                   ac_encoding_counts *counts);

/* Replaces the table's rows with their features. */
bool ac_encode_table(const ac_encoder *encoder, ac_table *table, ac_encoding_counts *counts,
                     ac_error *error);

/* Warns of each column whose cells are mostly novel. The counts must have `by_column`. */
void ac_warn_of_novel_columns(const json_t *encoding, const ac_encoding_counts *counts);

void ac_encoder_free(ac_encoder *encoder);

#endif
