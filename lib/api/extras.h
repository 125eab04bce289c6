/* Between a dictionary's public extras and its file. */
#ifndef AC_API_EXTRAS_H
#define AC_API_EXTRAS_H

#include "api/aclsm.h"
#include "store/model_file.h"

/* Adds the extras of `atom_count` atoms to a file, which borrows their arrays and names. */
bool ac_api_store_extras(const aclsm_extras *extras, size_t atom_count, ac_model_file *file,
                         ac_error *error);

/* Copies them from a file into zeroed `extras`, which the caller frees even after a failure. */
bool ac_api_copy_extras(const ac_model_file *file, size_t atom_count, aclsm_extras *extras,
                        ac_error *error);

#endif
