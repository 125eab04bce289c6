#include "linalg/ranked.h"

#include <stdlib.h>

static int by_key(const void *left, const void *right) {
    const ac_ranked *a = left;
    const ac_ranked *b = right;
    if (a->key != b->key)
        return a->key > b->key ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

void ac_sort_ranked(ac_ranked *items, size_t count) {
    qsort(items, count, sizeof *items, by_key);
}
