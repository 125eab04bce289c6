#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "csv/number_text.h"
#include "format/libsvm.h"
#include "io/spool.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t", digits[] = "0123456789";

/* Whether the line goes on with INDEX:VALUE, and is no time of day in a table. */
static bool starts_with_pair(const char *text) {
    if (strncmp(text, "qid:", 4) == 0)
        return true;
    size_t index = strspn(text, digits);
    if (index == 0 || text[index] != ':')
        return false;
    const char *value = text + index + 1;
    size_t length = strcspn(value, " \t\r\n#");
    bool is_time = index <= 2 && length == 2 && value[0] == '0';
    return length > 0 && strcspn(value, ":,;|") >= length && !is_time;
}

/* Whether the rest of a line is a time of day, such as 14:30 or 9:05 PM, with no pair after it. */
static bool is_lone_time(const char *rest) {
    size_t hour = strspn(rest, digits);
    if (hour < 1 || hour > 2 || rest[hour] != ':' || strspn(rest + hour + 1, digits) != 2)
        return false;
    const char *after = rest + hour + 3;
    return strtol(rest, NULL, 10) <= 24 && rest[hour + 1] < '6' && *after != '.' &&
           after[strcspn(after, ":#\r\n")] != ':' && after[strcspn(after, "#\r\n")] != '#';
}

/* One number, or several with commas between them. */
static bool is_numeric_label(const char *word, size_t length) {
    for (const char *end = word + length; word < end; word++) {
        char *after;
        (void)strtod(word, &after);
        if (after == word || (after < end && (*after != ',' || after + 1 == end)))
            return false;
        word = after;
    }
    return true;
}

/* The first line with a second word must go on with a pair. A table whose last column is a time
 * does so too, and gives itself away by a header, by text or dates before the times, or by 09:05.
 */
bool ac_libsvm_matches(const char *head, size_t size) {
    bool has_pairs = false;
    bool looks_like_table = false;
    for (const char *line = head; line < head + size && *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        size_t label = strcspn(line, " \t\r\n");
        const char *rest = line + label + strspn(line + label, blanks);
        bool is_cut = !line[strcspn(line, "\r\n")] && has_pairs;
        if (*line == '#' || is_cut)
            continue;
        bool has_text = !is_numeric_label(line, label);
        if (!*rest || strchr("\r\n#", *rest)) { /* a row of zeros, or a header */
            if (!has_pairs && has_text && strcspn(line, ",;|") < label)
                return false;
            continue;
        }
        if (!has_pairs && !starts_with_pair(rest))
            return false;
        if (!is_lone_time(rest))
            return !looks_like_table || starts_with_pair(rest);
        has_pairs = true;
        looks_like_table |=
            has_text || (*rest == '0' && rest[1] != ':') || strchr(rest, ':')[1] == '0';
    }
    return has_pairs && !looks_like_table;
}

typedef struct {
    ac_reader base;
    ac_input *input;
    ac_buffer line;
    size_t first_index, lowest, highest; /* `lowest` and `highest` are over the whole file */
    size_t ignored;                      /* nonzeros outside the columns */
    bool surveying;
    bool says_zero_based;
} libsvm_reader;

static bool read_pair(libsvm_reader *reader, const char *word, ac_csr *csr, ac_error *error) {
    size_t length = 0;
    size_t index = 0;
    for (; word[length] >= '0' && word[length] <= '9'; length++)
        index = ac_min(10 * index + (size_t)(word[length] - '0'), AC_MAX_COLS + 1);
    double value;
    if (length == 0 || word[length] != ':' || !ac_parse_number(word + length + 1, &value) ||
        !isfinite((float)value))
        return ac_fail(error, AC_BAD_DATA,
                       "'%.40s' is not INDEX:VALUE with a finite float32 value; if this is a table "
                       "and not LIBSVM, set input.format=csv",
                       word);
    if (index > AC_MAX_COLS)
        return ac_fail(error, AC_BAD_DATA, "the index in '%.40s' is above the limit of %d", word,
                       AC_MAX_COLS);
    reader->lowest = ac_min(reader->lowest, index);
    reader->highest = ac_max(reader->highest, index);
    size_t column = index - reader->first_index; /* wraps around below the first */
    if (reader->surveying || column < reader->base.header.cols)
        return ac_csr_add_entry(csr, column, (float)value, error);
    reader->ignored += value != 0;
    return true;
}

/* Several targets have commas between them. */
static bool read_label(char *word, const char *name, ac_record *record, ac_error *error) {
    if (name)
        return ac_strings_add_name(&record->labels, name, strlen(name), error);
    if (starts_with_pair(word))
        return ac_fail(error, AC_BAD_DATA, "'%.40s' stands where the label should", word);
    for (char *comma = word; (comma = strchr(comma, ','));)
        *comma = ' ';
    return strchr(word, ' ') ? ac_strings_add_name(&record->labels, word, strlen(word), error)
                             : ac_add_label(&record->labels, word, AC_DECIMAL_POINT, error);
}

