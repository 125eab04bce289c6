#include "dataset/encoding.h"

#include "base/log.h"
#include "base/memory_limit.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_FEATURE = -1 };

struct ac_column_encoder {
    ac_column_type type;
    size_t first, count; /* its features, without the flag */
    bool has_flag;
    float fills[AC_MAX_CELL_FEATURES];
    double lowest, highest; /* a number outside these is novel */
    int *slots;             /* by the data's level: which of the features is 1 */
    size_t slot_count;
    int other; /* the same for any other level */
};

static size_t put_cycle(double *features, double share) {
    features[0] = sin(2 * M_PI * share);
    features[1] = cos(2 * M_PI * share);
    return 2;
}

size_t ac_cell_features(ac_column_type type, float value,
                        double features[static AC_MAX_CELL_FEATURES]) {
    if (type == AC_TIME_COLUMN)
        return put_cycle(features, value / 86400.0);
    features[0] = value;
    if (type != AC_DATE_COLUMN)
        return 1;
    return 1 + put_cycle(features + 1, value / 365.2425) + put_cycle(features + 3, value / 7.0);
}

static bool match_levels(ac_column_encoder *column, const json_t *entry, const json_t *data_levels,
                         ac_arena *arena) {
    const json_t *kept = json_object_get(entry, "levels");
    bool has_other = json_is_true(json_object_get(entry, "other"));
    column->count = json_array_size(kept) + has_other;
    column->other = has_other ? (int)json_array_size(kept) : NO_FEATURE;
    column->slot_count = json_object_size(data_levels);
    column->slots = AC_NEW(arena, int, column->slot_count);
    if (!column->slots)
        return false;
    for (size_t level = 0; level < column->slot_count; level++)
        column->slots[level] = column->other;
    for (size_t i = 0; i < json_array_size(kept); i++) {
        const char *text = json_string_value(json_array_get(kept, i));
        const json_t *level = text ? json_object_get(data_levels, text) : NULL;
        if (level && (size_t)json_integer_value(level) < column->slot_count)
            column->slots[json_integer_value(level)] = (int)i;
    }
    return true;
}

static void set_usual_range(ac_column_encoder *column, const json_t *range) {
    double low = json_number_value(json_array_get(range, 0));
    double high = json_number_value(json_array_get(range, 1));
    double margin = range ? high - low + 1e-6 * fabs(high) : INFINITY;
    column->lowest = low - margin;
    column->highest = high + margin;
}

static bool fail_invalid(ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "the model's encoding does not fit the columns of the data");
}

bool ac_encoder_init(ac_encoder *encoder, const json_t *encoding, const ac_header *data,
                     ac_error *error) {
    const json_t *entries = json_object_get(encoding, "columns");
    if (json_array_size(entries) != data->cols)
        return fail_invalid(error);
    encoder->count = data->cols;
    encoder->columns = AC_NEW(&encoder->arena, ac_column_encoder, encoder->count);
    for (size_t i = 0; encoder->columns && i < encoder->count; i++) {
        const json_t *entry = json_array_get(entries, i);
        ac_column_encoder *column = &encoder->columns[i];
        *column = (ac_column_encoder){ac_value_type(data->columns, i), encoder->width,
                                      .has_flag = json_is_true(json_object_get(entry, "flag"))};
        if (strcmp(ac_json_get_text(entry, "type"), ac_column_type_names[column->type]) != 0)
            return fail_invalid(error);
        if (column->type != AC_CATEGORY_COLUMN)
            column->count = ac_cell_features(column->type, 0, (double[AC_MAX_CELL_FEATURES]){0});
        else if (!match_levels(column, entry, ac_value_levels(data->columns, i), &encoder->arena))
            break;
        for (size_t k = 0; k < AC_MAX_CELL_FEATURES; k++)
            column->fills[k] =
                (float)json_number_value(json_array_get(json_object_get(entry, "fill"), k));
        set_usual_range(column, json_object_get(entry, "range"));
        encoder->width += column->count + column->has_flag;
        encoder->widens |= column->type != AC_NUMBER_COLUMN || column->has_flag;
    }
    encoder->is_bounded = AC_NEW(&encoder->arena, bool, encoder->width);
    if (!ac_arena_check(&encoder->arena, error))
        return false;
    memset(encoder->is_bounded, true, encoder->width);
    for (size_t i = 0; i < encoder->count; i++)
        if (encoder->columns[i].type == AC_NUMBER_COLUMN ||
            encoder->columns[i].type == AC_DATE_COLUMN)
            encoder->is_bounded[encoder->columns[i].first] = false;
    return ac_check_cols(encoder->width, error);
}

/* Returns whether the value is a category without a feature of its own. */
static bool encode_category(const ac_column_encoder *column, float value, float *features) {
    memset(features, 0, column->count * sizeof *features);
    if (isnan(value))
        return false;
    int slot = value >= 0 && value < (float)column->slot_count ? column->slots[(size_t)value]
                                                               : column->other;
    if (slot != NO_FEATURE)
        features[slot] = 1;
    return slot == column->other;
}

