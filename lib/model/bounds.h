/* The paper's bounds for a model, or for given constants. */
#ifndef AC_MODEL_BOUNDS_H
#define AC_MODEL_BOUNDS_H

#include "config/config.h"
#include "diversity/bounds.h"
#include "model/kind.h"
#include "store/model_file.h"

/* The constants come from the model, with its coherence as tau, unless the config sets them. The
 * kind must have `pose_bounds`. With a NULL kind and file, all three theorems are tried. */
bool ac_find_bounds(const ac_model_kind *kind, const ac_model_file *file, const ac_config *config,
                    ac_bounds *bounds, ac_error *error);

/* For kinds: sets the sample count n, and measures m, d, C and tau on a tensor's rows. Writes the
 * shortest row's length. */
bool ac_measure_bound_constants(const ac_model_file *file, const char *tensor,
                                ac_bound_constants *constants, double *shortest, ac_error *error);

/* For kinds: initializes `stored` with the settings that a model was trained with. */
bool ac_read_stored_config(const ac_model_file *file, ac_schema schema, ac_keys keys,
                           ac_config *stored, ac_error *error);

#endif
