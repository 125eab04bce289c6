#include "model/classify.h"

#include "linalg/vector.h"
#include "metrics/confusion.h"
#include "model/labels.h"
#include "model/predictions.h"
#include "model/recognize.h"
#include "nn/losses.h"
#include "record/label.h"

double ac_softmax_loss(const float *scores, size_t count, size_t truth) {
    return ac_log_sum_exp(scores, count) - scores[truth];
}

typedef struct {
    ac_confusion *confusion;
    ac_recognizer recognizer;
    ac_class_loss *loss;
    double loss_sum;
    const json_t *missing_words;
    bool uses_row_keys;
    size_t rows, judged, unlabelled, with_loss;
    ac_predictions predictions;
} judge;

static void free_judge(judge *state) {
    ac_recognizer_free(&state->recognizer);
    ac_predictions_free(&state->predictions);
}

static bool write_prediction(judge *state, const ac_record *record, size_t row, size_t best,
                             ac_error *error) {
    const ac_classes *classes = &state->confusion->classes;
    const uint32_t *path = state->recognizer.path;
    bool has_key = state->uses_row_keys && record->row_keys.count;
    ac_prediction prediction = {has_key ? ac_strings_at(&record->row_keys, row)
                                        : ac_buffer_text(&record->key),
                                ac_record_label(record, row),
                                ac_class_name(classes, best),
                                ac_row(ac_record_matrix(record), row)[best],
                                path ? ac_class_name(classes, path[row]) : NULL,
                                ac_row(ac_record_matrix(record), row)};
    return ac_predictions_add(&state->predictions, prediction, error);
}

/* The model's spelling of a label's class, the label itself for a new class, or NULL if the label
 * is missing. */
static const char *class_meant(const judge *state, const char *label) {
    const ac_classes *classes = &state->confusion->classes;
    uint32_t number;
    if (label && ac_class_of_label(classes, label, &number))
        return ac_class_name(classes, number);
    return !label || ac_is_missing_by(state->missing_words, label) ? NULL : label;
}

static bool put(void *context, const ac_record *record, ac_error *error) {
    judge *state = context;
    if (!record->labels.count && !state->predictions.output)
        return ac_fail(
            error, AC_BAD_DATA,
            "the data has no labels; give --labels FILE, or --predictions FILE to classify it");
    if (!ac_recognize(&state->recognizer, &state->confusion->classes, record, error))
        return false;
    for (size_t row = 0; row < record->rows; row++, state->rows++) {
        const float *scores = ac_row(ac_record_matrix(record), row);
        if (ac_find_nonfinite(scores, record->cols) < record->cols)
            return ac_fail(error, AC_BAD_DATA, "row %zu: the model's output overflows float32",
                           state->rows + 1);
        size_t best = ac_argmax(scores, record->cols);
        if (!write_prediction(state, record, row, best, error))
            return false;
        const char *label = class_meant(state, ac_record_label(record, row));
        state->unlabelled += !label && record->labels.count;
        if (!label)
            continue;
        uint32_t truth;
        if (!ac_confusion_add(state->confusion, label, best, &truth, error))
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
                      ac_output *predictions, ac_scores *scores, ac_error *error) {
    ac_confusion *confusion = &scores->confusion;
    AC_SCOPED(free_judge)
    judge state = {confusion, .loss = loss, .predictions.output = predictions};
    if (model->writes_probabilities && loss != ac_softmax_loss)
        return ac_fail(error, AC_BAD_USAGE,
                       "%s gives scores, but no probabilities; --probabilities needs a network",
                       model->kind->noun);
    state.predictions.classes = model->writes_probabilities ? &confusion->classes : NULL;
    state.predictions.class_count = ac_chain_header(chain)->cols;
    state.predictions.has_keys = ac_chain_header(chain)->has_keys;
    state.missing_words = chain->reader->header.missing_words;
    state.uses_row_keys = state.predictions.has_keys || !ac_chain_header(chain)->has_row_names;
    if (!ac_predictions_check_name(predictions, error) ||
        !ac_confusion_init(confusion, json_object_get(model->file.metadata, "classes"), error))
        return false;
    if (confusion->model_classes != ac_chain_header(chain)->cols)
        return ac_fail(error, AC_BAD_DATA, "the model's classes do not match its weights");
    if (!ac_recognizer_init(&state.recognizer, model, ac_chain_header(chain), error) ||
        !ac_chain_run(chain, (ac_sink){put, &state}, error))
        return false;
    if (!ac_account_for_unlabelled(state.unlabelled, state.judged, predictions != NULL, error))
        return false;
    if (state.judged) {
        ac_accuracies accuracies = ac_confusion_accuracies(confusion);
        ac_confusion_warn(confusion);
        ac_set_score(scores, AC_ACCURACY, accuracies.overall);
        ac_set_score(scores, AC_MEAN_CLASS_ACCURACY, accuracies.mean_by_class);
        ac_set_score(scores, AC_LOSS, state.loss_sum / (double)state.with_loss);
        ac_recognizer_score(&state.recognizer, scores);
    }
    return ac_predictions_finish(&state.predictions, error);
}
