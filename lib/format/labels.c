#include "format/labels.h"

#include "base/text.h"
#include "csv/delimited.h"
#include "csv/number_text.h"
#include "format/idx.h"
#include "format/label_table.h"
#include "format/npy.h"
#include "record/label.h"

#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Converts into `room` bytes and returns how many were written, or SIZE_MAX. */
static size_t recode(const char *to, const char *from, const char *text, size_t size, char *out,
                     size_t room) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return SIZE_MAX;
    char *source = (char *)text;
    char *end = out;
    size_t result = iconv(converter, &source, &size, &end, &room);
    iconv_close(converter);
    return result == (size_t)-1 ? SIZE_MAX : (size_t)(end - out);
}

static bool append_element(ac_buffer *label, ac_element type, const char *bytes, ac_error *error) {
    if (type.kind == AC_BYTE_TEXT) {
        ac_buffer_append(label, bytes, strnlen(bytes, type.size));
    } else if (type.kind == AC_WIDE_TEXT) {
        size_t start = label->size;
        char *room = ac_buffer_extend(label, type.size);
        size_t size = room ? recode("UTF-8", type.big_endian ? "UTF-32BE" : "UTF-32LE", bytes,
                                    type.size, room, type.size)
                           : SIZE_MAX;
        if (size == SIZE_MAX)
            return ac_fail(error, AC_BAD_DATA, "not valid text");
        ac_buffer_truncate(label, start + strnlen(room, size));
    } else {
        double value = ac_element_value(type, bytes);
        if (isinf(value))
            return ac_fail(error, AC_BAD_DATA, "infinity");
        if (isnan(value))
            ac_buffer_printf(label, "NaN");
        else
            ac_append_label_number(label, value, type.size < 8);
    }
    return ac_buffer_check(label, error);
}

static bool read_array(ac_input *input, const ac_array *array, ac_strings *labels,
                       ac_error *error) {
    AC_BUFFER body = {0};
    AC_BUFFER label = {0};
    bool at_end;
    if (!ac_array_load(input, array, &body, error) || !ac_input_at_end(input, &at_end, error))
        return false;
    size_t cols = ac_array_cols(array);
    for (size_t row = 0; cols && row < ac_array_rows(array); row++) {
        ac_buffer_truncate(&label, 0);
        for (size_t column = 0; column < cols; column++) {
            ac_buffer_append(&label, " ", column > 0);
            if (!append_element(&label, array->type,
                                body.data + (row * cols + column) * array->type.size, error))
                return ac_fail_in(error, "row %zu", row + 1);
        }
        if (!ac_strings_add_name(labels, label.data, label.size, error))
            return false;
    }
    return true;
}

bool ac_labels_read_for(ac_input *input, const ac_header *data, const ac_read_options *options,
                        ac_strings *labels, ac_error *error) {
    size_t size;
    ac_array array;
    const char *head = ac_input_peek(input, 8, &size, error);
    if (!head)
        return false;
    if (ac_npy_matches(head, size))
        return ac_npy_read_header(input, &array, error) && read_array(input, &array, labels, error);
    if (ac_idx_matches(head, size))
        return ac_idx_read_header(input, &array, error) && read_array(input, &array, labels, error);
    return ac_read_label_table(input, data, options, labels, error);
}

bool ac_labels_read(ac_input *input, ac_strings *labels, ac_error *error) {
    return ac_labels_read_for(input, &(ac_header){0}, &(ac_read_options){0}, labels, error);
}

static bool is_integer(const char *label) {
    char spelled[24];
    snprintf(spelled, sizeof spelled, "%lld", strtoll(label, NULL, 10));
    return strcmp(label, spelled) == 0;
}

void ac_labels_append_npy(ac_buffer *out, const ac_strings *labels) {
    size_t shape[2] = {labels->count,
                       labels->count ? ac_label_numbers(ac_strings_at(labels, 0), NULL, 0) : 1};
    size_t longest = 1;
    bool integers = true;
    bool numbers = shape[1] > 0;
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = ac_strings_at(labels, i);
        bool padded = label[0] == '0' && label[1] >= '0' && label[1] <= '9';
        integers = integers && is_integer(label);
        numbers = numbers && !padded && ac_label_numbers(label, NULL, 0) == shape[1];
        longest = ac_max(longest, strlen(label));
    }
    char text_type[32];
    snprintf(text_type, sizeof text_type, "<U%zu", longest);
    const char *type = text_type;
    if (integers)
        type = "<i8";
    else if (numbers)
        type = "<f4";
    ac_npy_append_header(out, type, numbers && shape[1] > 1 ? 2 : 1, shape);
    size_t size = integers ? sizeof(int64_t) : 4 * (numbers ? shape[1] : longest);
    for (size_t i = 0; i < labels->count; i++) {
        const char *label = ac_strings_at(labels, i);
        void *element = ac_buffer_extend(out, size); /* aligned, as the header's size is */
        if (!element)
            return;
        memset(element, 0, size);
        if (integers)
            *(int64_t *)element = strtoll(label, NULL, 10);
        else if (numbers)
            ac_label_numbers(label, element, shape[1]);
        else
            out->failed |=
                recode("UTF-32LE", "UTF-8", label, strlen(label), element, size) == SIZE_MAX;
    }
}

bool ac_labels_write(ac_output *output, const ac_strings *labels, ac_error *error) {
    AC_BUFFER contents = {0};
    if (ac_has_suffix(ac_output_path(output), ".npy")) {
        ac_labels_append_npy(&contents, labels);
    } else {
        for (size_t i = 0; i < labels->count; i++) {
            const char *label = ac_strings_at(labels, i);
            if (ac_label_numbers(label, NULL, 0))
                ac_buffer_printf(&contents, "%s", label);
            else
                ac_delimited_append_cell(&contents, label);
            ac_buffer_append(&contents, "\n", 1);
        }
    }
    return ac_output_write_buffer(output, &contents, error);
}
