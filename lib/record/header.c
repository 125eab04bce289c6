#include "record/header.h"
#include <string.h>

#include "base/text.h"

const char *const ac_content_names[] = {"rows",   "sift",      "patches", "codes", "pooled",
                                        "frames", "questions", "images",  "audio", NULL};

/* Rows with types are stored under this name, so that no release takes them for plain numbers. */
static const char typed_rows[] = "table";

bool ac_check_cols(size_t cols, ac_error *error) {
    return (cols > 0 && cols <= AC_MAX_COLS) ||
           ac_fail(error, AC_BAD_DATA, "its rows have %zu values; the limits are 1 and %d", cols,
                   AC_MAX_COLS);
}

ac_header ac_header_copy(const ac_header *header) {
    ac_column_info_share(header->columns);
    json_incref(header->missing_words);
    json_incref(header->lineage);
    return *header;
}

void ac_inherit_row_names(ac_header *header, const ac_header *input) {
    header->has_row_names = input->has_row_names;
    header->labels_are_names = input->labels_are_names;
    header->streams_names = input->streams_names;
}

ac_header ac_header_derive(const ac_header *input, ac_content content, size_t cols, json_t *stage) {
    ac_header header = {content,
                        cols,
                        .grouped = input->grouped,
                        .scales = input->scales,
                        .expected = input->expected,
                        .lineage = json_array()};
    ac_inherit_row_names(&header, input);
    header.has_keys = input->has_keys;
    header.missing_words = json_incref(input->missing_words);
    json_array_extend(header.lineage, input->lineage);
    json_array_append_new(header.lineage, stage);
    return header;
}

bool ac_header_set_offset(ac_header *header, size_t column, double offset, ac_error *error) {
    if (offset == 0)
        return true;
    if (!header->columns)
        header->columns = ac_column_info_new(header->cols, error);
    return header->columns && ac_column_info_set_offset(header->columns, column, offset, error);
}

void ac_header_free(ac_header *header) {
    json_decref(header->lineage);
    ac_column_info_release(&header->columns);
    json_decref(header->missing_words);
    header->missing_words = NULL;
    header->lineage = NULL;
}

json_t *ac_header_to_json(const ac_header *header) {
    json_t *object =
        json_pack("{sssIsb}", "content",
                  ac_has_types(header) ? typed_rows : ac_content_names[header->content], "cols",
                  (json_int_t)header->cols, "grouped", header->grouped);
    if (header->shape.height) {
        ac_json_set_count(object, "height", header->shape.height);
        ac_json_set_count(object, "width", header->shape.width);
        ac_json_set_count(object, "channels", header->shape.channels);
    }
    if (header->white)
        ac_json_set_count(object, "white", header->white);
    if (header->scales)
        ac_json_set_count(object, "scales", header->scales);
    if (header->columns)
        json_object_set_new(object, "columns", ac_column_info_to_json(header->columns));
    if (header->columns && header->names_on_request)
        ac_json_set_flag(object, "names_on_request", true);
    if (header->missing_words)
        json_object_set(object, "missing_words", header->missing_words);
    json_object_set_new(object, "lineage",
                        header->lineage ? json_incref(header->lineage) : json_array());
    return object;
}

bool ac_header_from_json(ac_header *header, json_t *object, ac_error *error) {
    const char *name = ac_json_get_text(object, "content");
    int content = strcmp(name, typed_rows) == 0 ? AC_ROWS : ac_find_word(ac_content_names, name);
    if (content < 0 || content >= AC_IMAGE_FILES)
        return ac_fail(error, AC_BAD_DATA, "holds '%s', which this version does not know", name);
    ac_header read = {
        .content = (ac_content)content,
        .cols = ac_json_get_count(object, "cols"),
        .shape = {ac_json_get_count(object, "height"), ac_json_get_count(object, "width"),
                  ac_json_get_count(object, "channels")},
        .white = ac_json_get_count(object, "white"),
        .grouped = json_is_true(json_object_get(object, "grouped")),
        .scales = ac_json_get_count(object, "scales"),
        .expected = ac_json_get_count(object, "expected"),
        .names_on_request = json_is_true(json_object_get(object, "names_on_request")),
        .lineage = json_object_get(object, "lineage"),
    };
    size_t pixels =
        ac_product(ac_product(read.shape.height, read.shape.width), read.shape.channels);
    if (read.cols == 0 || read.cols > AC_MAX_COLS || read.scales > AC_MAX_SCALES ||
        (read.scales && !read.grouped) || (read.shape.height && pixels != read.cols) ||
        !json_is_array(read.lineage))
        return ac_fail(error, AC_BAD_DATA, "its description of the data is not valid");
    const json_t *columns = json_object_get(object, "columns");
    read.columns = columns ? ac_column_info_from_json(columns, read.cols, error) : NULL;
    if (columns && !read.columns)
        return false;
    json_incref(read.lineage);
    read.missing_words = json_incref(json_object_get(object, "missing_words"));
    *header = read;
    return true;
}

static bool have_same_types(const ac_header *a, const ac_header *b) {
    if (!ac_has_types(a) || !ac_has_types(b))
        return ac_has_types(a) == ac_has_types(b);
    return a->columns->count == b->columns->count &&
           memcmp(a->columns->types, b->columns->types,
                  a->columns->count * sizeof *a->columns->types) == 0;
}

bool ac_require_same_columns(const ac_header *header, const ac_header *earlier, ac_error *error) {
    if (!have_same_types(header, earlier))
        return ac_fail(error, AC_BAD_DATA,
                       "its columns do not have the types of the earlier data's; categories and "
                       "dates must come from a text table, not from an array");
    for (size_t i = 0;
         (ac_has_offsets(header->columns) || ac_has_offsets(earlier->columns)) && i < header->cols;
         i++)
        if (ac_value_offset(header->columns, i) != ac_value_offset(earlier->columns, i))
            return ac_fail(error, AC_BAD_DATA,
                           "column %zu is held relative to %.15g here, but to %.15g in the earlier "
                           "data; numbers too large for float32 must come from a CSV file or a "
                           ".npy array with a sample in each row",
                           i + 1, ac_value_offset(header->columns, i),
                           ac_value_offset(earlier->columns, i));
    if (!ac_has_column_names(header->columns) || !ac_has_column_names(earlier->columns) ||
        ac_have_same_names(header->columns, earlier->columns))
        return true;
    json_auto_t *places = json_object();
    for (size_t i = 0; i < earlier->columns->count; i++)
        ac_json_set_count(places, ac_value_name(earlier->columns, i), i + 1);
    for (size_t i = 0; i < header->columns->count; i++) {
        const char *name = ac_value_name(header->columns, i);
        size_t place = ac_json_get_count(places, name);
        if (place && place != i + 1)
            return ac_fail(error, AC_BAD_DATA,
                           "'%s' is column %zu here, but %zu in the earlier data; CSV files are "
                           "matched by name",
                           name, i + 1, place);
    }
    return true;
}

bool ac_header_require_same(const ac_header *header, const ac_header *earlier, ac_error *error) {
    json_auto_t *here = ac_header_to_json(header);
    json_auto_t *before = ac_header_to_json(earlier);
    AC_BUFFER difference = {0};
    for (const char *const *key = AC_WORDS("columns", "names_on_request"); *key; key++) {
        json_object_del(here, *key);
        json_object_del(before, *key);
    }
    if (!ac_require_same_columns(header, earlier, error))
        return false;
    return !ac_json_describe_difference(&difference, "", here, before, "before") ||
           ac_fail(error, AC_BAD_DATA, "does not continue the data before it: %s",
                   ac_buffer_text(&difference));
}
