/* The answer of several searches: the best one's atoms, and how far to trust each. */
#ifndef AC_DISCOVERY_EVIDENCE_H
#define AC_DISCOVERY_EVIDENCE_H

#include "discovery/restarts.h"

/* An atom is stable if this share of the other searches found it again on resampled rows. */
#define AC_STABLE_SHARE 0.8F

typedef struct {
    size_t samples, atoms, restarts;
    size_t stable_atoms; /* meaningless after a lone search */
    size_t tied_atoms;
    ac_coding_noise noise_model;
    double noise; /* or dispersion */
    double mean_nonzeros, explained;
    bool reached_limit;
} ac_discovery_summary;

/* The atoms are in falling order of use, and each array has a value for each. */
typedef struct {
    ac_matrix atoms;
    float *uses;
    float *stability; /* NULL after a lone search */
    float *nearest, *nearest_cosines;
    ac_discovery_summary summary;
} ac_discovery;

/* Judges finished searches, and warns where the data has no good answer. Fails if it has no atom.
 * The arena owns the arrays. */
bool ac_conclude_discovery(const ac_restarts *restarts, ac_arena *arena, ac_discovery *discovery,
                           ac_error *error);

#endif
