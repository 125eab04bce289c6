#include "coding/coding_settings.h"

#include "coding/lasso_method.h"
#include "coding/pursuit.h"
#include "coding/stepwise.h"

#include <math.h>

static const ac_coding_method *const methods[] = {
    &ac_lasso_method,
    &ac_omp_method,
    &ac_ormp_method,
    &ac_stepwise_method,
};

static ac_entry method_entry(size_t index) {
    if (index >= AC_COUNT(methods))
        return (ac_entry){0};
    return (ac_entry){methods[index]->name, methods[index]};
}

#define AT(member) offsetof(ac_coding_settings, member)
static const ac_field fields[] = {
    {"coding.method", AC_ENTRY_FIELD, AT(method), "lasso", .entries = method_entry,
     .help = "The exact lasso, or k greedy steps: omp takes the best-correlated atom, ormp the one "
             "that lowers the residual most. stepwise keeps each atom that explains more than "
             "noise would, and needs no lambda or k"},
    {"coding.lambda", AC_NUMBER_FIELD, AT(lambda), "0.15", 0, INFINITY,
     .help = "The lasso's weight in 0.5 |x - aW|^2 + lambda |a|_1"},
    {"coding.k", AC_COUNT_FIELD, AT(k), "10", 1, INFINITY,
     .help = "The greatest number of atoms in a code of omp or ormp"},
    {"coding.nonnegative", AC_BOOLEAN_FIELD, AT(nonnegative), "false",
     .help = "Whether codes are kept at or above zero"},
    {"coding.error", AC_NUMBER_FIELD, AT(error), NULL, 1e-30, INFINITY,
     .help =
         "The root mean square residual at which a code is good enough. omp and ormp stop there, "
         "or at coding.k if that is given too; the lasso finds the least L1 norm that reaches it"},
    {"coding.ridge", AC_NUMBER_FIELD, AT(ridge), "0", 0, 1e30,
     .help = "Adds 0.5 ridge |a|^2 to the lasso's objective, which makes it the elastic net"},
    {"coding.weights", AC_PATH_FIELD, AT(weights_path),
     .help =
         "A file with a column for each atom, by which the lasso multiplies that atom's lambda. "
         "It has one row for all samples, or a row for each"},
    {"coding.noise_model", AC_CHOICE_FIELD, AT(noise_model), "white",
     .choices = AC_WORDS("white", "counts"),
     .help = "The noise of stepwise codes: white Gaussian noise, or that of counts, which is "
             "Poisson or wider. With counts, atoms and codes are non-negative"},
    {"coding.noise", AC_NUMBER_FIELD, AT(noise), NULL, 1e-45, 1e39,
     .help = "The standard deviation of white noise, for stepwise codes. Unset: the dictionary's, "
             "or else estimated from the first rows"},
    {"coding.dispersion", AC_NUMBER_FIELD, AT(dispersion), NULL, 1e-3, 1e30,
     .help = "The size r of the negative binomial noise of counts, whose variance is mean + mean^2 "
             "/ r. Unset: the dictionary's, or else estimated from the first rows"},
    {"coding.candidates", AC_PATH_FIELD, AT(candidates_path),
     .help = "A file of ones and zeros with a column for each atom, which says what a stepwise "
             "code may use. It has one row for all samples, or a row for each"},
};

/* A model's settings may have a part that only its own method or error can use. */
static void drop_obsolete_settings(ac_config *config) {
    ac_coding_settings settings = {0};
    ac_config_read(config, &ac_coding_section, &settings);
    json_t *adopted = config->adopted;
    if (settings.error == 0 &&
        json_integer_value(json_object_get(adopted, "coding.k")) == AC_MAX_ATOMS)
        json_object_del(adopted, "coding.k"); /* ac_lift_default_k() put it there */
    json_object_del(adopted, settings.method->uses_noise ? "coding.error" : "coding.noise_model");
}

const ac_section ac_coding_section = {fields, AC_COUNT(fields), drop_obsolete_settings};

void ac_lift_default_k(ac_config *config) {
    if (!json_is_null(ac_config_get(config, "coding.error")) &&
        !ac_config_is_set(config, "coding.k"))
        json_object_set_new(config->overrides, "coding.k", json_integer(AC_MAX_ATOMS));
}

