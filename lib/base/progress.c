#include "base/progress.h"

#include "base/log.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 16 };

double ac_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double report_interval(const ac_progress *progress) {
    return progress->terminal ? 0.2 : 15;
}

ac_progress ac_progress_start(const char *unit, size_t done, size_t total) {
    ac_progress progress = {unit, done, total, .started = ac_now(),
                            .terminal = isatty(STDERR_FILENO)};
    progress.next_report = progress.started + report_interval(&progress);
    return progress;
}

void ac_progress_update(ac_progress *progress, size_t done) {
    double now = ac_now();
    if (now < progress->next_report || done <= progress->first || !ac_log_enabled(AC_LOG_INFO))
        return;
    progress->next_report = now + report_interval(progress);

    double rate = (double)(done - progress->first) / (now - progress->started);
    int decimals = rate < 10 ? 2 : 0;
    char line[160];
    if (done <= progress->total) {
        int filled = (int)(BAR_WIDTH * (double)done / (double)progress->total);
        long left = (long)((double)(progress->total - done) / rate);
        char bar[BAR_WIDTH + 4];
        snprintf(bar, sizeof bar, "[%-*.*s] ", BAR_WIDTH, filled, "################");
        snprintf(line, sizeof line, "%s%zu/%zu %s, %.*f/s, %ld:%02ld left",
                 progress->terminal ? bar : "", done, progress->total, progress->unit, decimals,
                 rate, left / 60, left % 60);
    } else {
        snprintf(line, sizeof line, "%zu %s, %.*f/s", done, progress->unit, decimals, rate);
    }
    if (progress->terminal)
        ac_log_transient(line);
    else
        ac_info("%s", line);
}

void ac_progress_end(ac_progress *progress) {
    if (progress->terminal)
        ac_log_transient("");
}
