#include "config/schema.h"

#include "base/text.h"
#include "config/yaml_tree.h"

#include <stdio.h>
#include <string.h>

static bool lies_in_section(const char *key, const char *section) {
    size_t length = strlen(section);
    return strncmp(key, section, length) == 0 && key[length] == '.';
}

bool ac_keys_include(ac_keys keys, const char *key) {
    for (size_t i = 0; keys && keys[i]; i++)
        if (strcmp(key, keys[i]) == 0 || lies_in_section(key, keys[i]))
            return true;
    return !keys;
}

const ac_field *ac_schema_field(ac_schema schema, size_t index) {
    for (; *schema; index -= (*schema++)->count)
        if (index < (*schema)->count)
            return &(*schema)->fields[index];
    return NULL;
}

const ac_field *ac_schema_find(ac_schema schema, const char *key) {
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(schema, i)); i++)
        if (strcmp(field->key, key) == 0)
            break;
    return field;
}

static bool is_section(ac_schema schema, const char *name) {
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(schema, i)); i++)
        if (lies_in_section(field->key, name))
            return true;
    return false;
}

static const char *last_part(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* Allows for a misspelt key, a misspelt section, and a right name in the wrong section. */
static const char *nearest_key(ac_schema schema, const char *key) {
    const char *nearest = "";
    size_t least = SIZE_MAX;
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(schema, i)); i++) {
        char section[64];
        snprintf(section, sizeof section, "%.*s", (int)strcspn(field->key, "."), field->key);
        size_t distance =
            ac_min(ac_spelling_distance(key, field->key), ac_spelling_distance(key, section));
        distance =
            ac_min(distance, 2 + 2 * ac_spelling_distance(last_part(key), last_part(field->key)));
        if (distance < least) {
            least = distance;
            nearest = field->key;
        }
    }
    return nearest;
}

typedef struct {
    ac_schema schema;
    ac_yaml *yaml;
    bool name_lines;
    json_t *values;
    const char *section;   /* of the mapping being read; "" at the top */
    const ac_field *field; /* whose value is being read */
} reading;

static bool fail_at(const reading *state, const yaml_node_t *node, ac_error *error) {
    return state->name_lines && ac_fail_in(error, "line %zu", ac_yaml_line(node));
}

static bool fail_value(const reading *state, const yaml_node_t *node, ac_error *error) {
    AC_BUFFER accepted = {0};
    ac_field_describe(state->field, &accepted);
    if (ac_yaml_text(node))
        ac_buffer_printf(&accepted, ", not '%s'", ac_yaml_text(node));
    ac_error_set(error, AC_BAD_USAGE, "%s must be %s", state->field->key,
                 ac_buffer_text(&accepted));
    return fail_at(state, node, error);
}

static json_t *read_scalar(const reading *state, const yaml_node_t *node, ac_error *error) {
    json_t *value =
        ac_yaml_text(node) ? ac_field_parse_scalar(state->field, ac_yaml_text(node)) : NULL;
    if (!value)
        fail_value(state, node, error);
    return value;
}

static json_t *read_list(const reading *state, const yaml_node_t *node, ac_error *error) {
    if (state->field->choices && ac_find_word(state->field->choices, ac_yaml_text(node)) >= 0)
        return json_string(ac_yaml_text(node));
    bool single = node->type != YAML_SEQUENCE_NODE;
    size_t length = single ? 1 : ac_yaml_length(node);
    size_t least = state->field->type == AC_TEXTS_FIELD ? 0 : 1;
    if (length < least || length > AC_LIST_LIMIT) {
        ac_error_set(error, AC_BAD_USAGE, "%s takes %zu to %d values, not %zu", state->field->key,
                     least, AC_LIST_LIMIT, length);
        fail_at(state, node, error);
        return NULL;
    }
    json_auto_t *list = json_array();
    for (size_t i = 0; i < length; i++) {
        json_t *item =
            read_scalar(state, single ? node : ac_yaml_item(state->yaml, node, i), error);
        if (!item)
            return NULL;
        json_array_append_new(list, item);
    }
    return json_incref(list);
}

static bool read_map_entry(void *context, yaml_node_t *key, yaml_node_t *node, ac_error *error) {
    reading *state = context;
    json_t *value = read_scalar(state, node, error);
    json_object_set_new(state->values, ac_yaml_text(key), value);
    return value != NULL;
}

static json_t *read_value(const reading *state, yaml_node_t *node, ac_error *error);

