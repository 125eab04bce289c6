/* The tables that a command reads beside its data, such as a dictionary in a CSV file. */
#ifndef AC_DATASET_SIDE_TABLE_H
#define AC_DATASET_SIDE_TABLE_H

#include "dataset/table.h"

/* The reading options for a table of atoms. It follows input.samples and the key that says how
 * features are named, but none of the keys that pick out the data's columns. */
ac_read_options ac_atom_table_options(const ac_config *config);

/* Reads every row of one file. With `options->reference`, named columns come in its order. */
bool ac_table_read(ac_table *table, const char *path, const ac_read_options *options,
                   ac_error *error);

#endif
