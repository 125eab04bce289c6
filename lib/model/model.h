/* Loading a model of any kind, and running data through it. */
#ifndef AC_MODEL_MODEL_H
#define AC_MODEL_MODEL_H

#include "model/kind.h"

#define AC_MODEL AC_SCOPED(ac_model_free) ac_model

/* NULL if the list has no kind of that name. */
const ac_model_kind *ac_find_kind(ac_kind_list kinds, const char *name);

/* Loads a model of one of these kinds. A plain matrix counts as the first kind that has a main
 * tensor. `config` adopts the model's settings. */
bool ac_model_load(ac_model *model, const char *path, ac_kind_list kinds, ac_config *config,
                   ac_error *error);

/* The same, reading a plain matrix with these options in place of the config's. */
bool ac_model_load_with(ac_model *model, const char *path, ac_kind_list kinds, ac_config *config,
                        const ac_read_options *table_options, ac_error *error);

/* The last step of loading, for a model that has its kind and its file already. */
bool ac_model_prepare(ac_model *model, ac_config *config, ac_error *error);

/* Appends the stages that give sparse codes or hidden activations. The kind must have
 * an encoder. */
bool ac_model_add_encoder(ac_model *model, ac_chain *chain, ac_error *error);

/* Runs the chain through the model. `predictions` may be NULL. */
bool ac_model_evaluate(ac_model *model, ac_chain *chain, ac_output *predictions, ac_scores *scores,
                       ac_error *error);

/* After that, adds all that it found to a report. */
void ac_report_evaluation(const ac_model *model, const ac_chain *chain, const ac_scores *scores,
                          json_t *report);

void ac_model_free(ac_model *model);

#endif