static bool check_weights(ac_matrix weights, size_t atom_count, ac_error *error) {
    if (weights.rows && weights.cols != atom_count)
        return ac_fail(error, AC_BAD_DATA,
                       "coding.weights has %zu columns, but there are %zu atoms", weights.cols,
                       atom_count);
    for (size_t i = 0; i < ac_matrix_size(weights); i++)
        if (!(weights.data[i] >= 0 && weights.data[i] < INFINITY))
            return ac_fail(
                error, AC_BAD_DATA,
                "coding.weights has %g in row %zu, column %zu; a weight must be a finite "
                "number of at least 0",
                weights.data[i], i / weights.cols + 1, i % weights.cols + 1);
    return true;
}

static bool check_stepwise_keys(const ac_coding_settings *settings, size_t atom_count,
                                ac_error *error) {
    ac_matrix candidates = settings->candidates;
    bool has_candidates = settings->candidates_path || candidates.rows;
    if (!settings->method->uses_noise &&
        (has_candidates || settings->noise_model != AC_WHITE_NOISE))
        return ac_fail(error, AC_BAD_USAGE, "%s needs coding.method=stepwise, and the method is %s",
                       has_candidates ? "coding.candidates" : "coding.noise_model=counts",
                       settings->method->name);
    if (settings->method->uses_noise && settings->error > 0)
        return ac_fail(error, AC_BAD_USAGE,
                       "stepwise codes stop at the noise, and not at coding.error; give the "
                       "noise's deviation as coding.noise");
    if (candidates.rows && candidates.cols != atom_count)
        return ac_fail(error, AC_BAD_DATA,
                       "coding.candidates has %zu columns, but there are %zu atoms",
                       candidates.cols, atom_count);
    for (size_t i = 0; i < ac_matrix_size(candidates); i++)
        if (candidates.data[i] != 0 && candidates.data[i] != 1)
            return ac_fail(
                error, AC_BAD_DATA,
                "coding.candidates has %g in row %zu, column %zu; a value must be 0 or 1",
                candidates.data[i], i / atom_count + 1, i % atom_count + 1);
    return true;
}

bool ac_coding_check(const ac_coding_settings *settings, size_t atom_count, ac_error *error) {
    const ac_coding_method *method = settings->method;
    bool has_weights = settings->weights_path || settings->weights.rows;
    if (!method->uses_lambda && (has_weights || settings->ridge > 0))
        return ac_fail(error, AC_BAD_USAGE,
                       "%s is part of the lasso's penalty, and coding.method=%s has no penalty",
                       has_weights ? "coding.weights" : "coding.ridge", method->name);
    if (settings->error > 0 && settings->ridge > 0)
        return ac_fail(
            error, AC_BAD_USAGE,
            "coding.error asks for the least L1 norm that reaches an error, which leaves "
            "no place for coding.ridge; set only one of them");
    if (!check_weights(settings->weights, atom_count, error) ||
        !check_stepwise_keys(settings, atom_count, error))
        return false;
    if (method->uses_k && settings->error == 0 && settings->k > atom_count)
        return ac_fail(error, AC_BAD_USAGE, "coding.k is %zu, above the number of atoms, %zu",
                       settings->k, atom_count);
    return true;
}

json_t *ac_coding_to_json(const ac_coding_settings *settings) {
    const ac_coding_method *method = settings->method;
    json_t *object = json_object();
    ac_json_set_text(object, "method", method->name);
    if (method->uses_lambda)
        ac_json_set_number(object, "lambda", settings->lambda);
    if (method->uses_k)
        ac_json_set_count(object, "k", settings->k);
    if (method->uses_lambda || settings->nonnegative)
        ac_json_set_flag(object, "nonnegative", settings->nonnegative);
    if (settings->error > 0)
        ac_json_set_number(object, "error", settings->error);
    if (settings->ridge > 0)
        ac_json_set_number(object, "ridge", settings->ridge);
    if (settings->noise_model == AC_COUNT_NOISE)
        ac_json_set_text(object, "noise_model", "counts");
    if (method->uses_noise && ac_noise_level(settings) > 0)
        ac_json_set_number(object, ac_noise_level_name(settings), ac_noise_level(settings));
    return object;
}
