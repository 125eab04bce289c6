#include "model/predictions.h"
#include <math.h>

#include "base/text.h"
#include "csv/delimited.h"
#include "csv/number_text.h"
#include "format/labels.h"
#include "io/extensions.h"
#include "nn/losses.h"

static bool has_extension(const ac_predictions *file, const char *extension) {
    return file->output && ac_has_suffix(ac_output_path(file->output), extension);
}

static void append_header(ac_predictions *file, const char *separator, bool is_decoded) {
    ac_buffer_printf(&file->line, "key%slabel%spredicted%sscore", separator, separator, separator);
    if (is_decoded)
        ac_buffer_printf(&file->line, "%sdecoded", separator);
    for (size_t i = 0; file->classes && i < file->class_count; i++) {
        AC_BUFFER name = {0};
        ac_buffer_printf(&name, "p:%s", ac_class_name(file->classes, i));
        ac_buffer_append(&file->line, separator, 1);
        ac_delimited_append_cell(&file->line, ac_buffer_text(&name));
    }
    ac_buffer_append(&file->line, "\n", 1);
}

static void append_probabilities(ac_predictions *file, const char *separator, const float *logits) {
    double normalizer = ac_log_sum_exp(logits, file->class_count);
    for (size_t i = 0; i < file->class_count; i++) {
        ac_buffer_append(&file->line, separator, 1);
        ac_append_float(&file->line, (float)exp(logits[i] - normalizer));
    }
}

bool ac_predictions_add(ac_predictions *file, ac_prediction prediction, ac_error *error) {
    if (file->classes && has_extension(file, ".npy"))
        return ac_fail(error, AC_BAD_USAGE,
                       "a .npy file of predictions holds the classes alone; for --probabilities, "
                       "write .csv or .tsv");
    if (!file->output)
        return true;
    if (has_extension(file, ".npy"))
        return ac_strings_add(&file->predicted, prediction.predicted, error);
    const char *separator = has_extension(file, ".csv") ? "," : "\t";
    ac_buffer *line = &file->line;
    ac_buffer_truncate(line, 0);
    if (file->count == 0)
        append_header(file, separator, prediction.decoded != NULL);
    if (*prediction.key || file->has_keys)
        ac_delimited_append_cell(line, prediction.key);
    else
        ac_buffer_printf(line, "%zu", file->count);
    ac_buffer_append(line, separator, 1);
    ac_delimited_append_cell(line, prediction.label ? prediction.label : "");
    ac_buffer_append(line, separator, 1);
    ac_delimited_append_cell(line, prediction.predicted);
    ac_buffer_append(line, separator, 1);
    ac_append_float(line, prediction.score);
    if (prediction.decoded) {
        ac_buffer_append(line, separator, 1);
        ac_delimited_append_cell(line, prediction.decoded);
    }
    if (file->classes)
        append_probabilities(file, separator, prediction.logits);
    ac_buffer_append(line, "\n", 1);
    file->count++;
    return ac_output_write_buffer(file->output, line, error);
}

bool ac_predictions_finish(ac_predictions *file, ac_error *error) {
    return !has_extension(file, ".npy") || ac_labels_write(file->output, &file->predicted, error);
}

void ac_predictions_free(ac_predictions *file) {
    ac_strings_free(&file->predicted);
    ac_buffer_free(&file->line);
}

bool ac_predictions_check_name(const ac_output *output, ac_error *error) {
    return !output || ac_check_extension(ac_output_path(output), "csv, tsv, txt or npy", error);
}
