#include "base/threads.h"

#include "base/cgroup.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int thread_count = 1;
static _Thread_local int caller_count;

int ac_default_threads(void) {
    const char *requested = getenv("OMP_NUM_THREADS");
    double count = requested ? (double)strtol(requested, NULL, 10) : 0;
    if (count < 1) {
        cpu_set_t allowed;
        long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
        count = fmin((double)cpus, ceil(ac_cgroup_cpus()));
    }
    return (int)fmin(fmax(count, 1), AC_MAX_THREADS);
}

void ac_set_threads(int count) {
    thread_count = count;
}

int ac_set_caller_threads(int count) {
    int earlier = caller_count;
    caller_count = count;
    return earlier;
}

int ac_threads(void) {
    return caller_count ? caller_count : thread_count;
}
