#include "record/label.h"

#include "base/text.h"
#include "io/bytes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const ac_label_headings[] = {"label", "labels", "class", "target", "y", NULL};

bool ac_is_label_heading(const char *name) {
    return ac_find_word_in_any_case(ac_label_headings, name) >= 0;
}

/* The match is case-sensitive, since "na" may be a syllable and "Na" is sodium. */
bool ac_is_missing(const char *text) {
    static const char *const words[] = {"",     "NA",   "N/A",  "n/a",  "#N/A", "<NA>",
                                        "NaN",  "nan",  "NAN",  "-nan", "-NaN", "NaT",
                                        "null", "NULL", "Null", "?",    NULL};
    char first = *text;
    bool may_be_one = !first || first == 'N' || first == 'n' || first == '#' || first == '<' ||
                      first == '-' || first == '?';
    return may_be_one && ac_find_word(words, text) >= 0;
}

static bool are_equal_numbers(const char *a, const char *b) {
    double first;
    double second;
    return ac_parse_number(a, &first) && ac_parse_number(b, &second) && first == second;
}

/* Words may have commas between them, as in input.ignore_columns. -9,99 is one number, though. */
static bool lists_word(const char *list, const char *text) {
    size_t length = strlen(text);
    const char *size = list + (*list == '-');
    if (!size[strspn(size, "0123456789,")])
        return false;
    for (const char *word = list;; word += 1 + strspn(word + 1, " ")) {
        if (strcspn(word, ",") == length && strncmp(word, text, length) == 0)
            return true;
        word += strcspn(word, ",");
        if (!*word)
            return false;
    }
}

bool ac_is_missing_by(const json_t *words, const char *text) {
    if (!words)
        return ac_is_missing(text);
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (word && (strcmp(word, text) == 0 || are_equal_numbers(word, text) ||
                     (json_array_size(words) == 1 && lists_word(word, text))))
            return true;
    }
    return !*text;
}

int ac_truth_value(const char *text) {
    /* Every label comes here, and few start as these two words do. */
    bool may_be_one = *text == 'f' || *text == 'F' || *text == 't' || *text == 'T';
    return may_be_one ? ac_find_word_in_any_case(AC_WORDS("false", "true"), text) : -1;
}

size_t ac_label_length_without_zeros(const char *label) {
    size_t length = strlen(label);
    if (!strchr(label, '.') || label[strspn(label, "-0123456789.")])
        return length;
    while (label[length - 1] == '0')
        length--;
    return length;
}

uint32_t ac_checksum_labels(uint32_t so_far, const ac_strings *labels) {
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = ac_strings_at(labels, i);
        so_far =
            ac_checksum(ac_checksum(so_far, label, ac_label_length_without_zeros(label)), "", 1);
    }
    return so_far;
}

size_t ac_label_numbers(const char *label, float *values, size_t limit) {
    size_t count = 0;
    if (label[strspn(label, "0123456789+-.eE ")])
        return 0;
    for (char *end; *label; label = end + strspn(end, " ")) {
        float value = strtof(label, &end);
        if (end == label || (*end && *end != ' ') || !isfinite(value))
            return 0;
        if (count < limit)
            values[count] = value;
        count++;
    }
    return count;
}
