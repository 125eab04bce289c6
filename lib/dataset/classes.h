/* Class names and their numbers. */
#ifndef AC_DATASET_CLASSES_H
#define AC_DATASET_CLASSES_H

#include "base/json.h"
#include "base/strings.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    json_t *names;   /* an array, by number */
    json_t *numbers; /* an object, by name */
} ac_classes;

#define AC_CLASSES AC_SCOPED(ac_classes_free) ac_classes

/* The distinct labels: numbers first, by value, then the others by their bytes. Writes each
 * label's number to an array that the arena owns. */
bool ac_classes_find(ac_classes *classes, const ac_strings *labels, ac_arena *arena,
                     uint32_t **numbers, ac_error *error);

/* The classes that a model stores as an array of names. */
bool ac_classes_from_json(ac_classes *classes, const json_t *names, ac_error *error);

/* Writes the number of a name, or returns false if it is unknown. */
bool ac_class_number(const ac_classes *classes, const char *name, uint32_t *number);

/* The same for a label, where True also means a class TRUE, and 0.50 a class 0.5. */
bool ac_class_of_label(const ac_classes *classes, const char *label, uint32_t *number);

/* Writes the number of a name, which is added if it is new. */
bool ac_classes_add(ac_classes *classes, const char *name, uint32_t *number, ac_error *error);

static inline size_t ac_classes_count(const ac_classes *classes) {
    return json_array_size(classes->names);
}

static inline const char *ac_class_name(const ac_classes *classes, size_t number) {
    return json_string_value(json_array_get(classes->names, number));
}

void ac_classes_free(ac_classes *classes);

#endif
