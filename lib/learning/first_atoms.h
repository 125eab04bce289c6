/* The atoms that learning starts from. */
#ifndef AC_LEARNING_FIRST_ATOMS_H
#define AC_LEARNING_FIRST_ATOMS_H

#include "learning/learning_task.h"

/* Writes the unit vector that an atom made from `row` points along: missing values count as 0, and
 * so do negative ones if atoms are non-negative. Returns the length before scaling. */
double ac_atom_direction(const ac_dictionary_settings *settings, const float *row, size_t cols,
                         float *unit);

/* Writes each atom's direction and length. They come from the task's start, or else from its
 * samples, and may not obey tau yet. */
bool ac_choose_first_atoms(const ac_learning_task *task, ac_matrix units, float *lengths,
                           ac_error *error);

#endif
