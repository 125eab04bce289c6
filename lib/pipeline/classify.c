#include "pipeline/classify.h"

#include "base/text.h"
#include "format/delimited.h"
#include "format/labels.h"
#include "format/number_text.h"
#include "linalg/vector.h"
#include "metrics/confusion.h"
#include "nn/losses.h"
#include "pipeline/recognize.h"

double ac_softmax_loss(const float *scores, size_t count, size_t truth) {
    return ac_log_sum_exp(scores, count) - scores[truth];
}

typedef struct {
    ac_confusion confusion;
    ac_recognizer recognizer;
    ac_class_loss *loss;
    double loss_sum;
    size_t rows, judged, with_loss;
    ac_output *predictions;
    bool as_array;
    ac_strings predicted; /* kept for an array */
    ac_buffer line;
} judge;

static void free_judge(judge *state) {
    ac_confusion_free(&state->confusion);
    ac_recognizer_free(&state->recognizer);
    ac_strings_free(&state->predicted);
    ac_buffer_free(&state->line);
}

static bool write_prediction(judge *state, const ac_record *record, size_t row, size_t best,
                             ac_error *error) {
    const char *name = ac_class_name(&state->confusion.classes, best),
               *label = ac_record_label(record, row);
    if (state->as_array)
        return ac_strings_add(&state->predicted, name, error);
    const char *separator = ac_has_suffix(ac_output_path(state->predictions), ".csv") ? "," : "\t";
    ac_buffer *line = &state->line;
    ac_buffer_truncate(line, 0);
    const uint32_t *path = state->recognizer.path;
    if (state->rows == 0)
        ac_buffer_printf(line, "key%slabel%spredicted%sscore%s%s\n", separator, separator,
                         separator, path ? separator : "", path ? "decoded" : "");
    if (record->key.size)
        ac_delimited_append_cell(line, record->key.data);
    else
        ac_buffer_printf(line, "%zu", state->rows);
    ac_buffer_append(line, separator, 1);
    ac_delimited_append_cell(line, label ? label : "");
    ac_buffer_append(line, separator, 1);
    ac_delimited_append_cell(line, name);
    ac_buffer_append(line, separator, 1);
    ac_append_float(line, ac_row(ac_record_matrix(record), row)[best]);
    if (path) {
        ac_buffer_append(line, separator, 1);
        ac_delimited_append_cell(line, ac_class_name(&state->confusion.classes, path[row]));
    }
    ac_buffer_append(line, "\n", 1);
    return ac_output_write_buffer(state->predictions, line, error);
}

static bool put(void *context, const ac_record *record, ac_error *error) {
    judge *state = context;
    if (!record->labels.count && !state->predictions)
        return ac_fail(
            error, AC_BAD_DATA,
            "the data has no labels; give --labels FILE, or --predictions FILE to classify it");
    if (!ac_recognize(&state->recognizer, &state->confusion.classes, record, error))
        return false;
    for (size_t row = 0; row < record->rows; row++, state->rows++) {
        const float *scores = ac_row(ac_record_matrix(record), row);
        if (ac_find_nonfinite(scores, record->cols) < record->cols)
            return ac_fail(error, AC_BAD_DATA, "row %zu: the model's output overflows float32",
                           state->rows + 1);
        size_t best = ac_argmax(scores, record->cols);
        if (state->predictions && !write_prediction(state, record, row, best, error))
            return false;
        if (!record->labels.count)
            continue;
        uint32_t truth;
        if (!ac_confusion_add(&state->confusion, ac_record_label(record, row), best, &truth, error))
            return false;
        state->judged++;
        if (truth < record->cols) {
            state->loss_sum += state->loss(scores, record->cols, truth);
            state->with_loss++;
        }
    }
    return true;
}

bool ac_judge_classes(const ac_model *model, ac_chain *chain, ac_class_loss *loss,
                      const ac_evaluation *evaluation, ac_error *error) {
    AC_SCOPED(free_judge) judge state = {.loss = loss, .predictions = evaluation->predictions};
    state.as_array = state.predictions && ac_has_suffix(ac_output_path(state.predictions), ".npy");
    if (!ac_confusion_init(&state.confusion, json_object_get(model->file.facts, "classes"), error))
        return false;
    if (state.confusion.model_classes != ac_chain_header(chain)->cols)
        return ac_fail(error, AC_BAD_DATA, "the model's classes do not match its weights");
    if (!ac_recognizer_init(&state.recognizer, model, ac_chain_header(chain), error) ||
        !ac_chain_run(chain, (ac_sink){put, &state}, evaluation->report, error))
        return false;
    if (state.judged) {
        ac_confusion_report(&state.confusion, evaluation->report);
        ac_recognizer_report(&state.recognizer, evaluation->report);
        ac_json_set_number(evaluation->report, "loss", state.loss_sum / (double)state.with_loss);
    }
    return !state.as_array || ac_labels_write(state.predictions, &state.predicted, error);
}
