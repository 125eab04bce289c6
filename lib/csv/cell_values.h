/* Turns the cells of a table's rows into values, and collects the cells that cannot be read. */
#ifndef AC_CSV_CELL_VALUES_H
#define AC_CSV_CELL_VALUES_H

#include "csv/columns.h"

/* Set the first six members, and zero the rest. */
typedef struct {
    const ac_csv_layout *layout;
    const ac_csv_columns *columns;
    const ac_column_info *description; /* borrowed; it holds the levels */
    bool adds_levels;                  /* otherwise a new text is AC_NO_LEVEL */
    bool allows_gaps;
    bool columns_are_samples;
    size_t level_bytes;
    bool has_lost_levels;
    ac_strings spelled;
    json_t *units; /* by column: the sign of its first amount, or null once it has had another */
    json_t *faulty_columns;
    ac_buffer faults;
    unsigned fault_kinds;
} ac_cell_values;

/* Converts a row's cells to values. A bad cell is recorded and is no failure, so that one run can
 * report every bad column. */
bool ac_read_cells(ac_cell_values *reader, const ac_csv_row *row, float *values, ac_error *error);

static inline bool ac_has_bad_cells(const ac_cell_values *reader) {
    return reader->fault_kinds != 0;
}

/* Fails, naming the first bad cell of each column, and the remedies. */
bool ac_fail_bad_cells(const ac_cell_values *reader, ac_error *error);

/* After the last row, warns of categories that differ only in case or in a final full stop. */
void ac_warn_of_like_levels(const ac_cell_values *reader);

void ac_cell_values_free(ac_cell_values *reader);

#endif
