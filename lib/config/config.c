#include "config/config.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const ac_field seed_fields[] = {
    {"seed", AC_COUNT_FIELD, 0, "0", 0, INFINITY, .help = "Seeds every random choice"},
};
const ac_section ac_seed_section = AC_SECTION(seed_fields);

bool ac_config_init(ac_config *config, ac_schema schema, ac_error *error) {
    *config = (ac_config){schema,        json_object(), json_object(),
                          json_object(), json_object(), .warned = json_object()};
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(schema, i)); i++) {
        const char *preset = field->preset ? field->preset : "null";
        if (!ac_schema_parse(schema, field->key, preset, strlen(preset), config->presets, error))
            return false;
    }
    return true;
}

void ac_config_free(ac_config *config) {
    json_decref(config->presets);
    json_decref(config->adopted);
    json_decref(config->from_files);
    json_decref(config->overrides);
    json_decref(config->warned);
    *config = (ac_config){0};
}

bool ac_config_add_file(ac_config *config, const char *text, size_t size, ac_error *error) {
    return ac_schema_parse(config->schema, NULL, text, size, config->from_files, error);
}

bool ac_config_add_former_values(ac_config *config, ac_error *error) {
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++)
        if (field->former && !ac_config_is_set(config, field->key) &&
            !ac_schema_parse(config->schema, field->key, field->former, strlen(field->former),
                             config->from_files, error))
            return false;
    return true;
}

/* Text stands as it was typed, so that *weight is no alias and #id is no comment. Quotes and null
 * keep their meaning. */
static bool is_bare_text(const char *value) {
    return !strchr("'\"", *value) && ac_find_word(AC_WORDS("~", "null", "Null", "NULL"), value) < 0;
}

bool ac_config_override(ac_config *config, const char *key, const char *value, ac_keys allowed,
                        ac_error *error) {
    json_auto_t *values = json_object();
    AC_BUFFER typed = {0};
    ac_buffer_printf(&typed, "%s", value);
    if (!ac_buffer_check(&typed, error))
        return false;
    const char *text = ac_trim(typed.data);
    const ac_field *field = ac_schema_find(config->schema, key);
    if (field && ac_field_holds_text(field) && is_bare_text(text))
        ac_json_set_text(values, key, text);
    else if (field && field->type == AC_TEXTS_FIELD && *text != '[' && is_bare_text(text))
        json_object_set_new(values, key, json_pack("[s]", text));
    else if (!ac_schema_parse(config->schema, key, value, strlen(value), values, error))
        return false;
    const char *name;
    json_t *parsed;
    json_object_foreach (values, name, parsed) {
        if (!ac_keys_include(allowed, name))
            return ac_fail(error, AC_BAD_USAGE, "this tool never reads '%s'; --help lists its keys",
                           name);
        json_object_set(config->overrides, name, parsed);
    }
    return true;
}

/* Writes the section of a key, "" at the top level, and returns the rest. */
static const char *split_key(const char *key, char section[static 64]) {
    const char *dot = strchr(key, '.');
    snprintf(section, 64, "%.*s", dot ? (int)(dot - key) : 0, key);
    return dot ? dot + 1 : key;
}

json_t *ac_config_lookup(const json_t *resolved, const char *key) {
    char section[64];
    const char *name = split_key(key, section);
    return json_object_get(*section ? json_object_get(resolved, section) : resolved, name);
}

bool ac_config_adopt(ac_config *config, const json_t *stored, ac_keys keys, ac_error *error) {
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++) {
        const char *key = field->key;
        json_t *value = ac_config_lookup(stored, key);
        if (!value || !ac_keys_include(keys, key))
            continue;

        /* JSON is YAML, so a stored value gets the same checks as a typed one. */
        AC_BUFFER text = {0};
        ac_json_append(&text, value);
        if (!ac_schema_parse(config->schema, key, ac_buffer_text(&text), text.size, config->adopted,
                             error)) {
            error->status = AC_BAD_DATA;
            return ac_fail_in(error, "the model's settings");
        }
        json_t *in_file = json_object_get(config->from_files, key);
        if (json_is_null(in_file))
            json_object_del(config->from_files, key);
        else if (in_file && !json_object_get(config->overrides, key)) {
            AC_BUFFER difference = {0};
            if (ac_json_describe_difference(&difference, key, in_file,
                                            json_object_get(config->adopted, key), "in the model"))
                return ac_fail(error, AC_BAD_USAGE,
                               "the config file disagrees with the model: %s; use -s to override a "
                               "model's setting",
                               ac_buffer_text(&difference));
        }
    }
    for (ac_schema section = config->schema; *section; section++)
        if ((*section)->after_adopting)
            (*section)->after_adopting(config);
    return true;
}

json_t *ac_config_get(const ac_config *config, const char *key) {
    const json_t *ranked[] = {config->overrides, config->from_files, config->adopted,
                              config->presets};
    json_t *value = NULL;
    for (size_t i = 0; i < AC_COUNT(ranked) && !value; i++)
        value = json_object_get(ranked[i], key);
    return value;
}

bool ac_config_is_set(const ac_config *config, const char *key) {
    return json_object_get(config->overrides, key) || json_object_get(config->from_files, key);
}

bool ac_config_claim_warning(const ac_config *config, const char *key) {
    if (config->is_quiet || json_object_get(config->warned, key))
        return false;
    json_object_set_new(config->warned, key, json_true());
    return true;
}

void ac_config_read(const ac_config *config, const ac_section *section, void *settings) {
    for (size_t i = 0; i < section->count; i++)
        ac_field_store(&section->fields[i], ac_config_get(config, section->fields[i].key),
                       settings);
}

uint64_t ac_config_seed(const ac_config *config) {
    return (uint64_t)json_integer_value(ac_config_get(config, "seed"));
}

void ac_config_put(json_t *resolved, const char *key, json_t *value) {
    char section[64];
    const char *name = split_key(key, section);
    if (*section && !json_object_get(resolved, section))
        json_object_set_new(resolved, section, json_object());
    json_object_set_new(*section ? json_object_get(resolved, section) : resolved, name, value);
}

json_t *ac_config_resolve(const ac_config *config, ac_keys keys) {
    json_t *resolved = json_object();
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++)
        if (ac_keys_include(keys, field->key))
            ac_config_put(resolved, field->key, json_incref(ac_config_get(config, field->key)));
    return resolved;
}
