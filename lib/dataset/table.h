/* Dense rows in memory, with their labels. */
#ifndef AC_DATASET_TABLE_H
#define AC_DATASET_TABLE_H

#include "record/reader.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_header header;
    ac_matrix rows;
    ac_strings labels;    /* one for each row, or none */
    ac_strings row_names; /* the same */
    size_t rows_seen;
    size_t *group_ends; /* for records with a key: the row after each */
    size_t group_count;
    bool has_row_labels;  /* some group's rows have labels of their own */
    const size_t *chosen; /* if the owner sets these, only those rows are for training */
    size_t chosen_count;
    const bool *is_bounded; /* if the owner sets it: the columns that standardizing leaves alone */
    size_t capacity, group_capacity;
} ac_table;

#define AC_TABLE AC_SCOPED(ac_table_free) ac_table

/* Fails unless the header is that of numbers, saying which tool makes them. */
bool ac_require_numbers(const ac_header *header, ac_error *error);

/* Adds a record's rows, labels and names. */
bool ac_table_append(ac_table *table, const ac_record *record, ac_error *error);

/* Reads every row. */
bool ac_table_load(ac_table *table, ac_reader *reader, ac_error *error);

/* Reads a uniform sample of at most `limit` rows, in random order and without labels or names, in
 * memory that does not grow with the input. */
bool ac_table_sample(ac_table *table, ac_reader *reader, size_t limit, uint64_t seed,
                     ac_error *error);

/* The group that holds a row. */
size_t ac_table_group_of(const ac_table *table, size_t row);

/* A group's rows, and where they start. */
ac_matrix ac_table_group_rows(const ac_table *table, size_t group, size_t *first);

void ac_table_free(ac_table *table);

#endif
