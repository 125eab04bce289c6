/* Between a public dictionary and the model that the tools would make of it. `extras` may be NULL.
 */
#ifndef AC_API_DICTIONARY_H
#define AC_API_DICTIONARY_H

#include "api/aclsm.h"
#include "model/model.h"

/* Makes a model that borrows the dictionary's arrays. `config` adopts its settings. */
bool ac_api_dictionary_model(const aclsm_dictionary *dictionary, const aclsm_extras *extras,
                             ac_config *config, ac_model *model, ac_error *error);

/* A function that returns a dictionary clears it, copies a prepared model into it, and ends with
 * the status, which frees the copy after a failure. */
void ac_api_clear_dictionary(aclsm_dictionary *dictionary, aclsm_extras *extras);
bool ac_api_copy_dictionary(ac_model *model, aclsm_dictionary *dictionary, aclsm_extras *extras,
                            ac_error *error);
int ac_api_dictionary_status(bool ok, aclsm_dictionary *dictionary, aclsm_extras *extras,
                             const ac_error *failure, aclsm_error *error);

#endif
