/* Removing noise from a signal, and filling in its missing values. */
#ifndef AC_RESTORE_RESTORE_H
#define AC_RESTORE_RESTORE_H

#include "learning/learn.h"
#include "media/image.h"
#include "record/header.h"

typedef struct {
    ac_shape patch;
    ac_matrix atoms;             /* if it has no rows, the atoms are learned from the signal */
    ac_learning_task learning;   /* the settings for that */
    ac_learning_result *outcome; /* if not NULL, it is set whenever atoms are learned */
} ac_restoration;

/* The standard deviation of all of its values. */
double ac_signal_deviation(const ac_image *signal);

/* False if the signal is constant, or the noise is too faint to remove. */
bool ac_is_worth_denoising(const ac_image *signal, double noise);

/* Replaces the signal by an estimate of what it was without white noise of this deviation. */
bool ac_denoise(const ac_restoration *task, double noise, ac_image *signal, ac_error *error);

/* Replaces the values that `missing` marks, and leaves the others alone. The noise in those may be
 * 0. */
bool ac_inpaint(const ac_restoration *task, double noise, const bool *missing, ac_image *signal,
                ac_error *error);

#endif
