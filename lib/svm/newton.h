/* Many two-class SVMs on the same samples, solved together by Newton's method with conjugate
 * gradients, so that each iteration is one matrix product for all of them. Each minimizes
 *     0.5 |w|^2 + 0.5 b^2 + C sum max(0, 1 - y (w.x + b))^2,
 * the problem of LIBLINEAR's -s 2 -B 1. */
#ifndef AC_SVM_NEWTON_H
#define AC_SVM_NEWTON_H

#include "linalg/matrix.h"

/* With few samples for their features, w is kept as a combination of the samples, and their Gram
 * matrix serves every class, fold and C. */
typedef struct {
    ac_matrix samples;
    ac_matrix gram;    /* with the bias's 1 added; no rows when working on the features */
    ac_matrix moments; /* on the features, if they are few: the samples' X'X, for preconditioning */
} ac_svm_space;

/* Borrows the samples; the arena owns the rest. */
bool ac_svm_space_init(ac_svm_space *space, ac_matrix samples, ac_arena *arena, ac_error *error);

/* A row for each problem. */
typedef struct {
    ac_matrix coordinates; /* of (w, b) in the space */
    ac_matrix scores;      /* w.x + b for every sample */
} ac_svm_vectors;

/* Zero vectors that the arena owns. */
ac_svm_vectors ac_svm_vectors_new(const ac_svm_space *space, size_t problems, ac_arena *arena);

/* Turns the solutions for `earlier_c`, or zeros if that is 0, into those for a larger `c`. `signs`
 * has each problem's y for each sample: 1, -1, or 0 to leave the sample out. Adds the problems
 * that did not converge to `unconverged`. */
bool ac_svm_solve(const ac_svm_space *space, ac_matrix signs, double earlier_c, double c,
                  ac_svm_vectors solutions, size_t *unconverged, ac_error *error);

/* Writes each solution's w and b. */
void ac_svm_extract(const ac_svm_space *space, ac_svm_vectors solutions, ac_matrix weights,
                    float *biases);

#endif
