#include "dataset/side_table.h"

#include "dataset/source.h"

ac_read_options ac_atom_table_options(const ac_config *config) {
    ac_read_options data = ac_read_options_from(config);
    ac_read_options atoms = {.samples = data.samples, .holds_atoms = true};
    if (data.samples == AC_SAMPLES_IN_COLUMNS) {
        atoms.name_columns = data.name_columns;
        atoms.has_name_columns = data.has_name_columns;
    }
    return atoms;
}

bool ac_table_read(ac_table *table, const char *path, const ac_read_options *options,
                   ac_error *error) {
    AC_READER *reader = ac_source_open(&(ac_source){&path, 1, .options = *options}, error);
    return reader && ac_table_load(table, reader, error);
}
