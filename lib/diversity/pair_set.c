#include "diversity/pair_set.h"

#include "diversity/coherence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t bit_of(size_t first, size_t second) {
    return second * (second - 1) / 2 + first;
}

bool ac_pair_set_add(ac_pair_set *set, size_t first, size_t second, ac_error *error) {
    size_t bit = bit_of(first, second);
    if (bit / 8 >= set->members.size) {
        size_t missing = bit / 8 + 1 - set->members.size;
        char *added = ac_buffer_extend(&set->members, missing);
        if (!added)
            return ac_fail_memory(error);
        memset(added, 0, missing);
    }
    unsigned char *byte = (unsigned char *)set->members.data + bit / 8;
    if (*byte >> bit % 8 & 1)
        return true;
    if (!AC_GROW(set->items, set->capacity, set->count + 1, error))
        return false;
    *byte |= 1U << bit % 8;
    set->items[set->count++] = (ac_pair){.first = (uint32_t)first, .second = (uint32_t)second};
    return true;
}

void ac_pair_set_remove(ac_pair_set *set, size_t index) {
    size_t bit = bit_of(set->items[index].first, set->items[index].second);
    ((unsigned char *)set->members.data)[bit / 8] &= ~(1U << bit % 8);
    set->items[index] = set->items[--set->count];
}

typedef struct {
    ac_pair_set *set;
    float threshold;
    size_t limit;
} search;

static bool add_row(void *context, size_t row, const float *cosines, size_t count,
                    ac_error *error) {
    enum { RUN = 32 };
    search *state = context;
    float threshold = state->threshold;
    for (size_t first = 0; first < count; first += RUN) {
        size_t end = ac_min(first + RUN, count);
        int any = 0; /* few runs hold a near pair, and this test vectorizes */
        for (size_t j = first; j < end; j++)
            any |= fabsf(cosines[j]) >= threshold;
        for (size_t j = first; any && j < end; j++)
            if (fabsf(cosines[j]) >= threshold && j != row && state->set->count < state->limit &&
                !ac_pair_set_add(state->set, ac_min(j, row), ac_max(j, row), error))
                return false;
    }
    return true;
}

bool ac_pair_set_add_near_rows(ac_pair_set *set, ac_matrix units, ac_row_choice choice,
                               double threshold, size_t limit, ac_error *error) {
    return ac_scan_cosines(units, choice, add_row, &(search){set, (float)threshold, limit}, error);
}

bool ac_pair_set_add_near(ac_pair_set *set, ac_matrix units, double threshold, size_t limit,
                          ac_error *error) {
    return ac_pair_set_add_near_rows(set, units, (ac_row_choice){0}, threshold, limit, error);
}

bool ac_pair_set_save(const ac_pair_set *set, const char *name, ac_tensors *tensors,
                      ac_error *error) {
    return ac_tensors_add(tensors, name, "I32", 2, (size_t[]){set->count, sizeof(ac_pair) / 4},
                          set->items, error);
}

bool ac_pair_set_restore(ac_pair_set *set, size_t rows, const char *name, const ac_tensors *tensors,
                         ac_error *error) {
    const ac_tensor *tensor = ac_tensors_require(tensors, name, error);
    if (!tensor)
        return false;
    ac_pair_set_free(set);
    for (size_t i = 0; i < tensor->bytes / sizeof(ac_pair); i++) {
        ac_pair pair;
        memcpy(&pair, (const char *)tensor->data + i * sizeof pair, sizeof pair);
        if (pair.first >= pair.second || pair.second >= rows)
            return ac_fail(error, AC_BAD_DATA, "tensor '%s' names a row that does not exist", name);
        if (!ac_pair_set_add(set, pair.first, pair.second, error))
            return false;
        set->items[set->count - 1] = pair;
    }
    return true;
}

void ac_pair_set_free(ac_pair_set *set) {
    free(set->items);
    ac_buffer_free(&set->members);
    *set = (ac_pair_set){0};
}
