#include "dataset/normalizer.h"
#include "linalg/vector.h"

#include <math.h>

const char *const ac_normalization_names[] = {"none", "l2", "standardize", NULL};

static const ac_field fields[] = {
    {"input.normalize", AC_CHOICE_FIELD, 0, .choices = ac_normalization_names,
     .help = "Scale each row to length 1, or each column to mean 0 and deviation 1. Codes and "
             "pooled vectors are never scaled. If unset, it is as in the model; in training it is "
             "standardize for networks and none for others"},
};
const ac_section ac_normalize_section = AC_SECTION(fields);

static bool allocate(ac_normalizer *normalizer, ac_normalization method, size_t cols,
                     ac_arena *arena, ac_error *error) {
    *normalizer = (ac_normalizer){method, .cols = cols};
    if (method == AC_NORMALIZE_STANDARDIZE) {
        normalizer->mean = AC_NEW(arena, float, cols);
        normalizer->scale = AC_NEW(arena, float, cols);
    }
    return ac_arena_check(arena, error);
}

bool ac_normalizer_fit(ac_normalizer *normalizer, ac_normalization method, const ac_table *table,
                       size_t channels, ac_arena *arena, ac_error *error) {
    ac_matrix rows = table->rows;
    size_t count = table->chosen ? table->chosen_count : rows.rows;
    if (!allocate(normalizer, method, rows.cols, arena, error))
        return false;
    if (!normalizer->mean)
        return true;
    AC_SCRATCH scratch = {0};
    double *sums = AC_NEW(&scratch, double, rows.cols);
    double *squares = AC_NEW(&scratch, double, rows.cols);
    double *counts = AC_NEW(&scratch, double, rows.cols);
    float *origin = AC_NEW(&scratch, float, rows.cols);
    if (!ac_arena_check(&scratch, error))
        return false;
    /* Shifting by the first value avoids cancellation in the variance. */
    for (size_t i = 0; i < count; i++) {
        const float *row = ac_row(rows, table->chosen ? table->chosen[i] : i);
        for (size_t first = 0; first < rows.cols; first += channels) {
            for (size_t k = 0; k < channels; k++) {
                if (isnan(row[first + k]))
                    continue;
                if (counts[k]++ == 0)
                    origin[k] = row[first + k];
                double difference = (double)row[first + k] - origin[k];
                sums[k] += difference;
                squares[k] += difference * difference;
            }
        }
    }
    for (size_t column = 0; column < rows.cols; column++) {
        size_t k = column % channels;
        double values = fmax(counts[k], 1);
        double shift = sums[k] / values;
        float deviation = (float)sqrt(fmax(squares[k] / values - shift * shift, 0));
        float mean = (float)(origin[k] + shift);
        /* A deviation within float32 rounding counts as constant. */
        bool is_constant = deviation <= __FLT_EPSILON__ * fabsf(mean);
        /* Scaled to deviation 1, a rare category's few ones would be huge. */
        bool stays = table->is_bounded && table->is_bounded[column];
        normalizer->mean[column] = stays ? 0 : mean;
        normalizer->scale[column] = stays || deviation == 0 ? 1 : deviation;
        if (!stays && is_constant && deviation > 0)
            normalizer->scale[column] = fmaxf(1, fabsf(mean));
    }
    return true;
}

/* Scales the values that are not NaN to length 1, and returns the length that they had. */
static float scale_to_unit(ac_matrix row) {
    float length;
    if (ac_find_nonfinite(row.data, row.cols) == row.cols) {
        ac_split_rows(row, row, &length);
        return length;
    }
    double square = 0;
    for (size_t k = 0; k < row.cols; k++)
        square += isnan(row.data[k]) ? 0 : (double)row.data[k] * row.data[k];
    for (size_t k = 0; square > 0 && k < row.cols; k++)
        row.data[k] = (float)(row.data[k] / sqrt(square));
    return (float)sqrt(square);
}

void ac_normalizer_apply(const ac_normalizer *normalizer, ac_matrix rows) {
    for (size_t i = 0; normalizer->method == AC_NORMALIZE_L2 && i < rows.rows; i++)
        scale_to_unit(ac_row_range(rows, i, 1));
    for (size_t i = 0; normalizer->mean && i < rows.rows; i++) {
        float *row = ac_row(rows, i);
        for (size_t k = 0; k < rows.cols; k++)
            row[k] = (row[k] - normalizer->mean[k]) / normalizer->scale[k];
    }
}

bool ac_normalize_record(const ac_normalizer *normalizer, ac_record *record, ac_error *error) {
    ac_matrix rows = ac_record_matrix(record);
    if (normalizer->method != AC_NORMALIZE_L2) {
        ac_normalizer_apply(normalizer, rows);
        return true;
    }
    if (!ac_record_start_undo(record, error))
        return false;
    for (size_t i = 0; i < rows.rows; i++) {
        float length = scale_to_unit(ac_row_range(rows, i, 1));
        record->undo[i].scale = fminf(record->undo[i].scale * length, __FLT_MAX__);
    }
    return true;
}

bool ac_normalizer_save(const ac_normalizer *normalizer, ac_tensors *tensors, ac_error *error) {
    return !normalizer->mean || (ac_tensors_add_vector(tensors, "input.mean", normalizer->mean,
                                                       normalizer->cols, error) &&
                                 ac_tensors_add_vector(tensors, "input.scale", normalizer->scale,
                                                       normalizer->cols, error));
}

bool ac_normalizer_load(ac_normalizer *normalizer, ac_normalization method, size_t cols,
                        const ac_tensors *tensors, ac_arena *arena, ac_error *error) {
    if (!allocate(normalizer, method, cols, arena, error))
        return false;
    if (!normalizer->mean)
        return true;
    if (!ac_tensors_find(tensors, "input.mean"))
        return ac_fail(error, AC_BAD_USAGE,
                       "input.normalize=standardize needs the means of the training data, and the "
                       "model has none");
    return ac_tensors_fill(tensors, "input.mean", (ac_matrix){normalizer->mean, cols, 1}, error) &&
           ac_tensors_fill(tensors, "input.scale", (ac_matrix){normalizer->scale, cols, 1}, error);
}
