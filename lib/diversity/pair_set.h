/* The pairs of rows that a solver keeps state for. */
#ifndef AC_DIVERSITY_PAIR_SET_H
#define AC_DIVERSITY_PAIR_SET_H

#include "diversity/coherence.h"
#include "store/safetensors.h"

/* Stored in checkpoints as it lies in memory. */
typedef struct {
    uint32_t first, second; /* first < second */
    float multiplier;       /* the dual solver's */
    uint32_t slack_steps;   /* consecutive steps spent well below tau */
} ac_pair;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_pair *items;
    size_t count, capacity;
    ac_buffer members; /* a bit for each possible pair */
} ac_pair_set;

/* Appends the pair, unless it is there. */
bool ac_pair_set_add(ac_pair_set *set, size_t first, size_t second, ac_error *error);

/* The last pair takes the place of the one removed. */
void ac_pair_set_remove(ac_pair_set *set, size_t index);

/* Adds the pairs of unit rows with |cos| >= threshold, while the set has fewer than `limit`. */
bool ac_pair_set_add_near(ac_pair_set *set, ac_matrix units, double threshold, size_t limit,
                          ac_error *error);

/* The same among the pairs with a chosen row. */
bool ac_pair_set_add_near_rows(ac_pair_set *set, ac_matrix units, ac_row_choice choice,
                               double threshold, size_t limit, ac_error *error);

/* To and from a checkpoint. */
bool ac_pair_set_save(const ac_pair_set *set, const char *name, ac_tensors *tensors,
                      ac_error *error);
bool ac_pair_set_restore(ac_pair_set *set, size_t rows, const char *name, const ac_tensors *tensors,
                         ac_error *error);

void ac_pair_set_free(ac_pair_set *set);

#endif
