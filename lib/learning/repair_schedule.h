/* When a learner looks for atoms to move, and on which rows. Its stream of rows is cut into blocks
 * of equal size, whatever the batches are, and a few of the blocks are kept for a trial. */
#ifndef AC_LEARNING_REPAIR_SCHEDULE_H
#define AC_LEARNING_REPAIR_SCHEDULE_H

#include "store/safetensors.h"

/* Zero-initialize for one that never has a trial. The counts are floats, as checkpoints hold them.
 */
typedef struct {
    ac_matrix block;
    float next;     /* the number of the block that is kept next */
    float interval; /* between the last trial and that block, in blocks */
    float moved;    /* atoms, in all trials */
    float few;      /* fewer moves than this count as none in planning */
} ac_repair_schedule;

size_t ac_repair_block_rows(size_t atom_count);

/* The arena owns the block. */
ac_repair_schedule ac_repair_schedule_new(ac_arena *arena, size_t atom_count, size_t cols);

/* Keeps what it needs of a batch that has `first` rows before it. True if the block is now full;
 * the caller then runs a trial, and calls the next function. */
bool ac_repair_schedule_collect(ac_repair_schedule *schedule, ac_matrix batch, size_t first);

/* Plans the next trial, after one that moved `moved` atoms and `rows` rows of the stream. */
void ac_repair_schedule_advance(ac_repair_schedule *schedule, size_t moved, size_t rows);

/* To or from a checkpoint after `rows` rows, as in ac_transfer_state(). */
bool ac_repair_schedule_transfer(ac_repair_schedule *schedule, size_t rows, ac_tensors *save_to,
                                 const ac_tensors *restore_from, ac_error *error);

#endif
