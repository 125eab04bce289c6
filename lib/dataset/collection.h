/* Whole records in memory, to be read again. */
#ifndef AC_DATASET_COLLECTION_H
#define AC_DATASET_COLLECTION_H

#include "dataset/split.h"
#include "record/reader.h"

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

/* A sink that copies records with this header into an empty collection. */
ac_sink ac_collection_sink(ac_collection *collection, const ac_header *header);

/* Sets `strata`, once all records are in. */
bool ac_collection_finish(ac_collection *collection, ac_error *error);

/* Reads all the records, and finishes the collection. */
bool ac_collection_load(ac_collection *collection, ac_reader *reader, ac_error *error);

/* A reader of copies of the records. It borrows the collection. */
ac_reader *ac_collection_open(const ac_collection *collection, ac_error *error);

void ac_collection_free(ac_collection *collection);

#endif
