/* Small questions about strings. */
#ifndef AC_BASE_TEXT_H
#define AC_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Reads a whole string as a finite decimal number: "1e-3" is one, "010" is ten, "0x10" is none. */
bool ac_parse_number(const char *text, double *value);

/* Whether the text ends in the suffix, ignoring case. */
bool ac_has_suffix(const char *text, const char *suffix);

/* The index of the text in a NULL-terminated list, or -1. */
int ac_find_word(const char *const *words, const char *text);

/* The number of insertions, deletions and substitutions between two short strings. */
size_t ac_spelling_distance(const char *a, const char *b);

/* Cuts spaces, tabs and line ends off both ends, in place. */
char *ac_trim(char *text);

#endif
