#include "metrics/phone_errors.h"

#include "base/text.h"
#include "csv/delimited.h"

#include <string.h>

static bool read_map(json_t *map, ac_input *input, ac_error *error) {
    AC_SCOPED(ac_delimited_free) ac_delimited table = {0};
    AC_STRINGS cells = {0};
    if (!ac_delimited_start(&table, input, "\t;, ", error))
        return false;
    if (!table.separator)
        table.separator = ' ';
    while (ac_delimited_next(&table, &cells, error)) {
        if (cells.count == 0)
            return json_object_size(map) > 0 || ac_fail(error, AC_BAD_DATA, "holds no phones");
        /* The last column is the target, so Kaldi's 60-48-39 map works as it is. */
        ac_json_set_text(map, ac_strings_at(&cells, 0),
                         cells.count > 1 ? ac_strings_at(&cells, cells.count - 1) : "");
    }
    return false;
}

bool ac_phone_errors_load_map(ac_phone_errors *score, const char *path, ac_error *error) {
    AC_INPUT *input = ac_input_open(path, error);
    score->map = json_object();
    return (input && read_map(score->map, input, error)) || ac_fail_in(error, "%s", path);
}

static bool collapse(ac_phone_errors *score, const char *const *names, size_t frames,
                     uint32_t *phones, size_t *count, ac_error *error) {
    *count = 0;
    for (size_t t = 0; t < frames; t++) {
        if (t > 0 && strcmp(names[t], names[t - 1]) == 0)
            continue;
        const char *mapped = json_string_value(json_object_get(score->map, names[t]));
        if ((!mapped || *mapped) && !ac_classes_add(&score->symbols, mapped ? mapped : names[t],
                                                    &phones[(*count)++], error))
            return false;
    }
    return true;
}

bool ac_phone_errors_add(ac_phone_errors *score, const char *const *truth,
                         const char *const *decoded, size_t frames, ac_error *error) {
    AC_SCRATCH arena = {0};
    uint32_t *wanted = AC_NEW(&arena, uint32_t, frames);
    uint32_t *given = AC_NEW(&arena, uint32_t, frames);
    size_t *costs = AC_NEW(&arena, size_t, frames + 1);
    size_t wanted_count;
    size_t given_count;
    if (!ac_arena_check(&arena, error) ||
        !collapse(score, truth, frames, wanted, &wanted_count, error) ||
        !collapse(score, decoded, frames, given, &given_count, error))
        return false;
    score->errors +=
        ac_edit_distance(wanted, wanted_count, given, given_count, sizeof *wanted, costs);
    score->phones += wanted_count;
    return true;
}

void ac_phone_errors_free(ac_phone_errors *score) {
    json_decref(score->map);
    ac_classes_free(&score->symbols);
}
