/* Checking and adapting the data that a model is given. */
#ifndef AC_MODEL_INPUT_H
#define AC_MODEL_INPUT_H

#include "config/config.h"
#include "dataset/source.h"
#include "model/kind.h"

/* Applies the kind's `decode_images`, if it has one. NULL gives NULL. */
ac_reader *ac_adapt_input(const ac_model_kind *kind, ac_reader *reader, const ac_config *config,
                          const ac_header *trained_on, ac_error *error);

/* The source, set up to give data for training the kind, or for scoring it meanwhile. */
ac_source ac_training_source(const ac_model_kind *kind, ac_source source);

/* Refuses input.missing=mask for a kind that cannot use it on data with this header. */
bool ac_check_mask(const ac_model_kind *kind, const ac_config *config, const ac_header *data,
                   ac_error *error);

/* Fails unless data with this header is of the form that the kind takes. */
bool ac_require_input_form(const ac_model_kind *kind, const ac_header *data, ac_error *error);

/* Fails, giving both sides, unless `data` has the width and lineage of the training data. Stages
 * that either side does not record, as in a .npy file, are not compared. */
bool ac_require_compatible(const ac_header *data, const ac_header *trained_on, bool force,
                           ac_error *error);

/* Applies those checks to the chain's data, and appends a stage that makes its rows dense, encoded
 * and normalized. */
bool ac_add_input_stage(ac_model *model, ac_chain *chain, ac_error *error);

#endif
