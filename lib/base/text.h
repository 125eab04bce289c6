/* Small questions about strings. */
#ifndef AC_BASE_TEXT_H
#define AC_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Reads a whole string as a finite decimal number: "1e-3" is one, "010" is ten, "0x10" is none. */
bool ac_parse_number(const char *text, double *value);

/* Whether the text ends in the suffix, ignoring case. */
bool ac_has_suffix(const char *text, const char *suffix);

/* A NULL-terminated list of strings. */
#define AC_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The index of the text in a NULL-terminated list, or -1. */
int ac_find_word(const char *const *words, const char *text);

/* The same, ignoring case. */
int ac_find_word_in_any_case(const char *const *words, const char *text);

/* The fewest insertions, deletions and substitutions between two arrays of items of `size` bytes.
 * `costs` is scratch for b_count + 1 numbers. */
size_t ac_edit_distance(const void *a, size_t a_count, const void *b, size_t b_count, size_t size,
                        size_t *costs);

/* The same between two short strings. */
size_t ac_spelling_distance(const char *a, const char *b);

/* Cuts spaces, tabs and line ends off both ends, in place. */
char *ac_trim(char *text);

#endif
