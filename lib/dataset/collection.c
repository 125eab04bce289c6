#include "dataset/collection.h"

#include <stdlib.h>

static bool copy_record(ac_record *to, const ac_record *from, ac_error *error) {
    if (!from->sparse && !AC_GROW(to->values, to->value_capacity, from->rows * from->cols, error))
        return false;
    for (size_t row = 0; row < from->rows; row++)
        if (!ac_record_append_row(to, from, row, error))
            return false;
    ac_buffer_append(&to->file_bytes, from->file_bytes.data, from->file_bytes.size);
    return ac_buffer_check(&to->file_bytes, error) && ac_record_copy_tags(to, from, error);
}

static bool put(void *context, const ac_record *record, ac_error *error) {
    ac_collection *collection = context;
    if (!AC_GROW(collection->records, collection->capacity, collection->record_count + 1, error))
        return false;
    collection->records[collection->record_count] = (ac_record){0};
    return copy_record(&collection->records[collection->record_count++], record, error);
}

ac_sink ac_collection_sink(ac_collection *collection, const ac_header *header) {
    collection->header = ac_header_copy(header);
    return (ac_sink){put, collection};
}

bool ac_collection_finish(ac_collection *collection, ac_error *error) {
    AC_STRINGS labels = {0};
    size_t count = 0;
    for (size_t i = 0; i < collection->record_count; i++) {
        const ac_record *record = &collection->records[i];
        size_t samples = ac_record_samples(&collection->header, record);
        count += samples;
        for (size_t row = 0;
             row < samples && record->labels.count && record->labels.count <= samples; row++)
            if (!ac_strings_add(&labels, ac_record_label(record, row), error))
                return false;
    }
    uint32_t *numbers = NULL;
    if (labels.count == count &&
        !ac_classes_find(&collection->classes, &labels, &collection->arena, &numbers, error))
        return false;
    collection->strata = (ac_strata){count, numbers, &collection->classes};
    collection->header.expected = count;
    return true;
}

bool ac_collection_load(ac_collection *collection, ac_reader *reader, ac_error *error) {
    return ac_reader_drain(reader, ac_collection_sink(collection, &reader->header), error) &&
           ac_collection_finish(collection, error);
}

typedef struct {
    ac_reader base;
    const ac_collection *collection;
    size_t next;
} replay;

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    replay *reader = (replay *)base;
    return reader->next < reader->collection->record_count
               ? copy_record(record, &reader->collection->records[reader->next++], error)
               : ac_reader_end(base);
}

ac_reader *ac_collection_open(const ac_collection *collection, ac_error *error) {
    replay *reader = ac_reader_new(sizeof *reader, next, NULL, error);
    if (!reader)
        return NULL;
    reader->collection = collection;
    reader->base.header = ac_header_copy(&collection->header);
    return &reader->base;
}

void ac_collection_free(ac_collection *collection) {
    for (size_t i = 0; i < collection->record_count; i++)
        ac_record_free(&collection->records[i]);
    free(collection->records);
    ac_header_free(&collection->header);
    ac_classes_free(&collection->classes);
    ac_arena_free(&collection->arena);
    *collection = (ac_collection){0};
}