static bool read_grid_entry(void *context, yaml_node_t *key, yaml_node_t *node, ac_error *error) {
    reading state = *(reading *)context;
    const ac_field *field = ac_schema_find(state.schema, ac_yaml_text(key));
    if (!field || field->type == AC_GRID_FIELD) {
        ac_error_set(error, AC_BAD_USAGE, "%s: unknown key '%s'; the nearest valid key is '%s'",
                     state.field->key, ac_yaml_text(key),
                     nearest_key(state.schema, ac_yaml_text(key)));
        return fail_at(&state, key, error);
    }
    size_t length = node->type == YAML_SEQUENCE_NODE ? ac_yaml_length(node) : 0;
    if (length == 0 || length > AC_LIST_LIMIT)
        return fail_value(&state, node, error);
    json_t *values = json_array();
    json_object_set_new(state.values, field->key, values);
    state.field = field;
    for (size_t i = 0; i < length; i++)
        if (json_array_append_new(
                values, read_value(&state, ac_yaml_item(state.yaml, node, i), error)) != 0)
            return false;
    return true;
}

static json_t *read_map(const reading *state, yaml_node_t *node, ac_error *error) {
    json_auto_t *map = json_object();
    reading inner = *state;
    inner.values = map;
    bool ok =
        node->type == YAML_MAPPING_NODE
            ? ac_yaml_each(state->yaml, node,
                           state->field->type == AC_GRID_FIELD ? read_grid_entry : read_map_entry,
                           &inner, error)
            : fail_value(state, node, error);
    return ok ? json_incref(map) : NULL;
}

static json_t *read_value(const reading *state, yaml_node_t *node, ac_error *error) {
    if (!node || ac_yaml_is_null(node)) {
        if (!state->field->preset)
            return json_null();
        fail_value(state, node, error);
        return NULL;
    }
    switch (state->field->type) {
    case AC_COUNTS_FIELD:
    case AC_NUMBERS_FIELD:
    case AC_TEXTS_FIELD:
        return read_list(state, node, error);
    case AC_GRID_FIELD:
    case AC_NUMBER_MAP_FIELD:
    case AC_TEXT_MAP_FIELD:
        return read_map(state, node, error);
    default:
        return read_scalar(state, node, error);
    }
}

static bool read_entry(void *context, yaml_node_t *key, yaml_node_t *node, ac_error *error);

static bool read_key(const reading *outer, const char *key, const yaml_node_t *place,
                     yaml_node_t *node, ac_error *error) {
    reading state = *outer;
    state.field = ac_schema_find(state.schema, key);
    if (state.field && !json_object_get(state.values, key)) {
        json_t *value = read_value(&state, node, error);
        json_object_set_new(state.values, key, value);
        return value != NULL;
    }
    if (state.field) {
        ac_error_set(error, AC_BAD_USAGE, "repeated key '%s'", key);
    } else if (!is_section(state.schema, key)) {
        ac_error_set(error, AC_BAD_USAGE, "unknown key '%s'; the nearest valid key is '%s'", key,
                     nearest_key(state.schema, key));
    } else if (!node || ac_yaml_is_null(node)) {
        return true;
    } else if (node->type == YAML_MAPPING_NODE) {
        state.section = key;
        return ac_yaml_each(state.yaml, node, read_entry, &state, error);
    } else {
        ac_error_set(error, AC_BAD_USAGE, "'%s' is a section, with keys such as '%s'", key,
                     nearest_key(state.schema, key));
    }
    return fail_at(&state, place, error);
}

static bool read_entry(void *context, yaml_node_t *key, yaml_node_t *node, ac_error *error) {
    reading *state = context;
    /* A place for anchors, as in Compose files. */
    if (!*state->section && strncmp(ac_yaml_text(key), "x-", 2) == 0)
        return true;
    char full[256];
    snprintf(full, sizeof full, "%s%s%s", state->section, *state->section ? "." : "",
             ac_yaml_text(key));
    return read_key(state, full, key, node, error);
}

bool ac_schema_parse(ac_schema schema, const char *key, const char *text, size_t size,
                     json_t *values, ac_error *error) {
    AC_SCOPED(ac_yaml_free) ac_yaml yaml = {0};
    if (!ac_yaml_parse(&yaml, text, size, error))
        return false;
    json_auto_t *found = json_object();
    reading state = {schema, &yaml, .name_lines = !key, .values = found, .section = ""};
    yaml_node_t *root = ac_yaml_root(&yaml);
    bool ok = key ? read_key(&state, key, root, root, error)
                  : ac_yaml_is_null(root) || ac_yaml_each(&yaml, root, read_entry, &state, error);
    return ok && (json_object_update(values, found) == 0 || ac_fail_memory(error));
}
