/* The active-set method of lasso.c on 16-bit atoms, for a sample of length 1, with AVX2. It finds a
 * code's atoms, and weights that are right to about four digits. */
#ifndef AC_CODING_INT16_SEARCH_H
#define AC_CODING_INT16_SEARCH_H

#include "coding/int16_atoms.h"

/* The most atoms in a code; the candidates that one pass finds. */
enum { AC_INT16_SLOTS = 48, AC_INT16_CANDIDATES = 8 };

/* An atom keeps its slot while it is active. A free slot has the sign 0, and zeros in `inverse`. */
typedef struct {
    _Alignas(
        64) float inverse[AC_INT16_SLOTS][AC_INT16_SLOTS]; /* of the active atoms' Gram matrix */
    float weights[AC_INT16_SLOTS], signs[AC_INT16_SLOTS];
    float projection[AC_INT16_SLOTS];
    float overlaps[AC_INT16_SLOTS][AC_INT16_CANDIDATES]; /* of each slot with each candidate */
    float residuals[AC_INT16_CANDIDATES];                /* the candidates' correlations */
    float candidate_limits[AC_INT16_CANDIDATES];
    uint32_t candidates[AC_INT16_CANDIDATES];
    uint32_t atoms[AC_INT16_SLOTS];
    const int16_t *gram_rows[AC_INT16_SLOTS];
    size_t slots;   /* one past the highest slot that this sample has used */
    uint64_t taken; /* a bit for each slot in use */

    const ac_int16_atoms *int16;
    bool nonnegative;
    const int16_t *correlations; /* of the sample */
    const float *limits;         /* as in atoms.h; each is to be multiplied by `scale` */
    float scale;
    int16_t *open_limits; /* the limits rounded down; INT16_MAX for active atoms */
    int16_t *excesses; /* correlation minus limit in the last pass; 0 for an atom that left since */
} ac_int16_search;

/* Returns false if the code needs too many slots, or atoms too near to dependent for 16 bits. */
bool ac_int16_find_support(ac_int16_search *search);

/* One step of iterative refinement: weights += inverse * misses. */
void ac_int16_correct(ac_int16_search *search, const float *misses);

/* Lets an atom enter whose correlation is known to be `excess` beyond its limit, on the side of
 * that number's sign. Returns false for the same reasons as the search. */
bool ac_int16_enter(ac_int16_search *search, size_t atom, float excess);

/* Takes an atom out, and leaves the other weights as they are. */
void ac_int16_remove(ac_int16_search *search, size_t slot);

/* An upper bound on how far the last pass underestimated an excess, relative to the sample's
 * length. */
double ac_int16_excess_error(const ac_int16_search *search);

#endif
