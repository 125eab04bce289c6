/* ARFF and Octave text files. Simple ones can be read as tables; the others are refused by name. */
#ifndef AC_CSV_LOOKALIKES_H
#define AC_CSV_LOOKALIKES_H

#include "base/error.h"

#include <stddef.h>

/* A simple ARFF file reads as a table, so the format is mentioned only after reading has failed.
 * ac_fail_arff() adds that to the error, and returns false. */
bool ac_is_arff(const char *head);
bool ac_fail_arff(ac_error *error);

/* Octave's text format is a plain table as long as it holds one real matrix, and only its comments
 * tell otherwise. Call this for each comment; `variables` starts at 0. */
bool ac_check_octave_comment(const char *comment, size_t *variables, ac_error *error);

#endif
