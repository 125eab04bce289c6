#include "csv/delimited.h"

#include "base/text.h"
#include "csv/lookalikes.h"
#include "linalg/cpu.h"

#include <ctype.h>
#include <string.h>

enum { SAMPLE_BYTES = 1 << 18, SPAN = 64 };

/* "#N/A" and its kin are a spreadsheet's errors, and must not vanish as comments. */
static bool is_comment(const char *line) {
    static const char *const errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!",  "###"};
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    for (size_t i = 0; i < AC_COUNT(errors); i++) {
        size_t length = strlen(errors[i]);
        if (strncmp(line, errors[i], length) == 0 &&
            (i + 1 < AC_COUNT(errors) || strspn(line + strspn(line, "#"), ",;\t") > 0))
            return false;
    }
    return true;
}

typedef struct {
    size_t lines;
    size_t split;  /* lines that have the separator between two cells */
    size_t steady; /* lines that have as many separators as the line before */
} separation;

static separation try_separator(const char *sample, size_t size, char separator,
                                bool skips_hashes) {
    separation found = {0};
    size_t before = 0;
    for (size_t at = 0; at < size; at++) {
        bool comment = is_comment(sample + at) && (skips_hashes || sample[at + 1] == ' ');
        bool quoted = false;
        bool filled = false;
        bool split = false;
        size_t passed = 0;
        for (; at < size && (quoted || (sample[at] != '\n' && sample[at] != '\r')); at++) {
            char c = sample[at];
            if (c == separator && !quoted) {
                passed += filled || separator != ' ';
            } else if (c != ' ' && c != '\t') {
                /* A quote opens only at the start of a cell; elsewhere it is an inch mark. */
                if (c == '"' && !comment &&
                    (quoted || !filled || strchr(",;\t| \"", sample[at - 1])))
                    quoted = !quoted;
                filled = true;
                split |= passed > 0;
            }
        }
        if (!filled || comment)
            continue;
        found.lines++;
        found.split += split || (passed > 0 && passed == before && separator != ' ');
        found.steady += passed > 0 && passed == before;
        before = passed;
    }
    return found;
}

/* 2 if the separator splits every line alike, 1 if it does most, and otherwise 0. */
static int evenness(separation found) {
    if (found.steady + 1 == found.lines)
        return 2;
    return 5 * (found.steady + 2) >= 4 * found.lines;
}

/* Chooses, among the candidates that split at least half of the lines, the first that gives the
 * most even cell counts. A bar inside a column of tags splits lines too, but unevenly. Spaces are a
 * last resort. */
static char find_separator(const char *sample, size_t size, const char *candidates) {
    size_t whole_lines = size;
    while (size == SAMPLE_BYTES && whole_lines > 0 && !strchr("\r\n", sample[whole_lines - 1]))
        whole_lines--;
    size = whole_lines ? whole_lines : size;
    bool skips_hashes = try_separator(sample, size, *candidates, true).lines > 0;
    char chosen = '\0';
    for (int best = -1; *candidates && best < 2 && !(chosen && *candidates == ' '); candidates++) {
        separation found = try_separator(sample, size, *candidates, skips_hashes);
        if (found.split > 0 && 2 * found.split >= found.lines && evenness(found) > best) {
            best = evenness(found);
            chosen = *candidates;
        }
    }
    return chosen;
}

bool ac_delimited_start(ac_delimited *table, ac_input *input, const char *candidates,
                        ac_error *error) {
    *table = (ac_delimited){.input = input};
    size_t size;
    const char *sample =
        ac_input_as_text(input, error) ? ac_input_peek(input, SAMPLE_BYTES, &size, error) : NULL;
    if (!sample)
        return false;
    if (size > 5 && strncmp(sample, "sep=", 4) == 0 &&
        (sample[5] == '\r' || sample[5] == '\n')) { /* Excel's hint */
        bool found;
        table->separator = sample[4];
        return ac_input_line(input, &table->more, &found, error);
    }
    table->separator = find_separator(sample, size, candidates);
    return true;
}

static bool starts_formula(const char *text) {
    double number;
    return *text && strchr("=+-@", *text) && !ac_parse_number(text, &number);
}

