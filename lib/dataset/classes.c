#include "dataset/classes.h"

#include "base/text.h"
#include "record/label.h"

#include <stdio.h>
#include <string.h>

bool ac_class_number(const ac_classes *classes, const char *name, uint32_t *number) {
    const json_t *known = json_object_get(classes->numbers, name);
    *number = (uint32_t)json_integer_value(known);
    return known != NULL;
}

bool ac_class_of_label(const ac_classes *classes, const char *label, uint32_t *number) {
    if (ac_class_number(classes, label, number))
        return true;
    for (*number = 0; ac_truth_value(label) >= 0 && *number < ac_classes_count(classes); ++*number)
        if (strcasecmp(ac_class_name(classes, *number), label) == 0)
            return true;
    char shorter[64];
    snprintf(shorter, sizeof shorter, "%.*s", (int)ac_label_length_without_zeros(label), label);
    return strlen(label) < sizeof shorter && ac_class_number(classes, shorter, number);
}

bool ac_classes_add(ac_classes *classes, const char *name, uint32_t *number, ac_error *error) {
    if (ac_class_number(classes, name, number))
        return true;
    if (!classes->names)
        *classes = (ac_classes){json_array(), json_object()};
    *number = (uint32_t)ac_classes_count(classes);
    return (json_array_append_new(classes->names, json_string(name)) == 0 &&
            json_object_set_new(classes->numbers, name, json_integer(*number)) == 0) ||
           ac_fail_memory(error);
}

static int compare_names(const void *left, const void *right) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    double value_a;
    double value_b;
    bool is_number_a = ac_parse_number(a, &value_a);
    bool is_number_b = ac_parse_number(b, &value_b);
    if (is_number_a != is_number_b)
        return is_number_a ? -1 : 1;
    if (is_number_a && value_a != value_b)
        return value_a < value_b ? -1 : 1;
    return strcmp(a, b);
}

bool ac_classes_find(ac_classes *classes, const ac_strings *labels, ac_arena *arena,
                     uint32_t **numbers, ac_error *error) {
    AC_CLASSES unsorted = {0};
    AC_SCRATCH scratch = {0};
    uint32_t number;
    for (size_t i = 0; i < labels->count; i++)
        if (!ac_classes_add(&unsorted, ac_strings_at(labels, i), &number, error))
            return false;
    size_t count = ac_classes_count(&unsorted);
    const char **names = ac_json_sorted_keys(unsorted.numbers, compare_names, &scratch);
    *numbers = AC_NEW(arena, uint32_t, labels->count);
    if (!names || !*numbers)
        return ac_fail_memory(error);

    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = ac_classes_add(classes, names[i], &number, error);
    for (size_t i = 0; ok && i < labels->count; i++)
        ok = ac_classes_add(classes, ac_strings_at(labels, i), &(*numbers)[i], error);
    return ok;
}

bool ac_classes_from_json(ac_classes *classes, const json_t *names, ac_error *error) {
    size_t index;
    json_t *name;
    json_array_foreach (names, index, name) {
        uint32_t number = UINT32_MAX;
        if (json_is_string(name) &&
            !ac_classes_add(classes, json_string_value(name), &number, error))
            return false;
        if (number != index)
            return ac_fail(error, AC_BAD_DATA, "its list of classes is not valid");
    }
    return true;
}

void ac_classes_free(ac_classes *classes) {
    json_decref(classes->names);
    json_decref(classes->numbers);
    *classes = (ac_classes){0};
}
