#include "base/strings.h"

#include <stdlib.h>
#include <string.h>

/* Adds the string that was appended to the text from `start` on. */
static bool note_string(ac_strings *list, size_t start, ac_error *error) {
    if (!ac_buffer_check(&list->text, error) ||
        !AC_GROW(list->starts, list->capacity, list->count + 1, error))
        return false;
    list->starts[list->count++] = start;
    return true;
}

bool ac_strings_add(ac_strings *list, const char *text, ac_error *error) {
    size_t start = list->text.size;
    ac_buffer_append(&list->text, text, strlen(text) + 1);
    return note_string(list, start, error);
}

bool ac_strings_add_all(ac_strings *list, const ac_strings *more, size_t first, ac_error *error) {
    if (first >= more->count)
        return true;
    size_t start = list->text.size;
    size_t skipped = more->starts[first];
    ac_buffer_append(&list->text, more->text.data + skipped, more->text.size - skipped);
    if (!ac_buffer_check(&list->text, error) ||
        !AC_GROW(list->starts, list->capacity, list->count + more->count - first, error))
        return false;
    for (size_t i = first; i < more->count; i++)
        list->starts[list->count++] = start + more->starts[i] - skipped;
    return true;
}

bool ac_strings_add_name(ac_strings *list, const char *text, size_t size, ac_error *error) {
    size_t start = list->text.size;
    ac_buffer_append_utf8(&list->text, text, size);
    ac_buffer_append(&list->text, "", 1);
    return note_string(list, start, error);
}

bool ac_strings_contain(const ac_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(ac_strings_at(list, i), text) == 0)
            return true;
    return false;
}

void ac_strings_clear(ac_strings *list) {
    ac_buffer_truncate(&list->text, 0);
    list->count = 0;
}

void ac_strings_free(ac_strings *list) {
    ac_buffer_free(&list->text);
    free(list->starts);
    *list = (ac_strings){0};
}
