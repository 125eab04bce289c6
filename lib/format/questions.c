#include "format/questions.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

bool ac_is_entity(const char *word) {
    return strncmp(word, "@entity", 7) == 0 && isdigit((unsigned char)word[7]);
}

bool ac_question_parts(const ac_record *record, size_t lengths[static 3], ac_error *error) {
    size_t row = 0;
    for (int role = AC_PASSAGE_WORD; role <= AC_ANSWER_WORD; role++)
        for (lengths[role] = 0;
             !record->sparse && row < record->labels.count && record->values[row] == (float)role;
             row++)
            lengths[role]++;
    if (lengths[AC_PASSAGE_WORD] == 0 || lengths[AC_QUESTION_WORD] == 0 || row != record->rows)
        return ac_fail(error, AC_BAD_DATA, "its %s is empty or out of place",
                       lengths[AC_PASSAGE_WORD] ? "question" : "passage");
    if (lengths[AC_ANSWER_WORD] == 0)
        return true;
    if (lengths[AC_ANSWER_WORD] > 1)
        return ac_fail(error, AC_BAD_DATA, "its answer has %zu words, and a cloze answer is one",
                       lengths[AC_ANSWER_WORD]);
    const char *answer = ac_record_label(record, row - 1);
    bool found = false;
    bool has_entities = false;
    for (size_t i = 0; i < lengths[AC_PASSAGE_WORD]; i++) {
        found |= strcmp(ac_record_label(record, i), answer) == 0;
        has_entities |= ac_is_entity(ac_record_label(record, i));
    }
    if (!found)
        return ac_fail(error, AC_BAD_DATA, "its answer '%.60s' is not in its passage", answer);
    return !has_entities || ac_is_entity(answer) ||
           ac_fail(error, AC_BAD_DATA,
                   "its passage has entities, but its answer '%.60s' is not one", answer);
}

static bool add_word(ac_record *record, ac_word_role role, const char *word, size_t length,
                     ac_error *error) {
    if (length == 0)
        return true;
    if (!ac_record_resize(record, record->rows + 1, 1, error))
        return false;
    record->values[record->rows - 1] = (float)role;
    return ac_strings_add_name(&record->labels, word, length, error);
}

/* Text from web pages has no-break spaces between its words. */
static size_t blank_length(const char *text) {
    return strncmp(text, "\xC2\xA0", 2) == 0 ? 2 : *text && strchr(blanks, *text);
}

/* Splits at blanks; in prose, punctuation at a word's ends also stands apart. */
static bool add_words(ac_record *record, ac_word_role role, const char *text, bool is_prose,
                      ac_error *error) {
    const char *marks = is_prose ? ".,;:!?\"()" : "";
    for (; *text; text += blank_length(text)) {
        size_t length = 0;
        while (text[length] && !blank_length(text + length))
            length++;
        size_t start = strspn(text, marks);
        size_t end = length;
        while (end > start && strchr(marks, text[end - 1]))
            end--;
        for (size_t at = 0, size; at < length; at += size) {
            size = at == start && end > start ? end - start : 1;
            if (!add_word(record, role, text + at, size, error))
                return false;
        }
        text += length;
    }
    return true;
}

static bool check(const ac_record *record, ac_error *error) {
    size_t lengths[3];
    return ac_question_parts(record, lengths, error);
}

bool ac_question_file_matches(const char *head, size_t size) {
    const char *gap = head + strcspn(head, blanks);
    const char *end = gap + strspn(gap, blanks);
    size_t feeds = 0;
    size_t returns = 0;
    for (; gap < end; gap++) {
        feeds += *gap == '\n';
        returns += *gap == '\r';
    }
    return size > 8 && strncmp(head, "http", 4) == 0 && *end && ac_max(feeds, returns) >= 2;
}

/* A file holds a URL, the passage, the question and the answer, with blank lines between them. The
 * entities' real names follow, and are not read, since the model must not see them. */
bool ac_question_file_read(ac_input *input, ac_record *record, ac_error *error) {
    static const char *const names[] = {"address", "passage", "question", "answer"};
    AC_BUFFER line = {0};
    bool found = true;
    if (!ac_input_as_text(input, error))
        return false;
    for (size_t part = 0; part < AC_COUNT(names);) {
        if (!ac_input_line(input, &line, &found, error))
            return false;
        if (!found)
            return ac_fail(error, AC_BAD_DATA, "line %zu: the file ends before its %s",
                           ac_input_line_number(input), names[part]);
        if (!*ac_trim(line.data))
            continue;
        if ((part > 0 && !add_words(record, (ac_word_role)(part - 1), line.data, false, error)) ||
            (part == 3 && !check(record, error)))
            return ac_fail_in(error, "line %zu", ac_input_line_number(input));
        part++;
    }
    return true;
}

static bool matches_lines(const char *head, size_t size) {
    const char *start = head + strspn(head, blanks);
    const char *question = memchr(head, '?', size);
    return *start == '{' || (*start == '[' && start[1 + strspn(start + 1, blanks)] == '{') ||
           (strncmp(start, "1 ", 2) == 0 && isalpha((unsigned char)start[2]) && question &&
            question[1 + strspn(question + 1, " ")] == '\t');
}

