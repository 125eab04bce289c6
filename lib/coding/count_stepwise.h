/* Chooses the atoms of one sample of counts. It lowers the cost of coding/count_fit.h, plus a price
 * for each atom in use, by dropping, adding or swapping one atom at a time. A quadratic model of
 * the cost proposes each step, and the exact cost decides. */
#ifndef AC_CODING_COUNT_STEPWISE_H
#define AC_CODING_COUNT_STEPWISE_H

#include "coding/count_fit.h"

typedef struct {
    ac_count_view view;
    ac_count_fit *fit; /* of the present code */
    ac_count_fit *trial;
    float *covariance;   /* of `fit`, after ac_choose_count_atoms() */
    ac_matrix weighted;  /* the slopes, and then each atom of the code times the weights */
    ac_matrix products;  /* of those rows with every atom */
    float *information;  /* about each atom's amount, if it were alone */
    float *entry_prices; /* infinite for the code's own atoms, and in the padding */
    size_t fits;         /* the work done, in fits of one set of atoms */
} ac_count_solver;

/* It borrows the atoms, whose values and count may change between samples. */
ac_count_solver ac_count_solver_new(ac_arena *arena, const ac_count_atoms *atoms);

/* Improves solver->fit->code, which may be empty, for the sample in solver->view. An atom whose
 * price is infinite is not used. The code stays empty only if no atom explains any count. */
void ac_choose_count_atoms(ac_count_solver *solver, const float *prices);

/* The same, but it only refits and drops atoms, which spares it a look at all others. */
void ac_thin_count_atoms(ac_count_solver *solver, const float *prices);

/* The price of an atom that this share of the samples use: -2 ln of the odds. */
float ac_count_price(double share);

#endif
