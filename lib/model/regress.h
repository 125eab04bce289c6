/* Judging a regression by its outputs. */
#ifndef AC_MODEL_REGRESS_H
#define AC_MODEL_REGRESS_H

#include "config/config.h"
#include "io/output.h"
#include "metrics/scores.h"
#include "record/chain.h"

/* Runs a chain that ends in predicted targets. Writes them as rows, and where the data has targets,
 * gives the loss, the mean squared error of a value, and R^2. */
bool ac_judge_targets(const ac_config *config, ac_chain *chain, ac_output *predictions,
                      ac_scores *scores, ac_error *error);

#endif
