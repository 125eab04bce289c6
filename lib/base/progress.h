/* A progress bar on a terminal, and an occasional plain line elsewhere. */
#ifndef AC_BASE_PROGRESS_H
#define AC_BASE_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *unit;
    size_t first, total;
    double started, next_report;
    bool terminal;
} ac_progress;

/* Seconds on a monotonic clock. */
double ac_now(void);

/* `total` is 0 if unknown; `done` is above 0 after a resume. `unit` is a plural noun. */
ac_progress ac_progress_start(const char *unit, size_t done, size_t total);

/* Cheap enough to call for every item. */
void ac_progress_update(ac_progress *progress, size_t done);

/* Erases the bar. */
void ac_progress_end(ac_progress *progress);

#endif
