/* How many threads the library uses. Every parallel region names the count itself, so the
 * OpenMP default of a program that links the library stays its own. */
#ifndef AC_BASE_THREADS_H
#define AC_BASE_THREADS_H

enum { AC_MAX_THREADS = 1024 };

/* OMP_NUM_THREADS, else the CPUs that affinity and the cgroup quota allow. */
int ac_default_threads(void);

/* Objects size their scratch by the count, so set it before making any. It starts at 1. */
void ac_set_threads(int count);

/* Another count for the work that the calling thread starts; 0 returns to the common one.
 * It returns the setting that it replaces. */
int ac_set_caller_threads(int count);

int ac_threads(void);

#endif
