#include "dataset/collection.h"

#include <stdlib.h>

static bool find_strata(ac_collection *collection, ac_error *error) {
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
    return true;
}

bool ac_collection_load(ac_collection *collection, ac_reader *reader, ac_error *error) {
    collection->header = ac_header_copy(&reader->header);
    AC_RECORD record = {0};
    while (ac_reader_next(reader, &record, error)) {
        if (!AC_GROW(collection->records, collection->capacity, collection->record_count + 1,
                     error))
            return false;
        collection->records[collection->record_count++] = record;
        record = (ac_record){0};
    }
    return reader->ended && find_strata(collection, error);
}

typedef struct {
    ac_reader base;
    const ac_collection *collection;
    const uint32_t *parts;
    uint32_t part;
    bool invert;
    size_t record, row, sample; /* the next to look at */
} subset_reader;

static bool is_wanted(const subset_reader *reader, size_t sample) {
    return (reader->parts[sample] == reader->part) != reader->invert;
}

static bool append_row(ac_record *to, const ac_record *from, size_t row, ac_error *error) {
    if (from->sparse && (to->sparse || to->rows == 0)) {
        to->sparse = true;
        to->cols = from->cols;
        to->rows++;
        return ac_csr_add_row(&to->csr, ac_csr_row(&from->csr, row), error);
    }
    if (!ac_record_resize(to, to->rows + 1, from->cols, error))
        return false;
    if (from->cols)
        ac_record_get_row(from, row, ac_row(ac_record_matrix(to), to->rows - 1));
    return true;
}

static bool copy_record(ac_record *to, const ac_record *from, ac_error *error) {
    for (size_t row = 0; row < from->rows; row++)
        if (!append_row(to, from, row, error))
            return false;
    ac_buffer_append(&to->file_bytes, from->file_bytes.data, from->file_bytes.size);
    return ac_buffer_check(&to->file_bytes, error) && ac_record_copy_tags(to, from, error);
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    subset_reader *reader = (subset_reader *)base;
    const ac_collection *collection = reader->collection;
    while (reader->record < collection->record_count &&
           record->rows < ac_block_rows(base->header.cols)) {
        const ac_record *from = &collection->records[reader->record];
        if (record->sparse && !from->sparse)
            break;
        size_t row = reader->row++;
        if (reader->row == ac_record_samples(&base->header, from)) {
            reader->record++;
            reader->row = 0;
        }
        if (!is_wanted(reader, reader->sample++))
            continue;
        if (base->header.grouped)
            return copy_record(record, from, error);
        if (!append_row(record, from, row, error) ||
            (from->labels.count &&
             !ac_strings_add(&record->labels, ac_record_label(from, row), error)))
            return false;
    }
    return record->rows > 0 || ac_reader_end(base);
}

ac_reader *ac_collection_open(const ac_collection *collection, const uint32_t *parts, uint32_t part,
                              bool invert, ac_error *error) {
    subset_reader *reader = ac_reader_new(sizeof *reader, next, NULL, error);
    if (!reader)
        return NULL;
    *reader = (subset_reader){reader->base, collection, parts, part, .invert = invert};
    reader->base.header = ac_header_copy(&collection->header);
    reader->base.header.expected = 0;
    for (size_t sample = 0; sample < collection->strata.count; sample++)
        reader->base.header.expected += is_wanted(reader, sample);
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
