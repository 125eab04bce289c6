/* One matrix of hidden units in training: its optimizer step and its constraint. */
#ifndef AC_TRAIN_UNIT_ROWS_H
#define AC_TRAIN_UNIT_ROWS_H

#include "diversity/constraint.h"
#include "diversity/near_pairs.h"
#include "diversity/penalty.h"
#include "train/optimizer.h"

/* Under the dual solver no |cos| is above tau by more than this after a turn. */
#define AC_TRAINING_SLACK 1e-3

typedef struct {
    const char *name;
    ac_matrix rows;
    double tau;
    ac_update_span span; /* the same rows, with their gradients and optimizer state */
    float *gradients;    /* writable: ADMM turns them into those of the directions */
    float *lengths, *masses;
    bool reached_tau; /* some pair of rows has been over tau */
    size_t every;     /* diversity.every; 0 lets each turn choose the next interval */
    size_t interval;  /* the number of steps from the last turn to the next */
    size_t waited;    /* the number of steps since the last turn */
    ac_near_pairs near;
    ac_row_penalty penalty; /* has no rows if there is none */

    /* ADMM trains the lengths and the directions apart, and `rows` is their product. */
    bool is_admm;
    ac_matrix units, length_state;
    uint8_t *new_pairs; /* how many of each row's have entered in this step */
    ac_constraint constraint;
    ac_arena arena;
} ac_unit_rows;

/* Set `name`, `rows`, `tau`, `span` and `gradients`, and zero the rest, before calling this. */
bool ac_unit_rows_init(ac_unit_rows *matrix, const ac_diversity_settings *settings,
                       ac_error *error);

/* Makes the rows obey tau exactly, naming the matrix if they cannot. */
bool ac_unit_rows_separate(ac_unit_rows *matrix, ac_error *error);

/* Call after the rows were set from outside. */
void ac_unit_rows_restart(ac_unit_rows *matrix);

/* The optimizer's step, on all threads. False if a weight is no longer finite. */
bool ac_unit_rows_update(ac_unit_rows *matrix, const ac_update_rule *rule);

/* A turn: the solver's step, which moves apart the pairs over tau. It also sets `interval`. */
bool ac_unit_rows_constrain(ac_unit_rows *matrix, ac_error *error);

/* Call right after a step. Takes the turn that was put off, if there is one. */
bool ac_unit_rows_catch_up(ac_unit_rows *matrix, ac_error *error);

/* To and from a checkpoint. */
bool ac_unit_rows_save(ac_unit_rows *matrix, ac_tensors *tensors, ac_error *error);
bool ac_unit_rows_restore(ac_unit_rows *matrix, const ac_tensors *tensors, ac_error *error);

void ac_unit_rows_free(ac_unit_rows *matrix);

#endif