/* The name that a comment gives its line's label, or NULL. */
static const char *name_in_comment(char *comment) {
    if (strncmp(comment, AC_LIBSVM_NAME_MARK, strlen(AC_LIBSVM_NAME_MARK)) == 0)
        return ac_trim(comment + strlen(AC_LIBSVM_NAME_MARK));
    if (strncmp(comment, AC_LIBSVM_ESCAPED_NAME_MARK, strlen(AC_LIBSVM_ESCAPED_NAME_MARK)) != 0)
        return NULL;
    char *name = ac_trim(comment + strlen(AC_LIBSVM_ESCAPED_NAME_MARK));
    char *to = name;
    for (const char *from = name; *from; to++) {
        bool is_colon = strncmp(from, "%3A", 3) == 0;
        bool is_escape = is_colon || strncmp(from, "%25", 3) == 0;
        *to = (char)(is_colon ? ':' : *from);
        from += is_escape ? 3 : 1;
    }
    *to = '\0';
    return name;
}

static bool read_line(libsvm_reader *reader, char *line, ac_record *record, ac_error *error) {
    char *comment = strchr(line, '#');
    char *rest;
    const char *name = NULL;
    if (comment) {
        reader->says_zero_based |=
            strstr(comment, "indices are zero-based") != NULL; /* scikit-learn */
        name = name_in_comment(comment);
        *comment = '\0';
    }
    char *word = strtok_r(line, blanks, &rest);
    if (!word || strcmp(word, "\x1A") == 0)
        return true;
    if (!read_label(word, name, record, error))
        return false;
    while ((word = strtok_r(NULL, blanks, &rest)))
        if (strncmp(word, "qid:", 4) != 0 && !read_pair(reader, word, &record->csr, error))
            return false;
    bool repeated;
    record->rows++;
    return ac_csr_end_row(&record->csr, &repeated, error) &&
           (!repeated || ac_fail(error, AC_BAD_DATA, "an index occurs twice"));
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    libsvm_reader *reader = (libsvm_reader *)base;
    record->sparse = true;
    record->cols = base->header.cols;
    for (bool found = true; found && !ac_is_full_block(record);) {
        if (!ac_input_line(reader->input, &reader->line, &found, error))
            return false;
        if (found && !read_line(reader, reader->line.data, record, error))
            return ac_fail_in(error, "line %zu", ac_input_line_number(reader->input));
    }
    if (record->rows == 0 && reader->ignored)
        ac_warn("ignored %zu values whose index is not from %zu to %zu, the columns of the earlier "
                "data; to keep them, train with a larger input.features",
                reader->ignored, reader->first_index, reader->first_index + base->header.cols - 1);
    return record->rows > 0 || ac_reader_end(base);
}

static void release(ac_reader *base) {
    ac_input_close(&((libsvm_reader *)base)->input);
    ac_buffer_free(&((libsvm_reader *)base)->line);
}

static bool survey(libsvm_reader *reader, FILE *spool, ac_error *error) {
    AC_RECORD record = {0};
    reader->input = ac_spool_input(spool, error);
    if (!reader->input)
        return false;
    reader->surveying = true;
    reader->lowest = SIZE_MAX;
    while (ac_reader_next(&reader->base, &record, error))
        reader->base.header.expected += record.rows;
    ac_input_close(&reader->input);
    bool whole = reader->base.ended;
    reader->surveying = false;
    reader->base.ended = false;
    if (whole)
        reader->input = ac_spool_input(spool, error);
    return reader->input != NULL;
}

/* An index means the same column as it did in the earlier data, even if this file has no 0. */
static size_t choose_first_index(const libsvm_reader *reader, const ac_read_options *options) {
    const ac_column_info *earlier = ac_reference_columns(options);
    if (options->first_index != AC_FIRST_INDEX_AUTO)
        return options->first_index == AC_FIRST_INDEX_ONE;
    if (earlier && earlier->is_libsvm)
        return earlier->first_index;
    if (reader->lowest == 0 || reader->says_zero_based)
        return 0;
    if (options->reference && reader->highest < options->reference->cols)
        ac_warn("reading LIBSVM indices as counting from 1; if they count from 0, set "
                "input.first_index=0");
    return 1;
}

static bool start(libsvm_reader *reader, ac_input *input, const ac_read_options *options,
                  ac_error *error) {
    AC_SPOOL *spool = ac_input_as_text(input, error) ? ac_spool_of(input, error) : NULL;
    if (!spool || !survey(reader, spool, error))
        return false;
    ac_header *header = &reader->base.header;
    reader->first_index = choose_first_index(reader, options);
    size_t own = reader->highest + 1 - reader->first_index;
    if (options->first_index == AC_FIRST_INDEX_ONE && reader->lowest == 0)
        return ac_fail(error, AC_BAD_DATA, "has an index 0, but input.first_index is 1");
    if (options->features && own > options->features && !options->reference)
        return ac_fail(error, AC_BAD_DATA, "has %zu columns, but input.features is %zu", own,
                       options->features);
    if (options->reference && options->reference->cols)
        header->cols = options->reference->cols;
    else
        header->cols = options->features ? options->features : own;
    if (options->continues && (own > header->cols || reader->lowest < reader->first_index))
        return ac_fail(error, AC_BAD_DATA,
                       "has indices from %zu to %zu, outside those of the first file; set "
                       "input.features and input.first_index",
                       reader->lowest, reader->highest);
    header->columns = ac_column_info_new(header->cols, error);
    if (!header->columns)
        return false;
    header->columns->is_libsvm = true;
    header->columns->first_index = reader->first_index;
    return ac_check_cols(header->cols, error);
}

ac_reader *ac_libsvm_open(ac_input *input, const ac_read_options *options, ac_error *error) {
    libsvm_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    return reader ? ac_reader_if(start(reader, input, options, error), &reader->base) : NULL;
}
