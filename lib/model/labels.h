/* Checking that labels are classes, and numbering them. */
#ifndef AC_MODEL_LABELS_H
#define AC_MODEL_LABELS_H

#include "dataset/classes.h"
#include "dataset/table.h"

/* Fails, naming the option that gives labels. */
bool ac_fail_no_labels(const char *option, ac_error *error);

/* The same, unless the table has labels. */
bool ac_require_labels(const ac_table *table, const char *option, ac_error *error);

/* After an evaluation, says how many rows had a missing label. Fails if no row was scored and no
 * predictions were written. */
bool ac_account_for_unlabelled(size_t unlabelled, size_t scored, bool has_predictions,
                               ac_error *error);

/* The share of the commonest class among some rows, which are indices into `numbers`; with NULL,
 * the first `count`. */
double ac_commonest_share(const uint32_t *numbers, const size_t *rows, size_t count,
                          size_t classes);

/* Refuses labels so varied that they must be quantities or names of samples, and labels that are
 * sets of classes. Warns of labels that may be quantities. */
bool ac_check_are_classes(const ac_classes *classes, const ac_header *header, size_t samples,
                          ac_error *error);

/* The classes of a table's labels, as ac_classes_find() gives them. Fails unless there are at least
 * two. */
bool ac_find_classes(const ac_table *table, ac_classes *classes, ac_arena *arena,
                     uint32_t **numbers, ac_error *error);

#endif
