/* Finds the pairs above a threshold among rows that move a little at each step, without a Gram
 * matrix per step.
 *
 * Each row has a reference direction, in 16 bits, and a radius, and a pair is listed if its
 * references' |cos| plus both radii reaches the threshold. While rows stay within their radii no
 * unlisted pair can; a row that strays gets a new reference and is compared with all others. A
 * listed pair is looked at only when the distance that its rows have travelled could have used up
 * its slack. The radius adapts to balance the two costs.
 *
 * The answer is exact and depends on the rows alone, so none of this needs checkpointing. */
#ifndef AC_DIVERSITY_NEAR_PAIRS_H
#define AC_DIVERSITY_NEAR_PAIRS_H

#include "diversity/pair_set.h"
#include "linalg/int16_rows.h"

typedef struct {
    uint32_t first, second;
    float due; /* look again when the rows' paths add up to this */
} ac_watched_pair;

typedef struct {
    /* The caller adds to a row's entry a bound on the distance that its unit vector moved. */
    float *paths;

    float threshold, radius;
    ac_int16_rows references;
    ac_matrix cosines;
    float *radii, *safe_until;
    uint32_t *strays;
    bool *is_stray;
    size_t strays_since_full; /* since all rows last got new references */
    bool primed;
    ac_watched_pair *watched;
    size_t watched_count, watched_capacity;
    double scan_cost, check_cost; /* since the radius last changed */

    ac_pair *found; /* the answer, in order of second and then first row */
    size_t found_count, found_capacity;
    ac_arena arena;
} ac_near_pairs;

bool ac_near_pairs_init(ac_near_pairs *near, size_t rows, size_t cols, double threshold,
                        ac_error *error);

/* Sets `found` to the pairs with |cos| above the threshold. `lengths` are the rows' norms. */
bool ac_near_pairs_find(ac_near_pairs *near, ac_matrix rows, const float *lengths, ac_error *error);

/* Call after the rows changed by an unknown amount. */
static inline void ac_near_pairs_forget(ac_near_pairs *near) {
    near->primed = false;
}

void ac_near_pairs_free(ac_near_pairs *near);

#endif
