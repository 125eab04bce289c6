/* The names that a model file gives its atoms. */
#ifndef AC_FORMAT_STORED_NAMES_H
#define AC_FORMAT_STORED_NAMES_H

#include "base/strings.h"
#include "store/model_file.h"

/* The entry of the metadata, an array with a string for each atom. */
#define AC_ATOM_NAMES_KEY "atom_names"

/* Adds the names of `count` atoms: those stored, or else atom1, atom2... A repeated name gets its
 * number added, so that the columns of codes can be matched by name. */
bool ac_read_atom_names(const ac_model_file *file, size_t count, ac_strings *names,
                        ac_error *error);

/* Stores the names, if there are any. */
void ac_store_atom_names(ac_model_file *file, const ac_strings *names);

#endif
