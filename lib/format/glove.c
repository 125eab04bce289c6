#include "format/glove.h"

#include "base/text.h"
#include "io/input.h"

#include <math.h>
#include <string.h>

enum { MAX_SIZE = 4096 };

/* Parses numbers from the end of the line, since a few of GloVe's words contain spaces. Fills
 * `values` in reverse, and cuts the line down to the word. */
static size_t take_numbers(char *line, size_t most, float values[static MAX_SIZE]) {
    size_t count = 0;
    for (char *end = line + strlen(line); count < most; count++) {
        char *start = end;
        while (start > line && start[-1] != ' ' && start[-1] != '\t')
            start--;
        double value;
        if (start == line || !ac_parse_number(start, &value) || !isfinite((float)value))
            break;
        values[MAX_SIZE - 1 - count] = (float)value;
        for (end = start; end > line && (end[-1] == ' ' || end[-1] == '\t');)
            *--end = '\0';
    }
    return count;
}

static bool read_lines(ac_input *input, ac_vector_visitor *visit, void *context, ac_error *error) {
    AC_BUFFER line = {0};
    float values[MAX_SIZE];
    size_t size = 0;
    for (bool found; ac_input_line(input, &line, &found, error);) {
        if (!found)
            return size > 0 || ac_fail(error, AC_BAD_DATA, "holds no word vectors");
        char *word = ac_trim(line.data);
        bool is_header = size == 0 && !word[strspn(word, "0123456789 ")] &&
                         strchr(word, ' ') == strrchr(word, ' ');
        if (!*word || is_header)
            continue; /* word2vec starts with its two sizes */
        size_t count = take_numbers(word, size ? size : MAX_SIZE, values);
        if (count == 0 || (size && count != size))
            return ac_fail(
                error, AC_BAD_DATA,
                "line %zu: %zu finite numbers after its word, where the first line has %zu",
                ac_input_line_number(input), count, size);
        size = count;
        if (!visit(context, word, values + MAX_SIZE - size, size, error))
            return false;
    }
    return false;
}

bool ac_glove_read(const char *path, ac_vector_visitor *visit, void *context, ac_error *error) {
    AC_INPUT *input = ac_input_open(path, error);
    return (input && ac_input_as_text(input, error) && read_lines(input, visit, context, error)) ||
           ac_fail_in(error, "%s", path);
}
