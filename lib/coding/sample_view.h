/* The atoms as one sample sees them: with its own L1 weights, and without the values that it lacks.
 * A coding method solves the sample on that view as on any other atoms. */
#ifndef AC_CODING_SAMPLE_VIEW_H
#define AC_CODING_SAMPLE_VIEW_H

#include "coding/atoms.h"

typedef struct {
    ac_atoms atoms;
    ac_mask mask; /* made when a sample first needs it */
    float *lengths, *limits;
} ac_sample_view;

ac_sample_view ac_sample_view_new(ac_arena *arena, const ac_atoms *whole);

/* Sets `atoms` for a sample, whose missing values are NaN, and rescales its correlations with the
 * whole unit atoms to suit. `weights` may be NULL. */
bool ac_view_sample(ac_sample_view *view, const ac_atoms *whole, const float *sample,
                    const float *weights, float *correlations, ac_arena *arena, ac_error *error);

#endif