/* Returns whether the value is novel. */
static bool encode_cell(const ac_column_encoder *column, float value, float *features) {
    if (column->type == AC_CATEGORY_COLUMN)
        return encode_category(column, value, features);
    if (isnan(value)) {
        memcpy(features, column->fills, column->count * sizeof *features);
    } else if (column->type == AC_NUMBER_COLUMN) {
        *features = value;
    } else {
        double exact[AC_MAX_CELL_FEATURES];
        size_t count = ac_cell_features(column->type, value, exact);
        for (size_t k = 0; k < count; k++)
            features[k] = (float)exact[k];
    }
    return value < column->lowest || value > column->highest;
}

void ac_encode_row(const ac_encoder *encoder, const float *values, float *features,
                   ac_encoding_counts *counts) {
    counts->rows++;
    for (size_t i = 0; i < encoder->count; i++) {
        const ac_column_encoder *column = &encoder->columns[i];
        float value = values[i];
        float *own = features + column->first;
        bool is_missing = isnan(value);
        bool is_novel = encode_cell(column, value, own);
        if (column->has_flag)
            own[column->count] = is_missing;
        if (!is_missing && !is_novel)
            continue;
        counts->filled += is_missing;
        counts->others += is_novel && column->type == AC_CATEGORY_COLUMN;
        if (counts->by_column) {
            counts->by_column[i].missing += is_missing;
            counts->by_column[i].novel += is_novel;
        }
    }
}

bool ac_encode_table(const ac_encoder *encoder, ac_table *table, ac_encoding_counts *counts,
                     ac_error *error) {
    ac_matrix values = table->rows;
    ac_matrix features = {encoder->widens ? NULL : values.data, values.rows, encoder->width};
    size_t size = ac_product(features.rows, features.cols);
    size_t capacity = 0;
    if (encoder->widens &&
        (!ac_require_memory(ac_product(size, sizeof(float)), error,
                            "holding %zu rows of %zu features", features.rows, features.cols) ||
         !AC_GROW(features.data, capacity, size, error)))
        return false;
    for (size_t row = 0; row < values.rows; row++)
        ac_encode_row(encoder, ac_row(values, row), ac_row(features, row), counts);
    if (encoder->widens) {
        free(values.data);
        table->rows = features;
        table->capacity = capacity;
    }
    return true;
}

/* Says what a column held in training. Returns false if it had no common value. */
static bool describe_training(ac_buffer *out, const json_t *entry) {
    enum { LEVELS_SHOWN = 3 };
    const json_t *range = json_object_get(entry, "range");
    const json_t *levels = json_object_get(entry, "levels");
    double offset = json_number_value(json_object_get(entry, "offset"));
    int digits = offset == 0 ? 6 : 12;
    if (range)
        ac_buffer_printf(out, "lie far outside its range in training, %.*g to %.*g", digits,
                         offset + json_number_value(json_array_get(range, 0)), digits,
                         offset + json_number_value(json_array_get(range, 1)));
    for (size_t i = 0; i < ac_min(json_array_size(levels), LEVELS_SHOWN); i++) {
        const char *level = json_string_value(json_array_get(levels, i));
        ac_buffer_printf(out, "%s'%.40s'",
                         i ? ", " : "are new, or were rare in training, which had ",
                         level ? level : "");
    }
    ac_buffer_printf(out, "%s", json_array_size(levels) > LEVELS_SHOWN ? " and others" : "");
    return out->size > 0;
}

void ac_warn_of_novel_columns(const json_t *encoding, const ac_encoding_counts *counts) {
    enum { COLUMNS_SHOWN = 5 };
    const json_t *entries = json_object_get(encoding, "columns");
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        size_t novel = counts->by_column[i].novel;
        size_t present = counts->rows - counts->by_column[i].missing;
        AC_BUFFER training = {0};
        if (2 * novel <= present || !describe_training(&training, entry) ||
            found++ >= COLUMNS_SHOWN)
            continue;
        AC_BUFFER title = {0};
        if (*ac_json_get_text(entry, "name"))
            ac_buffer_printf(&title, "'%s'", ac_json_get_text(entry, "name"));
        else
            ac_buffer_printf(&title, "feature %zu", i + 1);
        ac_warn(
            "%zu of the %zu values of %s %s; the model has learned nothing about such new values",
            novel, present, ac_buffer_text(&title), ac_buffer_text(&training));
    }
    if (found > COLUMNS_SHOWN)
        ac_warn("the same holds for %zu more columns", found - COLUMNS_SHOWN);
}

void ac_encoder_free(ac_encoder *encoder) {
    ac_arena_free(&encoder->arena);
}
