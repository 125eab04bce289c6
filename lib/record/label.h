/* What a label's text can mean. A regression's target of several numbers has spaces
 * between them. */
#ifndef AC_RECORD_LABEL_H
#define AC_RECORD_LABEL_H

#include "base/json.h"
#include "base/strings.h"

#include <stddef.h>

/* The names that mark a column as labels; NULL-terminated. */
extern const char *const ac_label_headings[];

bool ac_is_label_heading(const char *name);

/* Whether a label or a cell is empty, or a word for a missing value such as NA. */
bool ac_is_missing(const char *text);

/* The same with an array of words in place of the usual ones, unless it is NULL. A word that is a
 * number, such as -999, matches any spelling of that number. */
bool ac_is_missing_by(const json_t *words, const char *text);

/* 0 for false and 1 for true, in any case; -1 for other text. */
int ac_truth_value(const char *text);

/* The length of a label without the zeros that end a decimal fraction: 3 for "1.50". */
size_t ac_label_length_without_zeros(const char *label);

/* Continues a checksum over labels, leaving out those zeros as stored checksums do. */
uint32_t ac_checksum_labels(uint32_t so_far, const ac_strings *labels);

/* Reads a label as numbers, storing up to `limit`. Returns how many it has, or 0 if it is text. */
size_t ac_label_numbers(const char *label, float *values, size_t limit);

#endif
