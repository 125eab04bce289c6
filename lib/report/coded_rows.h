/* Coding samples as ac-encode does, while keeping each sample beside its code. */
#ifndef AC_REPORT_CODED_ROWS_H
#define AC_REPORT_CODED_ROWS_H

#include "model/kind.h"

/* Appends the model's stages to a chain. Each record that comes out has the normalized samples as
 * its dense rows, with their names and positions, and their codes in its `csr`. */
bool ac_add_rows_and_codes(ac_model *model, ac_chain *chain, ac_error *error);

#endif
