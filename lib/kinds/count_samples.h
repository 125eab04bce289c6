/* Reading the samples of a search for atoms in counts. */
#ifndef AC_KINDS_COUNT_SAMPLES_H
#define AC_KINDS_COUNT_SAMPLES_H

#include "dataset/table.h"

/* As ac_table_sample(), but it refuses a negative value by its place in the input, and warns of
 * values that look scaled. */
bool ac_sample_counts(ac_table *table, ac_reader *reader, size_t limit, uint64_t seed,
                      ac_error *error);

#endif
