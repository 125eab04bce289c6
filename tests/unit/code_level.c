#include "code_level.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Check has no skipped state and forks for each test, so the counts are in shared memory. */
static size_t *skipped;
static pid_t runner;

__attribute__((constructor)) static void share_counts(void) {
    runner = getpid();
    skipped = mmap(NULL, AC_CODE_LEVELS * sizeof *skipped, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped == MAP_FAILED)
        abort();
}

__attribute__((destructor)) static void report_skips(void) {
    for (int level = 0; getpid() == runner && level < AC_CODE_LEVELS; level++)
        if (skipped[level])
            printf("SKIP: the %s code of %zu rounds, because this CPU cannot run it\n",
                   ac_code_level_names[level], skipped[level]);
}

void skip_code_level(int level) {
    skipped[level]++;
}

void use_code_level(int level) {
    if (level > (int)ac_cpu_level())
        skip_code_level(level);
    ac_limit_code((ac_code_level)level);
}
