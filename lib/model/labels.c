#include "model/labels.h"

#include "base/log.h"
#include "record/label.h"

#include <math.h>
#include <string.h>

bool ac_fail_no_labels(const char *option, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA,
                   "the data has no labels; give %s FILE, or for a CSV file set input.label_column",
                   option);
}

bool ac_require_labels(const ac_table *table, const char *option, ac_error *error) {
    return table->labels.count > 0 || ac_fail_no_labels(option, error);
}

bool ac_account_for_unlabelled(size_t unlabelled, size_t scored, bool has_predictions,
                               ac_error *error) {
    if (unlabelled && scored)
        ac_warn("%zu of %zu rows are not scored, since their label is empty or a word such as NA; "
                "input.missing_words says which words those are",
                unlabelled, unlabelled + scored);
    return scored || has_predictions ||
           ac_fail(error, AC_BAD_DATA,
                   "the label of every row is missing; give --predictions FILE to predict them");
}

double ac_commonest_share(const uint32_t *numbers, const size_t *rows, size_t count,
                          size_t classes) {
    AC_SCRATCH scratch = {0};
    size_t *counts = AC_NEW(&scratch, size_t, classes);
    size_t most = 0;
    for (size_t i = 0; counts && i < count; i++) {
        uint32_t number = numbers[rows ? rows[i] : i];
        if (number < classes)
            most = ac_max(most, ++counts[number]);
    }
    return (double)most / (double)count;
}

/* Whether the labels look like quantities: they have fractions, or too many distinct whole values.
 */
static bool seem_quantities(const ac_classes *classes, size_t samples) {
    size_t count = ac_classes_count(classes);
    bool has_fraction = false;
    for (size_t i = 0; i < count; i++) {
        float value;
        if (ac_label_numbers(ac_class_name(classes, i), &value, 1) != 1)
            return false;
        has_fraction |= value != floorf(value);
    }
    return has_fraction ? count > 4 : count > 20 && count * count > samples;
}

/* Whether a label is multi-label: several classes in LIBSVM, or a row of an array with several
 * ones. */
static bool is_set_of_classes(const char *label, const ac_header *header) {
    if (ac_label_numbers(label, NULL, 0) < 2)
        return false;
    bool is_from_libsvm = header->columns && header->columns->is_libsvm;
    bool has_only_marks = label[strspn(label, "01 ")] == '\0';
    return is_from_libsvm || (has_only_marks && strchr(label, '1') != strrchr(label, '1'));
}

bool ac_check_are_classes(const ac_classes *classes, const ac_header *header, size_t samples,
                          ac_error *error) {
    size_t count = ac_classes_count(classes);
    for (size_t i = 0; i < count; i++)
        if (is_set_of_classes(ac_class_name(classes, i), header))
            return ac_fail(
                error, AC_BAD_DATA,
                "a sample has several labels, '%.60s', but a classifier takes one; train "
                "one model for each label, or an MLP with -s mlp.loss=squared",
                ac_class_name(classes, i));
    bool are_few = count <= 100 || 2 * count <= samples;
    if (are_few && !header->grouped && seem_quantities(classes, samples))
        ac_warn("the labels are numbers from %s to %s, and each of the %zu becomes a class; to "
                "predict a quantity, train an MLP with -s mlp.loss=squared",
                ac_class_name(classes, 0), ac_class_name(classes, count - 1), count);
    return are_few ||
           ac_fail(error, AC_BAD_DATA,
                   "%zu samples have %zu different labels, such as '%s'; these are not classes "
                   "(an MLP predicts numbers with -s mlp.loss=squared)",
                   samples, count, ac_class_name(classes, count / 2));
}

bool ac_find_classes(const ac_table *table, ac_classes *classes, ac_arena *arena,
                     uint32_t **numbers, ac_error *error) {
    if (!ac_require_labels(table, "--labels", error) ||
        !ac_classes_find(classes, &table->labels, arena, numbers, error) ||
        !ac_check_are_classes(classes, &table->header, table->labels.count, error))
        return false;
    return ac_classes_count(classes) > 1 ||
           ac_fail(error, AC_BAD_DATA, "every sample is of class '%s'; a classifier needs two",
                   ac_class_name(classes, 0));
}
