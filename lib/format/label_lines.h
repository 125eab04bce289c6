/* Tells a list of labels in plain text from a table of them. */
#ifndef AC_FORMAT_LABEL_LINES_H
#define AC_FORMAT_LABEL_LINES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the lines are prose, so that each is one label as it stands: their quotation marks break
 * the rules of CSV, or each comma has a space after it, and either their number varies or the first
 * follows three words. `head` holds the start of the file, and `is_whole` says that there is no
 * more. */
bool ac_labels_are_prose(const char *head, size_t size, bool is_whole);

#endif
