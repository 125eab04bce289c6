#include "record/column_info.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *const ac_column_type_names[] = {"number", "category", "date", "time", NULL};

ac_column_info *ac_column_info_new(size_t count, ac_error *error) {
    ac_column_info *info = calloc(1, sizeof *info);
    if (info)
        *info = (ac_column_info){count, .label_place = AC_NO_COLUMN, .references = 1};
    else
        ac_report_failed_allocation(error);
    return info;
}

ac_column_info *ac_column_info_of_names(const ac_strings *names, ac_error *error) {
    ac_column_info *info = ac_column_info_new(names->count, error);
    if (info && !ac_strings_add_all(&info->names, names, 0, error))
        ac_column_info_release(&info);
    return info;
}

ac_column_info *ac_column_info_share(ac_column_info *info) {
    if (info)
        info->references++;
    return info;
}

void ac_column_info_release(ac_column_info **info) {
    ac_column_info *own = *info;
    *info = NULL;
    if (!own || --own->references > 0)
        return; // NOLINT(clang-analyzer-unix.Malloc): the analyzer cannot count atomic references
    for (size_t i = 0; own->levels && i < own->count; i++)
        json_decref(own->levels[i]);
    ac_strings_free(&own->names);
    ac_strings_free(&own->verbatim.headings);
    ac_arena_free(&own->arena);
    free(own);
}

bool ac_column_info_set_type(ac_column_info *info, size_t index, ac_column_type type,
                             ac_error *error) {
    if (type == AC_NUMBER_COLUMN)
        return true;
    if (!info->types) {
        info->types = AC_NEW(&info->arena, ac_column_type, info->count);
        info->levels = AC_NEW(&info->arena, json_t *, info->count);
    }
    if (!ac_arena_check(&info->arena, error))
        return false;
    info->types[index] = type;
    if (type != AC_CATEGORY_COLUMN)
        return true;
    info->levels[index] = json_object();
    return info->levels[index] || ac_fail_memory(error);
}

bool ac_column_info_set_offset(ac_column_info *info, size_t index, double offset, ac_error *error) {
    if (offset == 0)
        return true;
    if (!info->offsets)
        info->offsets = AC_NEW(&info->arena, double, info->count);
    if (!info->offsets)
        return ac_fail_memory(error);
    info->offsets[index] = offset;
    return true;
}

ac_column_info *ac_column_info_clone(const ac_column_info *info, ac_error *error) {
    json_auto_t *stored = ac_column_info_to_json(info);
    return ac_column_info_from_json(stored, info->count, error);
}

bool ac_have_same_names(const ac_column_info *a, const ac_column_info *b) {
    const ac_buffer *own = &a->names.text;
    return own->size == b->names.text.size && memcmp(own->data, b->names.text.data, own->size) == 0;
}

static json_t *add_array(json_t *object, const char *key, bool is_wanted) {
    if (is_wanted)
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

/* A sweep's checksum of its data covers this text, so the order of the members must not change. */
json_t *ac_column_info_to_json(const ac_column_info *info) {
    json_t *object = json_object();
    json_t *names = add_array(object, "names", info->names.count > 0);
    if (info->label)
        ac_json_set_text(object, "label", info->label);
    if (info->key)
        ac_json_set_text(object, "key", info->key);
    json_t *types = add_array(object, "types", info->types);
    json_t *levels = add_array(object, "levels", info->types);
    json_t *places = add_array(object, "places", info->places);
    for (size_t i = 0; i < info->names.count; i++)
        json_array_append_new(names, ac_json_text(ac_value_name(info, i)));
    for (size_t i = 0; info->types && i < info->count; i++) {
        json_array_append_new(types, json_string(ac_column_type_names[info->types[i]]));
        json_array_append(levels, info->levels[i] ? info->levels[i] : json_null());
    }
    for (size_t i = 0; info->places && i < info->count; i++)
        json_array_append_new(places, json_integer((json_int_t)info->places[i]));
    if (info->places)
        ac_json_set_count(object, "width", info->width);
    if (info->places && info->label_place != AC_NO_COLUMN)
        ac_json_set_count(object, "label_place", info->label_place);
    if (info->is_libsvm)
        ac_json_set_count(object, "first_index", info->first_index);
    json_t *offsets = add_array(object, "offsets", info->offsets);
    for (size_t i = 0; info->offsets && i < info->count; i++)
        json_array_append_new(offsets, json_real(info->offsets[i]));
    if (info->date_format)
        ac_json_set_text(object, "date_format", info->date_format);
    return object;
}

static bool fail_invalid(ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "its description of the columns is not valid");
}

static const char *read_text(ac_column_info *info, const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? ac_arena_printf(&info->arena, "%s", text) : NULL;
}

static bool read_names(ac_column_info *info, const json_t *names, ac_error *error) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return fail_invalid(error);
        if (!ac_strings_add(&info->names, name, error))
            return false;
    }
    return true;
}

static bool read_types(ac_column_info *info, const json_t *types, const json_t *levels,
                       ac_error *error) {
    for (size_t i = 0; i < json_array_size(types); i++) {
        int type = ac_find_word(ac_column_type_names, json_string_value(json_array_get(types, i)));
        if (type < 0)
            return fail_invalid(error);
        if (!ac_column_info_set_type(info, i, (ac_column_type)type, error))
            return false;
        if (type == AC_CATEGORY_COLUMN &&
            json_object_update(info->levels[i], json_array_get(levels, i)) != 0)
            return fail_invalid(error);
    }
    return true;
}

static void read_places(ac_column_info *info, const json_t *object) {
    const json_t *places = json_object_get(object, "places");
    if (!places)
        return;
    info->places = AC_NEW(&info->arena, size_t, info->count);
    for (size_t i = 0; info->places && i < info->count; i++)
        info->places[i] = (size_t)json_integer_value(json_array_get(places, i));
    info->width = ac_json_get_count(object, "width");
    if (json_object_get(object, "label_place"))
        info->label_place = ac_json_get_count(object, "label_place");
}

static bool read_members(ac_column_info *info, const json_t *object, ac_error *error) {
    for (const char *const *key = AC_WORDS("names", "types", "levels", "places", "offsets"); *key;
         key++) {
        const json_t *array = json_object_get(object, *key);
        if (array && json_array_size(array) != info->count)
            return fail_invalid(error);
    }
    info->label = read_text(info, object, "label");
    info->key = read_text(info, object, "key");
    info->is_libsvm = json_object_get(object, "first_index") != NULL;
    info->first_index = ac_json_get_count(object, "first_index") != 0;
    info->date_format = read_text(info, object, "date_format");
    read_places(info, object);
    const json_t *offsets = json_object_get(object, "offsets");
    for (size_t i = 0; i < json_array_size(offsets); i++)
        if (!ac_column_info_set_offset(info, i, json_number_value(json_array_get(offsets, i)),
                                       error))
            return false;
    return read_names(info, json_object_get(object, "names"), error) &&
           read_types(info, json_object_get(object, "types"), json_object_get(object, "levels"),
                      error) &&
           ac_arena_check(&info->arena, error);
}

ac_column_info *ac_column_info_from_json(const json_t *object, size_t count, ac_error *error) {
    ac_column_info *info = ac_column_info_new(count, error);
    if (info && !read_members(info, object, error))
        ac_column_info_release(&info);
    return info;
}
