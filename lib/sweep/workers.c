#include "sweep/workers.h"

#include "base/interrupt.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/threads.h"
#include "sweep/cell_model.h"
#include "sweep/cell_result.h"
#include "sweep/numbering.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 4000 };

typedef struct {
    pid_t processes[AC_MAX_THREADS];
    ac_cell cells[AC_MAX_THREADS];
    size_t count;
} running_cells;

ac_cell *ac_missing_cells(const ac_plan *plan, ac_arena *arena, size_t *count, ac_error *error) {
    ac_cell *cells = AC_NEW(arena, ac_cell, ac_plan_cells(plan));
    *count = 0;
    if (!ac_arena_check(arena, error))
        return NULL;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t place = 0; place < ac_plan_cells(plan); place++) {
            ac_cell cell = ac_plan_cell(plan, place);
            if (ac_is_first_of_its_model(plan, cell) == (pass == 0) &&
                !ac_status_is_final(ac_load_cell_status(plan, cell)))
                cells[(*count)++] = cell;
        }
    }
    return cells;
}

static bool note_end(const ac_plan *plan, ac_cell cell, int status, ac_error *error) {
    /* A killed process stores nothing, so a stored failure would then be from an earlier run. */
    ac_cell_status stored = ac_load_cell_status(plan, cell);
    if (ac_status_is_final(stored) || (stored == AC_CELL_FAILED && !WIFSIGNALED(status)) ||
        ac_interrupt_signal())
        return true;
    char message[128];
    snprintf(message, sizeof message, "its process ended without a result: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see the messages above");
    return ac_save_cell_failure(plan, cell, message, error);
}

/* Returns early on a signal. It polls, because a caught signal does not end a wait. */
static bool wait_for_one(const ac_plan *plan, running_cells *running, ac_error *error) {
    while (!ac_interrupt_signal()) {
        int status;
        pid_t process = waitpid(-1, &status, WNOHANG);
        if (process < 0)
            return ac_fail(error, AC_BAD_DATA, "lost track of the cells' processes");
        for (size_t i = 0; i < running->count; i++) {
            if (running->processes[i] != process)
                continue;
            ac_cell cell = running->cells[i];
            running->count--;
            running->processes[i] = running->processes[running->count];
            running->cells[i] = running->cells[running->count];
            return note_end(plan, cell, status, error);
        }
        usleep(POLL_MICROSECONDS);
    }
    return true;
}

static bool start(const ac_plan *plan, const char *program, ac_cell cell, running_cells *running,
                  ac_error *error) {
    if (ac_status_is_final(ac_load_cell_status(plan, cell)))
        return true;
    char number[24];
    snprintf(number, sizeof number, "%zu", ac_number_of_cell(plan, cell));
    pid_t process =
        ac_process_start(AC_WORDS(program, "-q", "-o", plan->folder, "--run", number), -1, error);
    if (process < 0)
        return false;
    running->processes[running->count] = process;
    running->cells[running->count] = cell;
    running->count++;
    return true;
}

static void stop_all(const running_cells *running) {
    for (size_t i = 0; i < running->count; i++)
        kill(running->processes[i], SIGTERM);
    for (size_t i = 0; i < running->count; i++)
        waitpid(running->processes[i], NULL, 0);
}

bool ac_run_cells(const ac_plan *plan, const char *program, const ac_cell *cells, size_t count,
                  ac_error *error) {
    running_cells running = {0};
    size_t most = ac_max((size_t)ac_threads() / plan->settings.threads, 1);
    AC_PROGRESS *progress = ac_progress_start("cells", 0, count);
    bool ok = true;
    ac_interrupt_catch();
    for (size_t next = 0; ok && !ac_interrupt_signal() && (next < count || running.count > 0);) {
        if (next < count && running.count < most)
            ok = start(plan, program, cells[next++], &running, error);
        else
            ok = wait_for_one(plan, &running, error);
        ac_progress_update(progress, next - running.count);
    }
    stop_all(&running);
    ac_interrupt_release();
    if (ac_interrupt_signal())
        return ac_fail(error, AC_BAD_DATA,
                       "stopped by a signal; the same command continues the sweep");
    return ok;
}
