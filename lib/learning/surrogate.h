/* The quadratic that online dictionary learning minimizes (Mairal et al. 2010):
 * 0.5 tr(W' A W) - tr(W' B), with A and B the running means of a'a and a'x. */
#ifndef AC_LEARNING_SURROGATE_H
#define AC_LEARNING_SURROGATE_H

#include "learning/code_products.h"
#include "learning/dictionary_settings.h"

typedef struct {
    ac_code_products code_products; /* A */
    ac_matrix sample_products;      /* B */
    ac_matrix units;                /* the atoms' directions */
    float *lengths;
    float *masses;              /* how strongly the loss holds each direction; set by the update */
    ac_matrix atoms;            /* lengths times units */
    ac_matrix targets, changes; /* scratch for a block of atoms */
} ac_surrogate;

ac_surrogate ac_surrogate_new(ac_arena *arena, size_t atom_count, size_t cols);

/* Moves A and B by `share` towards the means over a batch. */
void ac_surrogate_absorb(ac_surrogate *surrogate, ac_matrix samples, const ac_csr *codes,
                         double share);

/* The mean curvature of the quadratic in an atom's direction; always positive. */
double ac_surrogate_curvature(const ac_surrogate *surrogate);

/* Minimizes over each atom in turn, with the constraint's `pull` added to its target. */
void ac_surrogate_update(ac_surrogate *surrogate, const ac_dictionary_settings *settings,
                         ac_matrix pull);

/* Takes an atom's part out of the other atoms' rows of B. Call it before reseeding an atom that is
 * in use, or the others would move to explain that part. */
void ac_surrogate_withdraw(ac_surrogate *surrogate, size_t atom);

/* Gives an atom a new direction, and forgets its statistics. */
void ac_surrogate_reseed(ac_surrogate *surrogate, size_t atom, const float *direction,
                         float length);

/* Sets `atoms` after `units` or `lengths` changed. */
void ac_surrogate_compose(ac_surrogate *surrogate);

#endif