/* Spreadsheets pad with no-break spaces as well as plain ones. */
static inline char *trim(char *start, char *end) {
    static const char no_break[] = "\xC2\xA0";
    bool is_bare = start < end && (signed char)*start > ' ' && (signed char)end[-1] > ' ';
    while (!is_bare) {
        if (start < end && isspace((unsigned char)*start))
            start++;
        else if (start < end && isspace((unsigned char)end[-1]))
            end--;
        else if (end - start >= 2 && memcmp(start, no_break, 2) == 0)
            start += 2;
        else if (end - start >= 2 && memcmp(end - 2, no_break, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return start;
}

/* Moves the text of the quoted cell at `*at` to its start, and `*at` past the closing quote.
 * Returns the end of the moved text, or NULL if no quote closes it. */
static char *unquote(char **at) {
    char *to = *at;
    for (char *from = to + 1; *from; from++) {
        if (*from == '"' && *++from != '"') {
            *at = from;
            return to;
        }
        *to++ = *from;
    }
    return NULL;
}

/* Takes the text from `start` to `end`, which lies in `row->cells.text`, as the next cell. */
AC_INLINE bool add_cell(ac_csv_row *row, char *start, char *end, ac_error *error) {
    ac_strings *cells = &row->cells;
    start = trim(start, end);
    start += *start == '\'' && starts_formula(start + 1);
    if (row->width == cells->capacity &&
        !AC_GROW(cells->starts, cells->capacity, row->width + 1, error))
        return false;
    cells->starts[row->width++] = (size_t)(start - cells->text.data);
    if (*start)
        cells->count = row->width;
    return true;
}

/* Splits the line in `row->cells.text` into cells, in place. Sets `is_open` if the line ends within
 * quotes. */
static bool split_line(ac_csv_row *row, char separator, bool *is_open, ac_error *error) {
    row->width = 0;
    for (char *at = row->cells.text.data;; at++) {
        while (*at == ' ' || (*at == '\t' && separator != '\t'))
            at++;
        if (!*at && (separator == ' ' || row->width == 0))
            return true;
        char *start = at;
        char *end = *at == '"' ? unquote(&at) : at;
        *is_open = !end;
        if (*is_open)
            return true;
        char *stop = separator == ' ' ? at + strcspn(at, " \t") : strchrnul(at, separator);
        if (end != at)
            memmove(end, at, (size_t)(stop - at));
        bool is_last = !*stop;
        if (!add_cell(row, start, end + (stop - at), error))
            return false;
        at = stop;
        if (is_last)
            return true;
    }
}

/* A bit for each of SPAN bytes, which is set where the byte is this one. */
static uint64_t places_of(char byte, const char *text) {
    unsigned char matches[SPAN];
    for (size_t i = 0; i < SPAN; i++)
        matches[i] = text[i] == byte;
    uint64_t places = 0;
    for (size_t first = 0; first < SPAN; first += 8) {
        uint64_t word;
        memcpy(&word, matches + first, sizeof word);
        places |= word * 0x0102040810204080U >> 56 << first; /* gathers each byte's lowest bit */
    }
    return places;
}

/* split_line() for a line without quotes, which finds the separators of many cells at once. */
static bool split_unquoted(ac_csv_row *row, char separator, ac_error *error) {
    size_t size = row->cells.text.size;
    char *padding = ac_buffer_extend(&row->cells.text, SPAN);
    if (!padding)
        return ac_fail_memory(error);
    memset(padding, 0, SPAN);
    ac_buffer_truncate(&row->cells.text, size);
    char *text = row->cells.text.data;
    char *start = text;
    row->width = 0;
    for (size_t first = 0; first < size; first += SPAN) {
        for (uint64_t places = places_of(separator, text + first); places; places &= places - 1) {
            char *stop = text + first + __builtin_ctzll(places);
            if (!add_cell(row, start, stop, error))
                return false;
            start = stop + 1;
        }
    }
    return add_cell(row, start, text + size, error);
}

static bool split_prose(ac_csv_row *row, ac_error *error) {
    char *text = row->cells.text.data;
    row->width = 0;
    return !text[strspn(text, " \t")] || add_cell(row, text, text + strlen(text), error);
}

static bool is_ascii(const ac_buffer *text) {
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= text->size; at += sizeof word) {
        memcpy(&word, text->data + at, sizeof word);
        bits |= word;
    }
    for (; at < text->size; at++)
        bits |= (unsigned char)text->data[at];
    return (bits & 0x8080808080808080U) == 0;
}

/* Appends lines up to the next one that has a quote. */
static bool continue_row(ac_delimited *table, ac_csv_row *row, size_t limit, ac_error *error) {
    do {
        bool found;
        if (!ac_input_line(table->input, &table->more, &found, error))
            return false;
        if (!found || row->text.size > limit)
            return ac_fail(error, AC_BAD_DATA, "line %zu: a quote is never closed", row->line);
        ac_buffer_printf(&row->text, "\n%s", ac_buffer_text(&table->more));
    } while (!strchr(ac_buffer_text(&table->more), '"'));
    return ac_buffer_check(&row->text, error);
}

static bool split_row(ac_delimited *table, ac_csv_row *row, ac_error *error) {
    for (size_t limit = row->text.size + SAMPLE_BYTES;;) {
        bool is_open = false;
        ac_strings_clear(&row->cells);
        if (is_ascii(&row->text))
            ac_buffer_append(&row->cells.text, row->text.data, row->text.size);
        else
            ac_buffer_append_utf8(&row->cells.text, row->text.data, row->text.size);
        if (!ac_buffer_check(&row->cells.text, error))
            return false;
        const char *text = row->cells.text.data;
        if (table->is_prose)
            return split_prose(row, error);
        bool has_one_byte_separator = table->separator != ' ' && table->separator != '\0';
        if (has_one_byte_separator && *text > ' ' && !strchr(text, '"'))
            return split_unquoted(row, table->separator, error);
        if (!split_line(row, table->separator, &is_open, error))
            return false;
        /* A comment's quotes need not pair up. */
        if (!is_open || row->has_hash)
            return true;
        if (!continue_row(table, row, limit, error))
            return false;
    }
}

bool ac_delimited_row(ac_delimited *table, ac_csv_row *row, ac_error *error) {
    ac_strings_clear(&row->cells);
    for (row->width = 0; row->width == 0;) {
        bool found;
        if (!ac_input_line(table->input, &row->text, &found, error))
            return false;
        if (!found)
            break;
        const char *text = ac_buffer_text(&row->text);
        table->line = ac_input_line_number(table->input);
        row->line = table->line;
        row->has_hash = !table->is_prose && is_comment(text);
        bool ends_dos_file = strcmp(text, "\x1A") == 0;
        if (row->has_hash && !ac_check_octave_comment(text, &table->octave_variables, error))
            return false;
        if (!ends_dos_file && !split_row(table, row, error))
            return false;
    }
    return true;
}

bool ac_delimited_next(ac_delimited *table, ac_strings *cells, ac_error *error) {
    ac_csv_row *row = &table->row;
    do {
        if (!ac_delimited_row(table, row, error))
            return false;
    } while (row->width > 0 && (row->has_hash || row->cells.count == 0));
    ac_strings_clear(cells);
    /* A row's cells are cut in place. Adding them one by one drops the bytes between them. */
    for (size_t i = 0; i < row->cells.count; i++)
        if (!ac_strings_add(cells, ac_strings_at(&row->cells, i), error))
            return false;
    return true;
}

void ac_csv_row_free(ac_csv_row *row) {
    ac_strings_free(&row->cells);
    ac_buffer_free(&row->text);
}

void ac_delimited_free(ac_delimited *table) {
    ac_buffer_free(&table->more);
    ac_csv_row_free(&table->row);
}

static bool guards_formulas = true;

void ac_delimited_guard_formulas(bool guards) {
    guards_formulas = guards;
}

void ac_delimited_append_cell(ac_buffer *out, const char *text) {
    bool quoted = text[strcspn(text, "\",;\t|\r\n")] || *text == '#';
    ac_buffer_append(out, "\"", quoted);
    ac_buffer_append(out, "'", guards_formulas && starts_formula(text));
    for (; *text; text++)
        ac_buffer_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    ac_buffer_append(out, "\"", quoted);
}
