/* Keys without effect, and a model's settings that the user's own have made obsolete. */
#include "../support.h"
#include "base/log.h"
#include "coding/coding_settings.h"
#include "coding/unused_keys.h"

static void collect(const char *message, void *buffer) {
    ac_buffer_printf(buffer, "%s\n", message);
}

/* A config from a file's YAML, an override of the section `coding`, and a model's section. */
static ac_config *config_of(const char *file, const char *given, const char *stored) {
    ac_config *config = config_from(file);
    json_auto_t *model = json_pack("{so}", "coding", json_loads(stored, 0, NULL));
    OK(ac_config_override(config, "coding", given, NULL, &failure));
    ac_lift_default_k(config);
    OK(model && ac_config_adopt(config, model, AC_KEYS("coding"), &failure));
    return config;
}

static const struct {
    const char *file, *given, *stored, *grid;
    const char *warning; /* NULL for none */
} cases[] = {
    {"", "{lambda: 0.15}", "{\"error\": 0.1, \"lambda\": 0.15}", "{}",
     "coding.lambda has no effect, because coding.error is 0.1"},
    {"", "{lambda: 0.2, error: null}", "{\"error\": 0.1}", "{}", NULL},
    {"", "{lambda: 0.2}", "{\"method\": \"omp\"}", "{}", "coding.lambda has no effect"},
    {"", "{k: 10}", "{}", "{}", "coding.k has no effect, because coding.method is lasso"},
    {"", "{k: 5, method: stepwise}", "{}", "{}", "coding.k has no effect"},
    {"", "{k: 5}", "{\"method\": \"ormp\"}", "{}", NULL},
    {"", "{error: 0.1}", "{}", "{}", NULL},
    {"", "{lambda: 0, weights: w.csv}", "{}", "{}", "coding.weights has no effect"},
    {"", "{noise: 1}", "{}", "{}", "coding.noise has no effect"},
    {"", "{method: stepwise, noise: 1}", "{}", "{}", NULL},
    {"", "{method: stepwise, dispersion: 1}", "{}", "{}", "whose level is coding.noise"},
    {"", "{method: lasso}", "{\"method\": \"stepwise\", \"noise\": 1}", "{}", NULL},
    {"coding: {k: 5}", "{}", "{}", "{}", "coding.k has no effect"},
    {"coding: {k: 10, noise: null}", "{}", "{}", "{}", NULL},
    {"", "{}", "{}", "{\"coding.k\": [2, 3]}", "coding.k has no effect"},
    {"", "{k: 2}", "{}", "{\"coding.method\": [\"lasso\", \"omp\"]}", NULL},
    {"", "{lambda: 1}", "{}", "{\"coding.error\": [0.1, 0.2]}", "coding.lambda has no effect"},
    {"", "{lambda: 1, error: 1}", "{}", "{\"coding.error\": [0.1, null]}", NULL},
};

REPEATED_TEST(a_given_key_takes_effect_or_is_named_once, AC_COUNT(cases)) {
    ac_config *config = config_of(cases[round].file, cases[round].given, cases[round].stored);
    json_auto_t *grid = json_loads(cases[round].grid, 0, NULL);
    AC_BUFFER warnings = {0};
    ac_log_divert_warnings(collect, &warnings);
    ac_warn_of_unused_coding_keys(config, grid);
    ac_warn_of_unused_coding_keys(config, grid);
    ac_log_divert_warnings(NULL, NULL);
    const char *text = ac_buffer_text(&warnings);
    if (!cases[round].warning) {
        ck_assert_str_eq(text, "");
        return;
    }
    ck_assert_msg(strstr(text, cases[round].warning), "%s", text);
    ck_assert_ptr_eq(strchr(text, '\n'), strrchr(text, '\n'));
}

static ac_coding_settings settings_of(const char *given, const char *stored) {
    ac_coding_settings settings = {0};
    ac_config_read(config_of("", given, stored), &ac_coding_section, &settings);
    OK(ac_coding_check(&settings, 32, &failure));
    return settings;
}

TEST(removing_a_stored_error_brings_back_a_usable_k) {
    const char *unlimited = "{\"method\": \"omp\", \"error\": 0.1, \"k\": 65536}";
    ck_assert_uint_eq(settings_of("{error: null}", unlimited).k, 10);
    ck_assert_uint_eq(settings_of("{}", unlimited).k, 65536);
    ck_assert_uint_eq(
        settings_of("{error: null}", "{\"method\": \"omp\", \"error\": 0.1, \"k\": 4}").k, 4);
}

TEST(another_method_drops_what_only_the_stored_one_uses) {
    ck_assert(settings_of("{method: stepwise}", "{\"error\": 0.1}").error == 0);
    ck_assert(
        settings_of("{method: omp}", "{\"method\": \"stepwise\", \"noise_model\": \"counts\"}")
            .noise_model == AC_WHITE_NOISE);
}
