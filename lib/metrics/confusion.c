#include "metrics/confusion.h"

#include "base/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool add_rows(ac_confusion *confusion, ac_error *error) {
    size_t rows = ac_classes_count(&confusion->classes), cols = confusion->model_classes;
    if (!AC_GROW(confusion->counts, confusion->capacity, rows * cols, error))
        return false;
    memset(confusion->counts + confusion->rows * cols, 0,
           (rows - confusion->rows) * cols * sizeof(size_t));
    confusion->rows = rows;
    return true;
}

bool ac_confusion_init(ac_confusion *confusion, const json_t *class_names, ac_error *error) {
    *confusion = (ac_confusion){.model_classes = json_array_size(class_names)};
    return ac_classes_from_json(&confusion->classes, class_names, error) &&
           add_rows(confusion, error);
}

bool ac_confusion_add(ac_confusion *confusion, const char *label, size_t predicted, uint32_t *truth,
                      ac_error *error) {
    if (!ac_classes_add(&confusion->classes, label, truth, error) || !add_rows(confusion, error))
        return false;
    confusion->counts[*truth * confusion->model_classes + predicted]++;
    return true;
}

void ac_confusion_report(const ac_confusion *confusion, json_t *report) {
    json_t *per_class = json_array(), *matrix = json_array();
    size_t cols = confusion->model_classes, samples = 0, right = 0, present = 0, unseen = 0;
    double class_sum = 0;
    for (size_t truth = 0; truth < confusion->rows; truth++) {
        const size_t *counts = confusion->counts + truth * cols;
        json_t *row = json_array();
        size_t size = 0, hits = truth < cols ? counts[truth] : 0;
        for (size_t predicted = 0; predicted < cols; predicted++) {
            size += counts[predicted];
            json_array_append_new(row, json_integer((json_int_t)counts[predicted]));
        }
        double accuracy = size ? (double)hits / (double)size : NAN;
        json_array_append_new(matrix, row);
        json_array_append_new(per_class,
                              json_pack("{sssIso}", "class",
                                        ac_class_name(&confusion->classes, truth), "samples",
                                        (json_int_t)size, "accuracy", ac_json_number(accuracy)));
        samples += size;
        right += hits;
        present += size > 0;
        class_sum += size ? accuracy : 0;
        unseen += truth < cols ? 0 : size;
    }
    if (unseen)
        ac_warn("%zu samples are of classes that the model never saw, such as '%s'; they count as "
                "wrong",
                unseen, ac_class_name(&confusion->classes, cols));
    ac_json_set_number(report, "accuracy", (double)right / (double)samples);
    ac_json_set_number(report, "mean_class_accuracy", class_sum / (double)present);
    json_object_set(report, "classes", confusion->classes.names);
    json_object_set_new(report, "per_class", per_class);
    json_object_set_new(report, "confusion", matrix);
}

void ac_confusion_free(ac_confusion *confusion) {
    ac_classes_free(&confusion->classes);
    free(confusion->counts);
    *confusion = (ac_confusion){0};
}