typedef struct {
    ac_reader base;
    ac_input *input;
    ac_buffer line, story;
} line_reader;

static bool add_field(ac_record *record, ac_word_role role, const json_t *object,
                      const char *const *names, ac_error *error) {
    const json_t *value = NULL;
    for (size_t i = 0; names[i] && !value; i++)
        value = json_object_get(object, names[i]);
    if (role == AC_ANSWER_WORD && (!value || json_is_null(value)))
        return true;
    AC_BUFFER number = {0};
    if (json_is_number(value) && json_number_value(value) == floor(json_number_value(value)))
        ac_buffer_printf(&number, "%.0f", json_number_value(value));
    if (!json_is_string(value) && !number.size)
        return ac_fail(error, AC_BAD_DATA, "it needs \"%s\" as text", names[0]);
    size_t before = record->rows;
    return add_words(record, role, number.size ? number.data : json_string_value(value), true,
                     error) &&
           (record->rows > before || ac_fail(error, AC_BAD_DATA, "its %s is empty", names[0]));
}

/* Python writes NaN and Infinity, which JSON lacks. This copies the text with null in
 * their place. */
static void append_as_strict_json(ac_buffer *out, const char *text) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (bool in_string = false; *text;) {
        size_t replaced = 0;
        for (size_t i = 0; !in_string && i < AC_COUNT(words); i++)
            if (strncmp(text, words[i], strlen(words[i])) == 0)
                replaced = strlen(words[i]);
        size_t copied = in_string && text[0] == '\\' && text[1] ? 2 : 1;
        in_string ^= *text == '"';
        ac_buffer_append(out, replaced ? "null" : text, replaced ? strlen("null") : copied);
        text += replaced ? replaced : copied;
    }
}

static bool read_json(const char *text, ac_record *record, ac_error *error) {
    AC_BUFFER strict = {0};
    append_as_strict_json(&strict, text);
    /* Integers are decoded as reals, so that a very long id in an unused field does not overflow.
     */
    json_error_t problem;
    json_auto_t *object = json_loads(ac_buffer_text(&strict),
                                     JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (!json_is_object(object))
        return ac_fail(error, AC_BAD_DATA, "not one JSON object to a line: %s",
                       object ? "the line is a JSON list" : problem.text);
    return add_field(record, AC_PASSAGE_WORD, object, AC_WORDS("passage", "context", "story"),
                     error) &&
           add_field(record, AC_QUESTION_WORD, object, AC_WORDS("question", "query"), error) &&
           add_field(record, AC_ANSWER_WORD, object, AC_WORDS("answer"), error);
}

/* A numbered sentence, where 1 starts a story, or a question with a tab and its answer. */
static bool read_babi(line_reader *reader, char *text, ac_record *record, ac_error *error) {
    char *sentence;
    long number = strtol(text, &sentence, 10);
    if (number < 1 || *sentence != ' ')
        return ac_fail(error, AC_BAD_DATA, "expected a number and a sentence");
    if (number == 1)
        ac_buffer_truncate(&reader->story, 0);
    char *answer = strchr(sentence, '\t');
    if (!answer) {
        ac_buffer_printf(&reader->story, "%s", sentence);
        return !ac_has_suffix(sentence, "?")
                   ? ac_buffer_check(&reader->story, error)
                   : ac_fail(error, AC_BAD_DATA, "a question without a tab and its answer");
    }
    *answer++ = '\0';
    answer[strcspn(answer, "\t")] = '\0';
    return add_words(record, AC_PASSAGE_WORD, ac_buffer_text(&reader->story), true, error) &&
           add_words(record, AC_QUESTION_WORD, sentence, true, error) &&
           add_words(record, AC_ANSWER_WORD, answer, true, error) &&
           (record->rows > 0 || check(record, error));
}

static bool next(ac_reader *base, ac_record *record, ac_error *error) {
    line_reader *reader = (line_reader *)base;
    for (bool found; record->rows == 0;) {
        if (!ac_input_line(reader->input, &reader->line, &found, error))
            return false;
        if (!found)
            return ac_reader_end(base);
        char *text = ac_trim(reader->line.data);
        if (!*text)
            continue;
        bool ok = isdigit((unsigned char)*text) ? read_babi(reader, text, record, error)
                                                : read_json(text, record, error);
        if (!ok || (record->rows && !check(record, error)))
            return ac_fail_in(error, "line %zu", ac_input_line_number(reader->input));
    }
    ac_buffer_printf(&record->key, "line-%zu", ac_input_line_number(reader->input));
    return true;
}

static void release(ac_reader *base) {
    ac_buffer_free(&((line_reader *)base)->line);
    ac_buffer_free(&((line_reader *)base)->story);
}

static ac_reader *open_lines(ac_input *input, const ac_read_options *options, ac_error *error) {
    (void)options;
    line_reader *reader = ac_reader_new(sizeof *reader, next, release, error);
    if (!reader)
        return NULL;
    reader->input = input;
    reader->base.header = ac_question_header();
    return &reader->base;
}

const ac_format ac_question_lines_format = {
    .alias = "questions",
    .title = "questions as bAbI text or JSON Lines",
    .matches_text = matches_lines,
    .open = open_lines,
};
