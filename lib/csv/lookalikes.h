/* Two text formats that read as plain tables in simple cases, and must be refused by name in the
 * others. */
#ifndef AC_CSV_LOOKALIKES_H
#define AC_CSV_LOOKALIKES_H

#include "base/error.h"

#include <stddef.h>

/* An ARFF file with a plain header reads as a table, so it is named only once reading has failed.
 * The second function adds that to the error, and is false. */
bool ac_is_arff(const char *head);
bool ac_fail_arff(ac_error *error);

/* Octave's text format is a plain table as long as it holds one real matrix, and only its comments
 * tell otherwise. Call this for each comment; `variables` starts at 0. */
bool ac_check_octave_comment(const char *comment, size_t *variables, ac_error *error);

#endif
