#include "base/json.h"
#include "base/log.h"
#include "csv/number_text.h"
#include "format/libsvm.h"
#include "io/spool.h"
#include "record/label.h"
#include "record/writer.h"

#include <string.h>

/* From the first text label on, lines wait in a spool until all names are known. */
typedef struct {
    FILE *waiting;
    json_t *numbers; /* by name */
} libsvm_writer;

static bool is_number(const char *label) {
    return ac_label_numbers(label, NULL, 0) > 0;
}

static void append_replacing(ac_buffer *out, const char *text, const char *unwanted,
                             char substitute) {
    for (; *text; text++)
        ac_buffer_append(out, strchr(unwanted, *text) ? &substitute : text, 1);
}

static void append_pairs(ac_buffer *line, ac_sparse_row row, size_t last_column) {
    for (size_t i = 0; i < row.count; i++) {
        ac_buffer_printf(line, " %u:", row.columns[i] + 1);
        ac_append_float(line, row.values[i]);
    }
    if (last_column && (row.count == 0 || row.columns[row.count - 1] + 1 < last_column))
        ac_buffer_printf(line, " %zu:0", last_column);
}

static void append_name_comment(ac_buffer *line, const char *name) {
    bool escapes = strchr(name, ':');
    ac_buffer_printf(line, " %s", escapes ? AC_LIBSVM_ESCAPED_NAME_MARK : AC_LIBSVM_NAME_MARK);
    for (; *name; name++) {
        if (escapes && strchr(":%", *name))
            ac_buffer_printf(line, "%%%02X", *name);
        else
            ac_buffer_append(line, strchr("\r\n", *name) ? " " : name, 1);
    }
}

/* The class name in a line's comment, which follows the line's first "=". */
static const char *name_in_line(const char *line) {
    return strchr(line, '=') + 1;
}

static bool put_row(ac_writer *writer, const ac_record *record, size_t row, ac_error *error) {
    libsvm_writer *state = writer->state;
    ac_buffer *line = &writer->scratch;
    const char *label = record->labels.count ? ac_record_label(record, row) : "0";
    bool is_first = writer->rows + row == 0;
    if (is_first && !is_number(label)) {
        state->numbers = json_object();
        state->waiting = ac_spool_open(error);
        if (!state->waiting)
            return false;
    }
    if (!state->waiting && !is_number(label))
        return ac_fail(
            error, AC_BAD_DATA,
            "row %zu: LIBSVM cannot hold the text label '%.60s' after labels that are numbers",
            writer->rows + row + 1, label);
    ac_buffer_truncate(line, 0);
    if (!state->waiting)
        append_replacing(line, label, " ", ',');
    append_pairs(line, ac_writer_nonzeros(writer, record, row), is_first ? record->cols : 0);
    if (state->waiting) {
        append_name_comment(line, label);
        if (!line->failed)
            ac_json_set_count(state->numbers, name_in_line(line->data), 0);
    }
    ac_buffer_append(line, "\n", 1);
    return state->waiting ? ac_buffer_check(line, error) &&
                                ac_spool_write(state->waiting, line->data, line->size, error)
                          : ac_output_write_line(writer->output, line, error);
}

static bool put(ac_writer *writer, const ac_record *record, ac_error *error) {
    for (size_t row = 0; row < record->rows; row++)
        if (!put_row(writer, record, row, error))
            return false;
    return true;
}

/* Unlike a model's classes, names that are numbers sort as text too. */
static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool number_names(ac_writer *writer, json_t *numbers, ac_error *error) {
    const char **names = ac_json_sorted_keys(numbers, by_bytes, &writer->arena);
    if (!names)
        return ac_fail_memory(error);
    size_t count = json_object_size(numbers);
    for (size_t i = 0; i < count; i++)
        json_integer_set(json_object_get(numbers, names[i]), (json_int_t)i + 1);
    ac_info("LIBSVM labels are numbers: the %zu classes are numbered in sorted order, and named in "
            "comments",
            count);
    return true;
}

static bool finish(ac_writer *writer, ac_error *error) {
    libsvm_writer *state = writer->state;
    if (!state->waiting)
        return true;
    AC_INPUT *input =
        number_names(writer, state->numbers, error) ? ac_spool_input(state->waiting, error) : NULL;
    AC_BUFFER line = {0};
    for (bool found; input && ac_input_line(input, &line, &found, error);) {
        if (!found)
            return true;
        const char *name = name_in_line(line.data);
        ac_buffer_truncate(&writer->scratch, 0);
        ac_buffer_printf(&writer->scratch, "%zu%s\n", ac_json_get_count(state->numbers, name),
                         line.data);
        if (!ac_output_write_line(writer->output, &writer->scratch, error))
            return false;
    }
    return false;
}

static void release(ac_writer *writer) {
    libsvm_writer *state = writer->state;
    ac_spool_close(&state->waiting);
    json_decref(state->numbers);
}

const ac_format ac_libsvm_format = {
    .name = "svm",
    .alias = "libsvm",
    .title = "LIBSVM",
    .matches_text = ac_libsvm_matches,
    .open = ac_libsvm_open,
    .is_text = true,
    .holds_labels = true,
    .state_size = sizeof(libsvm_writer),
    .put = put,
    .finish = finish,
    .release = release,
};
