/* The names of a model's atoms, which are the rows of its main tensor. The names of its features
 * are in `model->input.columns`. */
#ifndef AC_MODEL_ATOM_NAMES_H
#define AC_MODEL_ATOM_NAMES_H

#include "format/stored_names.h"
#include "model/kind.h"

/* Whether the model stores names, as one that was read from a table with row names does. */
bool ac_has_atom_names(const ac_model *model);

/* Adds a name for each atom: the stored one, or else atom1, atom2... */
bool ac_atom_names(const ac_model *model, ac_strings *names, ac_error *error);

/* Gives a file the names that a model stores, if it stores any. */
void ac_copy_atom_names(const ac_model *model, ac_model_file *file);

/* Names the columns of a header of codes after the atoms. */
bool ac_name_codes(const ac_model *model, ac_header *codes, ac_error *error);

#endif
