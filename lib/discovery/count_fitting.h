/* Lowers the cost of the selected part of a model, by turns in the codes and in the atoms. */
#ifndef AC_DISCOVERY_COUNT_FITTING_H
#define AC_DISCOVERY_COUNT_FITTING_H

#include "discovery/count_model.h"

/* Improves the part's codes, and returns the model's cost. */
double ac_count_recode(ac_count_model *model);

/* Improves the atoms that may move, then the codes, and returns the cost. It follows a recoding of
 * the same part, and `turn` counts the calls since then. */
double ac_count_refit(ac_count_model *model, size_t turn);

/* Recodes the part and refits it, at most `turns` times, until a turn gains less than `tolerance`.
 * Returns the cost. */
double ac_count_converge(ac_count_model *model, size_t turns, double tolerance);

/* Fits the amounts of a sample's code with no zero pooled, and leaves that in the solver. */
void ac_count_fit_whole_row(ac_count_model *model, size_t sample);

/* Sets the dispersion to its estimate, which makes the codes' costs stale. */
bool ac_count_update_dispersion(ac_count_model *model, ac_error *error);

#endif
