#include "format/label_lines.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *at, *end;
    bool has_bad_quote;
    bool has_bare_separator; /* a tab, or a comma or semicolon with no space after it */
    bool has_letters;
    size_t opening_spaces; /* in the latest line, before its first separator */
    bool is_cut;           /* the text ends within quotes */
} scan;

/* Passes a quoted cell. R follows a quoted row name with a space and the next cell. */
static void pass_quoted(scan *text, bool starts_line) {
    const char *start = text->at++;
    for (; text->at < text->end; text->at++)
        if (*text->at == '"' && (++text->at == text->end || *text->at != '"'))
            break;
    text->is_cut = text->at == text->end && (text->at == start + 1 || text->at[-1] != '"');
    const char *next = text->at;
    while (next < text->end && *next == ' ')
        next++;
    if (next == text->end || strchr(",;\t\r\n\"", *next))
        return;
    size_t inside = (size_t)(text->at - start);
    bool is_row_name = starts_line && next > text->at && !memchr(start, '\n', inside) &&
                       (isdigit((unsigned char)start[1]) || !isalpha((unsigned char)*next));
    text->has_bad_quote |= !is_row_name;
}

/* Passes a line, and returns how many separators it has outside quotes. */
static size_t pass_line(scan *text) {
    const char *start = text->at;
    size_t separators = 0;
    text->opening_spaces = 0;
    for (bool starts_cell = true; text->at < text->end && !strchr("\r\n", *text->at);) {
        char c = *text->at;
        if (c == '"' && starts_cell) {
            pass_quoted(text, text->at == start);
            continue;
        }
        text->at++;
        bool is_separator = strchr(",;\t", c);
        separators += is_separator;
        text->opening_spaces += c == ' ' && separators == 0 && !starts_cell;
        text->has_bare_separator |= is_separator && (c == '\t' || *text->at != ' ');
        text->has_letters |= isalpha((unsigned char)c) && tolower((unsigned char)c) != 'e';
        starts_cell = is_separator || (starts_cell && c == ' ');
    }
    return separators;
}

bool ac_labels_are_prose(const char *head, size_t size, bool is_whole) {
    while (!is_whole && size > 0 && !strchr("\r\n", head[size - 1]))
        size--;
    scan text = {.at = head, .end = head + size};
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    bool opens_with_phrase = false; /* no id or heading has three words */
    while (text.at < text.end) {
        if (*text.at == '#') {
            while (text.at < text.end && !strchr("\r\n", *text.at))
                text.at++;
        } else if (strchr("\r\n", *text.at)) {
            text.at++;
        } else {
            size_t separators = pass_line(&text);
            if (fewest == SIZE_MAX)
                opens_with_phrase = separators > 0 && text.opening_spaces >= 2;
            fewest = separators < fewest ? separators : fewest;
            most = separators > most ? separators : most;
        }
    }
    return text.has_bad_quote || (text.is_cut && is_whole) ||
           ((fewest < most || opens_with_phrase) && text.has_letters && !text.has_bare_separator);
}
