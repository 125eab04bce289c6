/* The samples of a search for atoms in counts, kept so that work grows with the nonzeros. */
#ifndef AC_DISCOVERY_COUNT_TABLE_H
#define AC_DISCOVERY_COUNT_TABLE_H

#include "coding/count_fit.h"

typedef struct {
    ac_matrix rows; /* borrowed */
    ac_count_sample *samples;
    size_t *starts;     /* of each sample among all listed cells, and then their number */
    float *frequencies; /* each feature's mean share of a sample */
    float *means;       /* of the listed cells, as last fitted */
    float *scratch;     /* a value for each listed cell */
    ac_arena arena;
} ac_count_table;

/* Lists each sample's nonzeros, and its zeros whose means are too large to be pooled at this
 * dispersion. The means are those of `codes`, or if that is NULL of the features' frequencies. A
 * sample with few features, or many to list, lists all. `table` is empty or has these rows. */
bool ac_count_table_list(ac_count_table *table, ac_matrix rows, const ac_count_atoms *atoms,
                         const ac_count_code *codes, double dispersion, ac_error *error);

void ac_count_table_free(ac_count_table *table);

#endif
