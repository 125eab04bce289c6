#include "coding/unused_keys.h"

#include "base/log.h"
#include "coding/coding_settings.h"

#include <string.h>

/* Whether the settings ignore a key. If so, it appends why, and what to do. */
typedef bool ignores(const ac_coding_settings *settings, ac_buffer *reason);

static bool ignores_lambda(const ac_coding_settings *settings, ac_buffer *reason) {
    if (!settings->method->uses_lambda)
        ac_buffer_printf(reason, "coding.method is %s; set coding.method=lasso to use it",
                         settings->method->name);
    else if (settings->error > 0)
        ac_buffer_printf(reason,
                         "coding.error is %g, which decides each sample's lambda; set "
                         "coding.error=null to use it",
                         settings->error);
    return reason->size > 0;
}

static bool ignores_k(const ac_coding_settings *settings, ac_buffer *reason) {
    if (!settings->method->uses_k)
        ac_buffer_printf(reason, "coding.method is %s; set coding.method=omp or ormp to use it",
                         settings->method->name);
    return reason->size > 0;
}

static bool ignores_weights(const ac_coding_settings *settings, ac_buffer *reason) {
    if (settings->method->uses_lambda && settings->lambda == 0 && settings->error == 0)
        ac_buffer_printf(reason, "they multiply coding.lambda, which is 0");
    return reason->size > 0;
}

static bool ignores_level_of(ac_coding_noise model, const ac_coding_settings *settings,
                             ac_buffer *reason) {
    if (!settings->method->uses_noise)
        ac_buffer_printf(reason, "coding.method is %s; set coding.method=stepwise to use it",
                         settings->method->name);
    else if (settings->noise_model != model)
        ac_buffer_printf(reason, "coding.noise_model is %s, whose level is coding.%s",
                         model == AC_WHITE_NOISE ? "counts" : "white",
                         ac_noise_level_name(settings));
    return reason->size > 0;
}

static bool ignores_noise(const ac_coding_settings *settings, ac_buffer *reason) {
    return ignores_level_of(AC_WHITE_NOISE, settings, reason);
}

static bool ignores_dispersion(const ac_coding_settings *settings, ac_buffer *reason) {
    return ignores_level_of(AC_COUNT_NOISE, settings, reason);
}

static const struct {
    const char *key;
    ignores *is_ignored;
} checks[] = {
    {"coding.lambda", ignores_lambda},         {"coding.k", ignores_k},
    {"coding.weights", ignores_weights},       {"coding.noise", ignores_noise},
    {"coding.dispersion", ignores_dispersion},
};

/* Whether the key is ignored in every cell that the grid's values of the coding fields from `first`
 * on make of these settings. */
static bool is_always_ignored(ignores *is_ignored, ac_coding_settings settings, const json_t *grid,
                              size_t first, ac_buffer *reason) {
    if (first == ac_coding_section.count) {
        ac_buffer_free(reason);
        return is_ignored(&settings, reason);
    }
    const ac_field *field = &ac_coding_section.fields[first];
    const json_t *values = json_object_get(grid, field->key);
    for (size_t i = 0; i < ac_max(json_array_size(values), 1); i++) {
        ac_coding_settings cell = settings;
        if (values)
            ac_field_store(field, json_array_get(values, i), &cell);
        if (!is_always_ignored(is_ignored, cell, grid, first + 1, reason))
            return false;
    }
    return true;
}

/* A config file may list every key, as --print-config writes it, so only its own values count. */
static bool is_given(const ac_config *config, const char *key) {
    json_t *value = ac_config_get(config, key);
    bool is_lifted_k = strcmp(key, "coding.k") == 0 && json_integer_value(value) == AC_MAX_ATOMS;
    if (!ac_config_is_set(config, key) || json_is_null(value) || is_lifted_k)
        return false;
    return json_object_get(config->overrides, key) ||
           !(json_equal(value, json_object_get(config->presets, key)) ||
             json_equal(value, json_object_get(config->adopted, key)));
}

void ac_warn_of_unused_coding_keys(const ac_config *config, const json_t *grid) {
    ac_coding_settings settings = {0};
    const ac_field *field = ac_coding_section.fields;
    for (; field < ac_coding_section.fields + ac_coding_section.count; field++)
        if (!json_object_get(grid, field->key))
            ac_field_store(field, ac_config_get(config, field->key), &settings);
    for (size_t i = 0; i < AC_COUNT(checks); i++) {
        const char *key = checks[i].key;
        AC_BUFFER reason = {0};
        if ((json_object_get(grid, key) || is_given(config, key)) &&
            is_always_ignored(checks[i].is_ignored, settings, grid, 0, &reason) &&
            ac_config_claim_warning(config, key))
            ac_warn("%s has no effect, because %s", key, ac_buffer_text(&reason));
    }
}
