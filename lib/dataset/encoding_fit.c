#include "dataset/encoding.h"

#include "record/offset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KEPT_LEVELS = 100 };

/* What the training rows hold in a column. */
typedef struct {
    ac_column_type type;
    size_t missing, others;
    double sums[AC_MAX_CELL_FEATURES];
    ac_value_range range;
    size_t *level_counts;
    size_t levels;
} column_tally;

typedef struct {
    const char *text;
    size_t count;
} level;

static void count_value(column_tally *tally, float value) {
    if (isnan(value)) {
        tally->missing++;
    } else if (tally->type != AC_CATEGORY_COLUMN) {
        double features[AC_MAX_CELL_FEATURES];
        size_t count = ac_cell_features(tally->type, value, features);
        for (size_t k = 0; k < count; k++)
            tally->sums[k] += features[k];
        ac_value_range_add(&tally->range, value);
    } else if (value >= 0 && value < (float)tally->levels) {
        tally->level_counts[(size_t)value]++;
    } else {
        tally->others++;
    }
}

/* Ties are broken by text and not by level index, which depends on rows that may be held out. */
static int commonest_first(const void *left, const void *right) {
    const level *a = left;
    const level *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->text, b->text);
}

/* Keeps a level that is seen at least clamp(rows / 100, 2, 10) times. */
static bool describe_category(json_t *entry, const column_tally *tally, json_t *levels, size_t rows,
                              ac_error *error) {
    AC_SCRATCH scratch = {0};
    level *sorted = AC_NEW(&scratch, level, tally->levels);
    if (!sorted)
        return ac_fail_memory(error);
    size_t count = 0;
    const char *text;
    json_t *place;
    json_object_foreach (levels, text, place) {
        size_t index = (size_t)json_integer_value(place);
        if (index < tally->levels && tally->level_counts[index] > 0)
            sorted[count++] = (level){text, tally->level_counts[index]};
    }
    qsort(sorted, count, sizeof *sorted, commonest_first);
    size_t least = ac_min(10, ac_max(2, (rows + 99) / 100));
    json_t *kept = json_array();
    for (size_t i = 0; i < ac_min(count, MAX_KEPT_LEVELS) && sorted[i].count >= least; i++)
        json_array_append_new(kept, json_string(sorted[i].text));
    bool has_other = tally->others > 0 || json_array_size(kept) < count;
    json_object_set_new(entry, "levels", kept);
    ac_json_set_flag(entry, "other", has_other);
    return true;
}

static void describe_fills(json_t *entry, const column_tally *tally, size_t rows) {
    size_t count = ac_cell_features(tally->type, 0, (double[AC_MAX_CELL_FEATURES]){0});
    json_t *fills = json_array();
    for (size_t k = 0; k < count; k++)
        json_array_append_new(
            fills, json_real((float)(tally->sums[k] / (double)ac_max(rows - tally->missing, 1))));
    json_object_set_new(entry, "fill", fills);
    if (tally->type == AC_NUMBER_COLUMN && tally->range.count > 0)
        json_object_set_new(entry, "range", json_pack("[ff]", tally->range.low, tally->range.high));
}

json_t *ac_fit_encoding(const ac_table *table, ac_error *error) {
    const ac_column_info *description = table->header.columns;
    size_t cols = table->rows.cols;
    size_t rows = table->chosen ? table->chosen_count : table->rows.rows;
    AC_SCRATCH scratch = {0};
    column_tally *tallies = AC_NEW(&scratch, column_tally, cols);
    for (size_t k = 0; tallies && k < cols; k++) {
        tallies[k].type = ac_value_type(description, k);
        tallies[k].levels = json_object_size(ac_value_levels(description, k));
        if (tallies[k].levels)
            tallies[k].level_counts = AC_NEW(&scratch, size_t, tallies[k].levels);
    }
    if (!ac_arena_check(&scratch, error))
        return NULL;
    for (size_t i = 0; i < rows; i++) {
        const float *row = ac_row(table->rows, table->chosen ? table->chosen[i] : i);
        for (size_t k = 0; k < cols; k++)
            count_value(&tallies[k], row[k]);
    }
    json_auto_t *entries = json_array();
    for (size_t k = 0; k < cols; k++) {
        json_t *entry =
            json_pack("{ss*sssb}", "name", ac_value_name(description, k), "type",
                      ac_column_type_names[tallies[k].type], "flag", tallies[k].missing > 0);
        json_array_append_new(entries, entry);
        if (ac_value_offset(description, k) != 0)
            ac_json_set_number(entry, "offset", ac_value_offset(description, k));
        if (tallies[k].type != AC_CATEGORY_COLUMN)
            describe_fills(entry, &tallies[k], rows);
        else if (!describe_category(entry, &tallies[k], ac_value_levels(description, k), rows,
                                    error))
            return NULL;
    }
    json_t *encoding = json_pack("{sssO}", "missing", table->header.has_gaps ? "fill" : "refuse",
                                 "columns", entries);
    if (!encoding)
        ac_report_failed_allocation(error);
    return encoding;
}

bool ac_keep_encoded_levels(ac_header *header, const json_t *encoding, ac_error *error) {
    if (!ac_has_types(header))
        return true;
    ac_column_info *own = ac_column_info_clone(header->columns, error);
    if (!own)
        return false;
    const json_t *entries = json_object_get(encoding, "columns");
    for (size_t k = 0; k < json_array_size(entries); k++) {
        const json_t *kept = json_object_get(json_array_get(entries, k), "levels");
        json_t *levels = ac_value_levels(own, k);
        json_object_clear(levels);
        for (size_t i = 0; i < json_array_size(kept); i++)
            ac_json_set_count(levels, json_string_value(json_array_get(kept, i)), i);
    }
    ac_column_info_release(&header->columns);
    header->columns = own;
    return true;
}
