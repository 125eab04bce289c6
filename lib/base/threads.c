#include "base/threads.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int thread_count = 1;

/* The number at `field` (0 or 1) of a cgroup file; 0 where it is missing or "max". */
static double read_limit(const char *folder, const char *name, int field) {
    char path[PATH_MAX + 64], line[128] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const char *text = fgets(line, sizeof line, file);
    fclose(file);
    if (text && field == 1)
        text = strchr(text, ' ');
    return text ? strtod(text, NULL) : 0;
}

static double apply_quota(double cpus, double quota, double period) {
    return quota > 0 && period > 0 ? fmin(cpus, ceil(quota / period)) : cpus;
}

/* A quota anywhere from this process's cgroup up to the root applies. */
static double apply_cgroup_quotas(double cpus) {
    char folder[PATH_MAX + 16] = "/sys/fs/cgroup", line[PATH_MAX];
    size_t root_length = strlen(folder);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups && fgets(line, sizeof line, groups))
        if (strncmp(line, "0::", 3) == 0)
            snprintf(folder, sizeof folder, "/sys/fs/cgroup%.*s", (int)strcspn(line + 3, "\n"),
                     line + 3);
    if (groups)
        fclose(groups);
    for (; strlen(folder) >= root_length; *strrchr(folder, '/') = '\0')
        cpus =
            apply_quota(cpus, read_limit(folder, "cpu.max", 0), read_limit(folder, "cpu.max", 1));

    const char *version_1 = "/sys/fs/cgroup/cpu";
    return apply_quota(cpus, read_limit(version_1, "cpu.cfs_quota_us", 0),
                       read_limit(version_1, "cpu.cfs_period_us", 0));
}

int ac_default_threads(void) {
    const char *requested = getenv("OMP_NUM_THREADS");
    double count = requested ? (double)strtol(requested, NULL, 10) : 0;
    if (count < 1) {
        cpu_set_t allowed;
        long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
        count = apply_cgroup_quotas((double)cpus);
    }
    return (int)fmin(fmax(count, 1), AC_MAX_THREADS);
}

void ac_set_threads(int count) {
    thread_count = count;
}

int ac_threads(void) {
    return thread_count;
}
