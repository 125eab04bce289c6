#include "record/name_index.h"

#include "base/log.h"

#include <ctype.h>

static const char *lower_case(ac_buffer *storage, const char *text) {
    for (; *text; text++)
        ac_buffer_append(storage, &(char){(char)tolower((unsigned char)*text)}, 1);
    return ac_buffer_text(storage);
}

static void put(json_t *places, const char *name, size_t column) {
    json_object_set_new(places, name,
                        json_integer(json_object_get(places, name) ? -1 : (json_int_t)column));
}

void ac_name_index_add(ac_name_index *index, const char *name, size_t column) {
    if (!index->exact)
        *index = (ac_name_index){json_object(), json_object()};
    AC_BUFFER storage = {0};
    put(index->exact, name, column);
    put(index->folded, lower_case(&storage, name), column);
}

size_t ac_name_index_find(const ac_name_index *index, const char *name) {
    if (!name || !*name)
        return AC_NO_COLUMN;
    AC_BUFFER storage = {0};
    const json_t *place = json_object_get(index->exact, name);
    if (!place)
        place = json_object_get(index->folded, lower_case(&storage, name));
    return place ? (size_t)json_integer_value(place) : AC_NO_COLUMN;
}

void ac_name_index_free(ac_name_index *index) {
    json_decref(index->exact);
    json_decref(index->folded);
}

const char *ac_repeated_name(const ac_strings *names) {
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < names->count; i++) {
        const char *name = ac_strings_at(names, i);
        if (!*name || json_object_get(seen, name))
            return name;
        json_object_set_new(seen, name, json_null());
    }
    return NULL;
}

void ac_warn_of_unmatched_names(const char *example) {
    ac_warn("no column is named as in the earlier data, such as '%s'; reading them by position",
            example);
}

bool ac_fail_missing_name(const char *name, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA,
                   "the earlier data has a column named '%s', so this file needs exactly one too",
                   name);
}

bool ac_order_by_name(const ac_column_info *own, const ac_column_info *earlier, ac_arena *arena,
                      size_t **order, ac_error *error) {
    *order = NULL;
    if (!ac_has_column_names(own) || !ac_has_column_names(earlier) ||
        ac_have_same_names(own, earlier))
        return true;
    AC_NAME_INDEX index = {0};
    for (size_t i = 0; i < own->count; i++)
        ac_name_index_add(&index, ac_value_name(own, i), i);
    size_t *found = AC_NEW(arena, size_t, earlier->count);
    bool *is_taken = AC_NEW(arena, bool, own->count);
    if (!ac_arena_check(arena, error))
        return false;
    const char *missing = NULL;
    size_t matched = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        found[i] = ac_name_index_find(&index, ac_value_name(earlier, i));
        if (found[i] != AC_NO_COLUMN && !is_taken[found[i]]) {
            is_taken[found[i]] = true;
            matched++;
        } else if (!missing) {
            missing = ac_value_name(earlier, i);
        }
    }
    if (matched == 0) {
        ac_warn_of_unmatched_names(missing);
        return true;
    }
    if (missing)
        return ac_fail_missing_name(missing, error);
    size_t extra = 0;
    while (extra < own->count && is_taken[extra])
        extra++;
    if (extra < own->count)
        ac_info("left out (not a feature of the earlier data): '%s'; such features in all: %zu",
                ac_value_name(own, extra), own->count - matched);
    *order = found;
    return true;
}
