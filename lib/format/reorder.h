/* Puts the named columns of any reader in the order of earlier data. */
#ifndef AC_FORMAT_REORDER_H
#define AC_FORMAT_REORDER_H

#include "record/reader.h"

/* Takes over `inner`, and returns it as it is if its columns match by position. Either argument may
 * be NULL. Sparse rows stay sparse. */
ac_reader *ac_reorder_open(ac_reader *inner, const ac_header *reference, ac_error *error);

#endif
