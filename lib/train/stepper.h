/* Turns a network's gradients into its next weights: the optimizer, and the constraint on every
 * matrix of hidden units. It works outside the tape, on the flat arrays. */
#ifndef AC_TRAIN_STEPPER_H
#define AC_TRAIN_STEPPER_H

#include "nn/parameters.h"
#include "train/unit_rows.h"

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_parameters *parameters;
    const ac_train_settings *settings;
    ac_matrix state; /* a row for each of the optimizer's slots */
    ac_unit_rows *matrices;
    size_t matrix_count;
    double solver_seconds; /* the time spent on the constraint and the penalty so far */
    ac_arena arena;
} ac_stepper;

/* Appends the name of each matrix of hidden units. */
bool ac_constrained_names(const ac_parameters *parameters, ac_strings *names, ac_error *error);

/* Borrows the parameters and the settings. */
bool ac_stepper_init(ac_stepper *stepper, ac_parameters *parameters,
                     const ac_train_settings *settings, const ac_diversity_settings *diversity,
                     ac_error *error);

/* Makes every matrix obey its tau exactly. */
bool ac_stepper_separate(ac_stepper *stepper, ac_error *error);

/* Forgets momentum and multipliers, after the weights were set from outside. */
void ac_stepper_restart(ac_stepper *stepper);

/* Adds the rival regularizer, if there is one, to the gradients, and its value to `sum`. */
bool ac_stepper_add_penalty(ac_stepper *stepper, double *sum, ac_error *error);

/* `step` counts from 1. Sets `finite` to whether all weights still are. */
bool ac_stepper_step(ac_stepper *stepper, double rate, size_t step, bool *finite, ac_error *error);

/* Turns every matrix whose turn has been put off, so that all are within AC_TRAINING_SLACK. */
bool ac_stepper_catch_up(ac_stepper *stepper, ac_error *error);

/* To and from a checkpoint, the weights included. */
bool ac_stepper_save(ac_stepper *stepper, ac_tensors *tensors, ac_error *error);
bool ac_stepper_restore(ac_stepper *stepper, const ac_tensors *tensors, ac_error *error);

void ac_stepper_free(ac_stepper *stepper);

#endif
