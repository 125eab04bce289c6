/* The rival regularizers that act on a matrix's rows. Each is a function of the cosines between
 * rows, so it turns them and leaves their lengths alone. */
#ifndef AC_DIVERSITY_PENALTY_H
#define AC_DIVERSITY_PENALTY_H

#include "diversity/settings.h"
#include "linalg/matrix.h"

/* Whether the settings ask for one. `dc` acts on activations, and is an operator of the tape. */
static inline bool ac_has_row_penalty(const ac_diversity_settings *settings) {
    return settings->penalty != AC_PENALTY_NONE && settings->penalty != AC_PENALTY_DC &&
           settings->weight > 0;
}

/* Zero-initialize to get an empty one. */
typedef struct {
    ac_diversity_settings settings;
    ac_matrix units, cosines;
    ac_matrix slopes; /* the gradient by each direction, perpendicular to it */
    float *lengths;
    float *stiffness; /* for each row, the scale of the penalty's curvature */
    double *kernel;   /* for the determinants */
    double value;
    ac_arena arena;
} ac_row_penalty;

bool ac_row_penalty_init(ac_row_penalty *penalty, const ac_diversity_settings *settings,
                         size_t rows, size_t cols, ac_error *error);

/* Sets `value`, `slopes` and `stiffness`, all times the weight, and `lengths`. */
bool ac_row_penalty_evaluate(ac_row_penalty *penalty, ac_matrix rows, ac_error *error);

/* Call after ac_row_penalty_evaluate(). Adds the gradient with respect to the unnormalized rows. */
void ac_row_penalty_add_gradient(const ac_row_penalty *penalty, float *gradient);

void ac_row_penalty_free(ac_row_penalty *penalty);

#endif
