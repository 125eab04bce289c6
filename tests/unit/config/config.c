#include "cli/schema.h"
#include "config/print.h"
#include "support.h"

static double number(const ac_config *config, const char *key) {
    return json_number_value(ac_config_get(config, key));
}

static bool parses(const char *yaml) {
    return ac_config_add_file(config_from(""), yaml, strlen(yaml), &failure);
}

TEST(the_keys_type_decides_what_a_scalar_means) {
    ac_config *config =
        config_from("\xEF\xBB\xBF"
                    "coding: {lambda: 1e-3, k: 010, nonnegative: Yes}\r\ninput:\r\n  label_column: "
                    "no\r\ndictionary.samples: 1_000\r\n");
    NEAR(number(config, "coding.lambda"), 0.001, 1e-18);
    NEAR(number(config, "coding.k"), 10, 0.1);
    NEAR(number(config, "dictionary.samples"), 1000, 0.1);
    ck_assert(json_is_true(ac_config_get(config, "coding.nonnegative")));
    ck_assert_str_eq(json_string_value(ac_config_get(config, "input.label_column")), "no");
}

TEST(own_keys_win_over_merged_ones) {
    ac_config *config = config_from("x-a: &a {k: 3, lambda: 0.5}\nx-b: &b {k: 4, method: "
                                    "omp}\ncoding:\n  <<: [*a, *b]\n  lambda: 0.25\n");
    NEAR(number(config, "coding.k"), 3, 0.1);
    NEAR(number(config, "coding.lambda"), 0.25, 1e-12);
    ck_assert_str_eq(json_string_value(ac_config_get(config, "coding.method")), "omp");
}

TEST(errors_give_the_line_and_the_remedy) {
    FAILS(parses("seed: 1\ncoding:\n  lamda: 1\n"), AC_BAD_USAGE,
          "line 3: unknown key 'coding.lamda'; the nearest valid key is 'coding.lambda'");
    FAILS(parses("tau: 0.5"), AC_BAD_USAGE, "'diversity.tau'");
    FAILS(parses("seed: 1\nseed: 2"), AC_BAD_USAGE, "line 2: repeated key 'seed'");
    FAILS(parses("coding: {k: 1}\ncoding.k: 2"), AC_BAD_USAGE, "line 2: repeated key 'coding.k'");
    FAILS(parses("diversity:\n  tau: 1.5"), AC_BAD_USAGE,
          "line 2: diversity.tau must be a number from 0 to 1, not '1.5'");
    FAILS(parses("diversity: {tau: .nan}"), AC_BAD_USAGE, "must be a number");
    FAILS(parses("coding: {k: 2.5}"), AC_BAD_USAGE, "whole number");
    FAILS(parses("coding: {method: lars}"), AC_BAD_USAGE, "lasso, omp, ormp or stepwise");
    FAILS(parses("coding:\n\tk: 1"), AC_BAD_USAGE, "tabs");
    FAILS(parses("seed: 1\n---\nseed: 2"), AC_BAD_USAGE, "second YAML document");
}

TEST(alias_bombs_and_deep_nesting_are_refused) {
    AC_BUFFER bomb = {0};
    AC_BUFFER deep = {0};
    ac_buffer_printf(&bomb, "x-0: &a0 {k: 1}\n");
    for (int level = 1; level < 30; level++)
        ac_buffer_printf(&bomb, "x-%d: &a%d {<<: [*a%d, *a%d, *a%d]}\n", level, level, level - 1,
                         level - 1, level - 1);
    ac_buffer_printf(&bomb, "coding: *a29\n");
    FAILS(parses(bomb.data), AC_BAD_USAGE, "aliases");
    FAILS(parses("coding: &self {<<: *self}"), AC_BAD_USAGE, "aliases");
    for (int i = 0; i < 100000; i++)
        ac_buffer_append(&deep, "[", 1);
    FAILS(parses(deep.data), AC_BAD_USAGE, "nested");
}

TEST(a_models_settings_rank_between_defaults_and_overrides) {
    json_auto_t *stored = json_pack("{s{sfsi}}", "coding", "lambda", 0.3, "k", 7);
    ac_config *config = config_from("coding: {lambda: 0.2}");
    FAILS(ac_config_adopt(config, stored, AC_KEYS("coding"), &failure), AC_BAD_USAGE,
          "coding.lambda is 0.2 here but 0.3 in the model");
    OK(ac_config_override(config, "coding.lambda", "0.4", NULL, &failure) &&
       ac_config_adopt(config, stored, AC_KEYS("coding"), &failure));
    NEAR(number(config, "coding.lambda"), 0.4, 1e-12);
    NEAR(number(config, "coding.k"), 7, 0.1);
    FAILS(ac_config_override(config, "svm.c", "1", AC_KEYS("coding"), &failure), AC_BAD_USAGE,
          "never reads 'svm.c'");
}

TEST(a_printed_config_reads_back_the_same) {
    json_auto_t *first =
        ac_config_resolve(config_from("diversity: {tau: 0.123456789012345678, layer_tau: {'a*': "
                                      "0.5}}\ndictionary: {init: 'null'}\nsvm: {c: [1e-7, 3]}"),
                          NULL);
    AC_BUFFER text = {0};
    ac_config_print(first, &text);
    json_auto_t *second = ac_config_resolve(config_from(text.data), NULL);
    ck_assert(json_equal(first, second));
}
