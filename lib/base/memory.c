#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t ac_physical_memory(void) {
    return ac_product((size_t)sysconf(_SC_PHYS_PAGES), (size_t)sysconf(_SC_PAGESIZE));
}

/* With overcommit, a hopeless request can succeed and get the process killed later. */
static bool is_plausible(size_t bytes) {
    return bytes < ((size_t)1 << 28) || bytes < ac_physical_memory();
}

void *ac_allocate(size_t bytes) {
    enum { HUGE_PAGE = 1 << 21 };
    void *block;
    bool is_large = bytes >= HUGE_PAGE / 2;
    bytes = is_large && is_plausible(bytes) ? ac_round_up(bytes, bytes < HUGE_PAGE ? HUGE_PAGE : 64)
                                            : bytes;
    if (!is_plausible(bytes) || posix_memalign(&block, is_large ? HUGE_PAGE : 64, bytes) != 0)
        return NULL;
    if (is_large)
        madvise(block, bytes, MADV_HUGEPAGE); /* only a hint */
    return block;
}

void *ac_arena_alloc(ac_arena *arena, size_t count, size_t size) {
    size_t bytes = ac_max(ac_product(count, size), 1);
    void *block = NULL;
    ac_error ignored;
    if (!AC_GROW(arena->blocks, arena->capacity, arena->count + 1, &ignored) ||
        !(block = ac_allocate(bytes))) {
        arena->failed = true;
        return NULL;
    }
    arena->blocks[arena->count++] = block;
    return memset(block, 0, bytes);
}

void *ac_arena_copy(ac_arena *arena, const void *source, size_t bytes) {
    void *copy = ac_arena_alloc(arena, bytes, 1);
    return copy && bytes ? memcpy(copy, source, bytes) : copy;
}

bool ac_arena_check(const ac_arena *arena, ac_error *error) {
    return !arena->failed || ac_fail_memory(error);
}

void ac_arena_free(ac_arena *arena) {
    for (size_t i = 0; i < arena->count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (ac_arena){0};
}

bool ac_grow(void *address, size_t *capacity, size_t needed, size_t size, ac_error *error) {
    void *array;
    memcpy(&array, address, sizeof array);
    if (array && needed <= *capacity)
        return true;
    size_t count = ac_max(ac_max(needed, 8), *capacity + *capacity / 2);
    size_t bytes = ac_product(count, size);
    array = is_plausible(bytes) ? realloc(array, bytes) : NULL;
    if (!array)
        return ac_fail_memory(error);
    memcpy(address, &array, sizeof array);
    *capacity = count;
    return true;
}
