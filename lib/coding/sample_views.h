/* The atoms as each sample of a block sees them: with its own L1 weights or candidates, and without
 * the values that it lacks. */
#ifndef AC_CODING_SAMPLE_VIEWS_H
#define AC_CODING_SAMPLE_VIEWS_H

#include "coding/coding_method.h"

typedef struct {
    ac_atoms atoms[AC_VIEW_ROWS];
    ac_mask masks[AC_VIEW_ROWS]; /* each is made when a sample first needs it */
    ac_matrix lengths, limits;   /* a row for each view; made at the first use */
} ac_sample_views;

/* Gives a block of up to AC_VIEW_ROWS samples its views, and its correlations with them. `raw`
 * holds the same samples with NaN for their missing values. `views` starts zeroed, and grows in the
 * arena. */
bool ac_view_samples(ac_sample_views *views, ac_code_block *block, ac_matrix raw,
                     const ac_coding_settings *settings, ac_arena *arena, ac_error *error);

#endif
