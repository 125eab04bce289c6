#include "linalg/blas_runtime.h"

#include "base/memory.h"
#include "base/memory_limit.h"
#include "base/text.h"
#include "base/threads.h"
#include "linalg/cpu.h"

#include <cblas.h>
#include <omp.h>
#include <pthread.h>

/* OpenBLAS exports its allocator, but declares it in no installed header. A freed buffer stays
 * mapped, and serves the next call. */
void *blas_memory_alloc(int position);
void blas_memory_free(void *buffer);

enum { MAX_RESERVED_BUFFERS = 32 };

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t call_ended = PTHREAD_COND_INITIALIZER;
static size_t running_calls, most_calls = SIZE_MAX;
static bool has_reserved;
static int host_threads = 1; /* of the pthread build, before the running calls */

/* A forked child has none of the other threads, so their calls will never end or unlock. */
static void forget_other_threads(void) {
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&call_ended, NULL);
    running_calls = 0;
}

static void set_up(void) {
    pthread_atfork(NULL, NULL, forget_other_threads);
    /* A serial build may not lock its buffers, and there is no way to ask, so calls take turns. */
    if (openblas_get_parallel() == OPENBLAS_SEQUENTIAL)
        most_calls = 1;
}

/* Buffers beyond the first only add speed, so they get at most a quarter of what is left. */
static bool reserve_buffers(ac_error *error) {
    if (!ac_require_memory(AC_BLAS_BUFFER_BYTES, error, "this job, with OpenBLAS's buffer,"))
        return false;
    size_t affordable = 1 + (ac_memory_left() / AC_BLAS_BUFFER_BYTES) / 4;
    size_t wanted = ac_min((size_t)ac_threads(), MAX_RESERVED_BUFFERS);
    most_calls = ac_min(most_calls, ac_min(affordable, wanted));

    void *buffers[MAX_RESERVED_BUFFERS];
    size_t count = most_calls;
    for (size_t i = 0; i < count; i++)
        buffers[i] = blas_memory_alloc(0);
    for (size_t i = 0; i < count; i++)
        blas_memory_free(buffers[i]);
    has_reserved = true;
    return true;
}

bool ac_reserve_blas_memory(ac_error *error) {
    pthread_once(&once, set_up);
    pthread_mutex_lock(&lock);
    bool ok = has_reserved || !ac_address_space_is_limited() || reserve_buffers(error);
    pthread_mutex_unlock(&lock);
    return ok;
}

void ac_keep_blas_on_one_thread(void) {
    if (openblas_get_parallel() == OPENBLAS_THREAD)
        openblas_set_num_threads(1);
}

int ac_enter_blas(void) {
    pthread_once(&once, set_up);
    pthread_mutex_lock(&lock);
    while (running_calls >= most_calls)
        pthread_cond_wait(&call_ended, &lock);
    /* The pthread build has one count for the process, so it is 1 only while calls of ours run. */
    if (running_calls == 0 && openblas_get_parallel() == OPENBLAS_THREAD) {
        host_threads = openblas_get_num_threads();
        if (host_threads > 1)
            openblas_set_num_threads(1);
    }
    running_calls++;
    pthread_mutex_unlock(&lock);

    /* The OpenMP build takes its thread count from the calling thread's default, at every call. */
    int openmp_threads = omp_get_max_threads();
    omp_set_num_threads(1);
    return openmp_threads;
}

void ac_leave_blas(int openmp_threads) {
    omp_set_num_threads(openmp_threads);
    pthread_mutex_lock(&lock);
    running_calls--;
    if (running_calls == 0 && host_threads > 1)
        openblas_set_num_threads(host_threads);
    pthread_cond_signal(&call_ended);
    pthread_mutex_unlock(&lock);
}

bool ac_blas_maps_memory_on_loading(void) {
    return openblas_get_parallel() == OPENBLAS_OPENMP;
}

const char *ac_blas_description(void) {
    return openblas_get_config();
}

const char *ac_better_blas_kernel(void) {
    static const char *const old[] = {"Katmai",  "Prescott", "Core2",       "Penryn",  "Dunnington",
                                      "Nehalem", "Atom",     "Sandybridge", "Opteron", "Barcelona",
                                      "Bobcat",  "Nano",     "Unknown",     NULL};
    if (ac_cpu_level() == AC_PLAIN_CODE ||
        ac_find_word_in_any_case(old, openblas_get_corename()) < 0)
        return NULL;
    return ac_cpu_level() == AC_AVX512_CODE ? "SkylakeX" : "Haswell";
}
