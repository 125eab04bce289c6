/* Sorting items by a number. */
#ifndef AC_LINALG_RANKED_H
#define AC_LINALG_RANKED_H

#include <stddef.h>

typedef struct {
    double key;
    size_t index; /* the item's own place */
} ac_ranked;

/* Sorts by rising key, and equal keys by rising index, so the order is the same with any qsort().
 */
void ac_sort_ranked(ac_ranked *items, size_t count);

#endif
