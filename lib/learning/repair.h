/* Finding atoms that would lower the objective more somewhere else. */
#ifndef AC_LEARNING_REPAIR_H
#define AC_LEARNING_REPAIR_H

#include "base/random.h"
#include "coding/coder.h"
#include "learning/learning_task.h"
#include "learning/surrogate.h"

typedef struct {
    size_t *atoms;
    ac_matrix directions; /* a unit row for each atom that is to move */
} ac_atom_moves;

/* False for greedy codes that stop at a given error or noise. They fit equally well with any
 * atoms, so the objective cannot judge a move. */
bool ac_can_repair(const ac_coding_settings *coding);

/* Tries moves on `rows`, and writes those that pay, in the arena's memory. It reads the task's
 * settings only, and leaves other atoms in the coder. */
bool ac_find_atom_moves(const ac_learning_task *task, const ac_surrogate *surrogate,
                        ac_coder *coder, ac_matrix rows, ac_random random, ac_arena *arena,
                        ac_atom_moves *moves, ac_error *error);

#endif
