/* Whole records in memory, from which any subset of the samples can be read again. */
#ifndef AC_DATASET_COLLECTION_H
#define AC_DATASET_COLLECTION_H

#include "dataset/split.h"
#include "format/reader.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_header header;
    ac_record *records;
    size_t record_count, capacity;
    ac_classes classes;
    ac_strata strata; /* the samples, by class if each has one label */
    ac_arena arena;
} ac_collection;

#define AC_COLLECTION AC_SCOPED(ac_collection_free) ac_collection

bool ac_collection_load(ac_collection *collection, ac_reader *reader, ac_error *error);

/* A reader of the samples whose entry in `parts` equals `part`, or with `invert` differs from it.
 * It borrows both. */
ac_reader *ac_collection_open(const ac_collection *collection, const uint32_t *parts, uint32_t part,
                              bool invert, ac_error *error);

void ac_collection_free(ac_collection *collection);

#endif
