#include "dataset/vocabulary.h"

#include "format/questions.h"

#include <stdlib.h>
#include <string.h>

bool ac_vocabulary_add(ac_vocabulary *vocabulary, const char *word, uint32_t *number,
                       ac_error *error) {
    size_t size = ac_vocabulary_size(vocabulary);
    if (!AC_GROW(vocabulary->words, vocabulary->capacity, size + 1, error) ||
        !ac_classes_add(&vocabulary->names, word, number, error))
        return false;
    if (*number == size)
        vocabulary->words[size] = (ac_word){.is_entity = ac_is_entity(word)};
    return true;
}

bool ac_vocabulary_save(const ac_vocabulary *vocabulary, ac_tensors *tensors, ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_BUFFER text = {0};
    const char **by_row = AC_NEW(&arena, const char *, vocabulary->vector_count + 1);
    if (!ac_arena_check(&arena, error))
        return false;
    for (size_t i = 0; i < ac_vocabulary_size(vocabulary); i++)
        by_row[vocabulary->words[i].vector_row] = ac_class_name(&vocabulary->names, i);
    for (size_t row = 1; row <= vocabulary->vector_count; row++)
        ac_buffer_printf(&text, "%s\n", by_row[row]);
    return ac_buffer_check(&text, error) &&
           ac_tensors_add(tensors, "vocabulary", "U8", 1, &text.size,
                          ac_arena_copy(&tensors->arena, text.data, text.size), error);
}

bool ac_vocabulary_load(ac_vocabulary *vocabulary, const ac_tensors *tensors, ac_error *error) {
    const ac_tensor *tensor = ac_tensors_require(tensors, "vocabulary", error);
    if (!tensor)
        return false;
    AC_BUFFER text = {0};
    ac_buffer_append_utf8(&text, tensor->data, tensor->bytes);
    if (!ac_buffer_check(&text, error))
        return false;
    for (char *rest, *word = strtok_r(text.data, "\n", &rest); word;
         word = strtok_r(NULL, "\n", &rest)) {
        uint32_t number;
        if (!ac_vocabulary_add(vocabulary, word, &number, error))
            return false;
        ac_give_vector(vocabulary, number);
    }
    return true;
}

void ac_vocabulary_free(ac_vocabulary *vocabulary) {
    ac_classes_free(&vocabulary->names);
    free(vocabulary->words);
}
