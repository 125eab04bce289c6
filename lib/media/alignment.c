#include "media/alignment.h"

#include "base/text.h"
#include "io/input.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ac_alignment_find(const char *folder, const char *audio_path, ac_buffer *path,
                       ac_error *error) {
    static const char *const suffixes[] = {"phn", "PHN", "lab", "LAB"};
    const char *name = strrchr(audio_path, '/') ? strrchr(audio_path, '/') + 1 : audio_path;
    const char *end = name + strcspn(name, ".");
    const char *last_dot = strrchr(name, '.');
    for (const char *tail = audio_path; tail;
         tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL) {
        for (size_t i = 0; i < 2 * AC_COUNT(suffixes); i++) {
            /* SA1.WAV.wav, as converters name it, belongs with SA1.PHN. */
            const char *stem_end = i < AC_COUNT(suffixes) && last_dot ? last_dot : end;
            ac_buffer_truncate(path, 0);
            ac_buffer_printf(path, "%s/%.*s.%s", folder, (int)(stem_end - tail), tail,
                             suffixes[i % AC_COUNT(suffixes)]);
            if (access(ac_buffer_text(path), F_OK) == 0)
                return true;
        }
    }
    return ac_fail(error, AC_BAD_DATA, "no alignment %.*s.phn or .lab in %s", (int)(end - name),
                   name, folder);
}

/* A full-context HTS label, such as a^b-c+d=e, has its phone between '-' and '+'. */
static const char *phone_of(char *label) {
    char *minus = strchr(label, '-');
    char *plus = minus ? strchr(minus, '+') : NULL;
    if (!plus)
        return label;
    *plus = '\0';
    return minus + 1;
}

/* `unit` is the seconds in one unit of a start or an end; 0 for Festival's lines. */
static bool add_line(ac_alignment *alignment, char *line, double unit, ac_error *error) {
    char *rest;
    char *first = strtok_r(line, " \t", &rest);
    char *second = strtok_r(NULL, " \t", &rest);
    char *label = strtok_r(NULL, " \t", &rest);
    double start;
    double end;
    if (!label || !ac_parse_number(first, &start) || !ac_parse_number(second, &end))
        return ac_fail(error, AC_BAD_DATA, "expected two numbers and a phone");
    if (unit > 0 && strchr(second, '.'))
        unit = 1; /* seconds, as Audacity writes */
    size_t count = alignment->phones.count;
    end = unit > 0 ? end * unit : start;
    if (count == 0)
        alignment->start = start * unit;
    if (end < (count ? alignment->ends[count - 1] : alignment->start))
        return ac_fail(error, AC_BAD_DATA, "the times go backwards");
    if (!AC_GROW(alignment->ends, alignment->capacity, count + 1, error))
        return false;
    alignment->ends[count] = end;
    const char *phone = phone_of(label);
    return ac_strings_add_name(&alignment->phones, phone, strlen(phone), error);
}

static bool read_lines(ac_alignment *alignment, ac_input *input, double unit, ac_error *error) {
    AC_BUFFER line = {0};
    bool found;
    bool in_header = false;
    while (ac_input_line(input, &line, &found, error)) {
        if (!found)
            return alignment->phones.count > 0 || ac_fail(error, AC_BAD_DATA, "holds no phones");
        char *text = ac_trim(line.data);
        if (alignment->phones.count == 0 && strcmp(text, "#") == 0) {
            unit = 0;
            in_header = false;
        } else if (alignment->phones.count == 0 && *text && !strchr("0123456789.", *text)) {
            in_header = true;
        } else if (*text && in_header) {
            return ac_fail(error, AC_BAD_DATA,
                           "line %zu: it follows text that is not an alignment; a header must end "
                           "with a line of '#'",
                           ac_input_line_number(input));
        } else if (*text && !add_line(alignment, text, unit, error)) {
            return ac_fail_in(error, "line %zu", ac_input_line_number(input));
        }
    }
    return false;
}

bool ac_alignment_read(ac_alignment *alignment, const char *path, size_t sample_rate,
                       ac_error *error) {
    AC_INPUT *input = ac_input_open(path, error);
    double unit = ac_has_suffix(path, ".phn") ? 1 / (double)sample_rate : 1e-7;
    return (input && ac_input_as_text(input, error) && read_lines(alignment, input, unit, error)) ||
           ac_fail_in(error, "%s", path);
}

void ac_alignment_free(ac_alignment *alignment) {
    ac_strings_free(&alignment->phones);
    free(alignment->ends);
    *alignment = (ac_alignment){0};
}
