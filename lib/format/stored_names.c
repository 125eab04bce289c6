#include "format/stored_names.h"

#include "base/json.h"

bool ac_read_atom_names(const ac_model_file *file, size_t count, ac_strings *names,
                        ac_error *error) {
    const json_t *stored = json_object_get(file->metadata, AC_ATOM_NAMES_KEY);
    if (stored && json_array_size(stored) != count)
        return ac_fail(error, AC_BAD_DATA, "the model has %zu atoms, but %zu names for them", count,
                       json_array_size(stored));
    json_auto_t *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        const char *given = json_string_value(json_array_get(stored, i));
        AC_BUFFER name = {0};
        if (!given || !*given)
            ac_buffer_printf(&name, "atom%zu", i + 1);
        else if (json_object_get(seen, given))
            ac_buffer_printf(&name, "%s (atom%zu)", given, i + 1);
        else
            ac_buffer_printf(&name, "%s", given);
        json_object_set_new(seen, given, json_null());
        if (!ac_buffer_check(&name, error) || !ac_strings_add(names, name.data, error))
            return false;
    }
    return true;
}

void ac_store_atom_names(ac_model_file *file, const ac_strings *names) {
    json_auto_t *list = json_array();
    for (size_t i = 0; i < names->count; i++)
        json_array_append_new(list, ac_json_text(ac_strings_at(names, i)));
    if (names->count)
        json_object_set(file->metadata, AC_ATOM_NAMES_KEY, list);
}
