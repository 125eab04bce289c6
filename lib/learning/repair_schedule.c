#include "learning/repair_schedule.h"

#include <math.h>
#include <string.h>

enum { MIN_BLOCK_ROWS = 2048, BLOCK_ROWS_PER_ATOM = 4 };

/* In blocks. A trial costs as much as learning from a block and a half. */
#define MIN_INTERVAL 4.0F

/* While atoms move, the interval grows by this share of the blocks so far. */
#define GROWTH (1.0F / 6)

/* Moves of less than this share of the atoms may be chance, and call for no early trial. */
#define FEW_MOVES (1.0F / 64)

/* After a trial with few moves the interval is multiplied, by more if all trials had few. */
#define BACKOFF 2.5F
#define FIRST_BACKOFF 8.0F

size_t ac_repair_block_rows(size_t atom_count) {
    return ac_max(MIN_BLOCK_ROWS, BLOCK_ROWS_PER_ATOM * atom_count);
}

ac_repair_schedule ac_repair_schedule_new(ac_arena *arena, size_t atom_count, size_t cols) {
    return (ac_repair_schedule){ac_matrix_new(arena, ac_repair_block_rows(atom_count), cols),
                                MIN_INTERVAL, MIN_INTERVAL, .few = FEW_MOVES * (float)atom_count};
}

static size_t block_start(const ac_repair_schedule *schedule) {
    return (size_t)fmin(fmax(schedule->next, 0) * (double)schedule->block.rows, 0x1p62);
}

bool ac_repair_schedule_collect(ac_repair_schedule *schedule, ac_matrix batch, size_t first) {
    size_t start = block_start(schedule);
    size_t from = ac_max(first, start);
    size_t end = ac_min(first + batch.rows, start + schedule->block.rows);
    if (from >= end)
        return false;
    memcpy(ac_row(schedule->block, from - start), ac_row(batch, from - first),
           (end - from) * batch.cols * sizeof(float));
    return end == start + schedule->block.rows;
}

void ac_repair_schedule_advance(ac_repair_schedule *schedule, size_t moved, size_t rows) {
    schedule->moved += (float)moved;
    if ((float)moved >= schedule->few)
        schedule->interval = MIN_INTERVAL + GROWTH * schedule->next;
    else
        schedule->interval *= schedule->moved >= schedule->few ? BACKOFF : FIRST_BACKOFF;
    schedule->next = ceilf((float)rows / (float)schedule->block.rows + schedule->interval);
}

bool ac_repair_schedule_transfer(ac_repair_schedule *schedule, size_t rows, ac_tensors *save_to,
                                 const ac_tensors *restore_from, ac_error *error) {
    if (!schedule->block.rows)
        return true;
    const ac_state_part counts[] = {
        {"next", {&schedule->next, 1, 1}},
        {"interval", {&schedule->interval, 1, 1}},
        {"moved", {&schedule->moved, 1, 1}},
    };
    if (!ac_transfer_state(counts, AC_COUNT(counts), "repair", save_to, restore_from, error))
        return false;
    size_t start = block_start(schedule);
    ac_matrix kept = ac_row_range(schedule->block, 0, rows > start ? rows - start : 0);
    if (!kept.rows)
        return true;
    if (save_to)
        return ac_tensors_add_matrix(save_to, "repair.rows", kept, error);
    /* The rows may have missing values, which ac_tensors_fill() refuses. */
    const ac_tensor *saved = ac_tensors_require(restore_from, "repair.rows", error);
    if (!saved)
        return false;
    if (saved->bytes != ac_matrix_bytes(kept))
        return ac_fail(error, AC_BAD_DATA, "tensor 'repair.rows' does not fit the learner");
    memcpy(kept.data, saved->data, saved->bytes);
    return true;
}
