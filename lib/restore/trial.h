/* Scoring a restoration against the clean signal. */
#ifndef AC_RESTORE_TRIAL_H
#define AC_RESTORE_TRIAL_H

#include "restore/restorer.h"

typedef struct {
    double squared_error; /* the mean, as a share of the squared peak */
    double psnr;          /* -10 log10 of that */
    double peak;          /* in the reference file's own units */
} ac_signal_score;

/* The two have the same number of values. */
ac_signal_score ac_score_signal(const ac_image *signal, const ac_image *reference);

/* Adds Gaussian noise of the deviation `restore.noise` to a clean page, removes it again, and
 * scores the result. The noise depends only on the task's seed and on `draw`. */
bool ac_run_restore_trial(const ac_restore_task *task, const ac_image *clean, size_t draw,
                          double *psnr, ac_restore_outcome *outcome, ac_error *error);

#endif
