/* One search for the atoms of some samples. Each noise model provides one, and discovery/discover.c
 * runs several and compares them. */
#ifndef AC_DISCOVERY_SEARCH_H
#define AC_DISCOVERY_SEARCH_H

#include "coding/coding_method.h"

typedef struct {
    ac_matrix samples;         /* in random order, finite, and none all zeros */
    ac_coding_settings coding; /* a noise or dispersion of 0 is to be estimated */
    bool nonnegative_atoms;
    size_t atoms;     /* the number that the result must have; 0 lets the search choose */
    size_t max_atoms; /* where growth stops */
    double tau;       /* the result obeys it, or the search fails with AC_TAU_UNMET */
    uint64_t seed;
    ac_matrix start; /* atoms to go on from, as found on other rows; it may have no rows */
} ac_search_task;

/* How many times a search made each move. */
typedef struct {
    size_t rounds, added, pruned, merged, unmixed;
} ac_search_moves;

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_matrix atoms; /* no rows if no atom pays for itself */
    float *uses;     /* the number of samples whose code has each atom */
    double cost;     /* compares the searches of the same samples; lower is better */
    double noise;    /* the deviation of white noise, or the dispersion of counts */
    double mean_nonzeros;
    double explained;   /* the share of the samples' energy, or deviance, that the codes explain */
    bool reached_limit; /* more atoms than max_atoms would have paid for themselves */
    size_t unpaying_atoms; /* kept only to reach the number that was asked for */
    size_t tied_atoms;     /* which hardly ever appear without one other atom */
    ac_search_moves moves;
    ac_arena arena; /* owns the arrays; free it with ac_arena_free() */
} ac_search_result;

/* Runs on the calling thread, whose ac_threads() is 1, and gives the same bytes for the same task.
 * It calls ac_check_not_cancelled() at least once in each round. */
typedef bool ac_search(const ac_search_task *task, ac_search_result *result, ac_error *error);

#endif
