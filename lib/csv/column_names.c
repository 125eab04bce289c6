#include "csv/column_names.h"

#include "base/text.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

ac_column_index ac_index_columns(const ac_csv_layout *layout) {
    ac_column_index index = {.layout = layout};
    for (size_t column = layout->first_column; layout->header && column < layout->end_column;
         column++)
        ac_name_index_add(&index.names, ac_csv_name(layout, column), column);
    for (size_t i = 0; i < layout->header_count && layout->header_count > 1; i++)
        for (size_t column = layout->first_column; column < layout->end_column; column++)
            ac_name_index_add(&index.parts, ac_csv_cell(layout->header_lines[i], column), column);
    return index;
}

size_t ac_column_named(const ac_column_index *index, const char *name) {
    size_t column = ac_name_index_find(&index->names, name);
    return column != AC_NO_COLUMN ? column : ac_name_index_find(&index->parts, name);
}

static const char *nearest_name(const ac_csv_layout *layout, const char *wanted) {
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t column = layout->first_column; column < layout->names.count; column++) {
        size_t distance = ac_spelling_distance(wanted, ac_csv_name(layout, column));
        if (distance < least) {
            least = distance;
            nearest = ac_csv_name(layout, column);
        }
    }
    return nearest;
}

bool ac_find_column(const ac_column_index *index, const char *key, const char *wanted,
                    size_t *column, ac_error *error) {
    const ac_csv_layout *layout = index->layout;
    *column = ac_column_named(index, wanted);
    if (*column != AC_NO_COLUMN)
        return true;
    double place;
    double width = (double)(layout->end_column - layout->first_column);
    if (ac_parse_number(wanted, &place) && place == floor(place) && place >= -width &&
        place < width) {
        *column = layout->first_column + (size_t)(place < 0 ? place + width : place);
        return true;
    }
    const char *nearest = nearest_name(layout, wanted);
    return ac_fail(error, AC_BAD_DATA,
                   "%s has '%s', but that is not the name or index of exactly one of the %.0f "
                   "columns (they count from 0); %s%s%s",
                   key, wanted, width,
                   *nearest ? "the nearest name is '" : "the table has no header", nearest,
                   *nearest ? "'" : "");
}

static bool read_ignored(const ac_column_index *index, const char *list, const char **words,
                         ac_error *error) {
    AC_BUFFER copy = {0};
    ac_buffer_printf(&copy, "%s", list);
    if (!ac_buffer_check(&copy, error))
        return false;
    for (char *rest, *name = strtok_r(copy.data, ",", &rest); name;
         name = strtok_r(NULL, ",", &rest)) {
        size_t column;
        if (!ac_find_column(index, "input.ignore_columns", ac_trim(name), &column, error))
            return false;
        words[column] = "ignore";
    }
    return true;
}

static bool is_glob(const ac_column_index *index, const char *name) {
    return strpbrk(name, "*?[") && ac_column_named(index, name) == AC_NO_COLUMN;
}

static bool apply_glob(const ac_csv_layout *layout, const char *glob, const char *word,
                       const char **words, ac_error *error) {
    bool matched = false;
    for (size_t column = layout->first_column; column < layout->end_column; column++) {
        if (fnmatch(glob, ac_csv_name(layout, column), FNM_CASEFOLD) == 0) {
            words[column] = word;
            matched = true;
        }
    }
    return matched || ac_fail(error, AC_BAD_DATA,
                              "input.columns has '%s', which matches no column's name", glob);
}

bool ac_read_column_settings(const ac_column_index *index, const ac_read_options *options,
                             const char **words, ac_error *error) {
    const char *name;
    json_t *word;
    json_object_foreach (options->columns, name, word) {
        if (is_glob(index, name) &&
            !apply_glob(index->layout, name, json_string_value(word), words, error))
            return false;
    }
    json_object_foreach (options->columns, name, word) {
        size_t column;
        if (is_glob(index, name))
            continue;
        if (!ac_find_column(index, "input.columns", name, &column, error))
            return false;
        words[column] = json_string_value(word);
    }
    return !options->ignore_columns || read_ignored(index, options->ignore_columns, words, error);
}

void ac_column_index_free(ac_column_index *index) {
    ac_name_index_free(&index->names);
    ac_name_index_free(&index->parts);
}
