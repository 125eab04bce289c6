#include "diversity/bounds.h"

#include <math.h>

#define AT(member) offsetof(ac_bound_constants, member)
static const ac_field fields[] = {
    {"bounds.n", AC_NUMBER_FIELD, AT(n), NULL, 1, INFINITY,
     .help = "Training samples. Unset, as those below: the model's"},
    {"bounds.m", AC_NUMBER_FIELD, AT(m), NULL, 1, INFINITY, .help = "Atoms, or hidden units"},
    {"bounds.d", AC_NUMBER_FIELD, AT(d), NULL, 1, INFINITY, .help = "Dimensions, for Theorem 1"},
    {"bounds.k", AC_NUMBER_FIELD, AT(k), NULL, 1, INFINITY,
     .help = "The most nonzeros in a code, for Theorem 1"},
    {"bounds.b", AC_NUMBER_FIELD, AT(b), NULL, 0, INFINITY,
     .help = "The length of the output weights, for Theorems 2 and 3"},
    {"bounds.c", AC_NUMBER_FIELD, AT(c), NULL, 0, INFINITY,
     .help = "The greatest length of a hidden unit's weights"},
    {"bounds.lipschitz", AC_NUMBER_FIELD, AT(lipschitz), NULL, 0, INFINITY,
     .help = "The activation's Lipschitz constant; without a model, the sigmoid's"},
    {"bounds.h0", AC_NUMBER_FIELD, AT(h0), NULL, 0, INFINITY,
     .help = "The size of the activation at 0; without a model, the sigmoid's"},
    {"bounds.delta", AC_NUMBER_FIELD, AT(delta), "0.05", 1e-300, 1,
     .help = "The probability that a bound may fail"},
};
const ac_section ac_bounds_section = AC_SECTION(fields);

ac_bound_constants ac_unknown_constants(void) {
    return (ac_bound_constants){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

static void need(json_t *failed, const char *name, double value) {
    if (isnan(value))
        json_array_append_new(failed, json_sprintf("bounds.%s must be given", name));
}

static double theorem_1(const ac_bound_constants *v, json_t *failed, double *trivial) {
    need(failed, "n", v->n);
    need(failed, "d", v->d);
    need(failed, "k", v->k);
    if (v->k * v->tau >= 1)
        json_array_append_new(
            failed, json_sprintf("tau < 1/k, but tau is %.4g and 1/k is %.4g", v->tau, 1 / v->k));
    *trivial = 1; /* the error of a zero code */
    /* The text can be read as 4 sqrt(n k) or 4 k sqrt(n). The second is larger, so it holds under
     * both. */
    double covering = v->d * v->m * log(4 * v->k * sqrt(v->n) / (1 - v->k * v->tau));
    return sqrt(covering / (2 * v->n)) + sqrt(log(1 / v->delta) / (2 * v->n)) + sqrt(4 / v->n);
}

static double theorem_2(const ac_bound_constants *v, json_t *failed, double *trivial) {
    need(failed, "n", v->n);
    need(failed, "b", v->b);
    need(failed, "c", v->c);
    *trivial = 0.5; /* the loss of predicting 0 */
    double gamma =
        1 + v->b * v->c * v->lipschitz * sqrt((v->m - 1) * v->tau + 1) + sqrt(v->m) * v->b * v->h0;
    return (gamma * gamma * sqrt(2 * log(4 / v->delta)) +
            4 * gamma * v->b * (2 * v->c * v->lipschitz + v->h0) * sqrt(v->m)) /
           sqrt(v->n);
}

static double theorem_3(const ac_bound_constants *v, json_t *failed, double *trivial) {
    need(failed, "b", v->b);
    need(failed, "c", v->c);
    double theta = acos(v->tau), most = 2 * (floor((M_PI - theta) / theta + 1e-9) + 1);
    if (v->c <= 1)
        json_array_append_new(failed, json_sprintf("C > 1, but C is %.4g", v->c));
    if (v->m > most)
        json_array_append_new(failed,
                              json_sprintf("m <= %.0f at this tau, but m is %.0f", most, v->m));
    if (v->lipschitz != 0.25 || v->h0 != 0.5)
        json_array_append_new(failed, json_string("the activation is the sigmoid"));
    *trivial = 1; /* the distance from 0 of a target within +-1 */
    return v->b * (1 / sqrt(v->m) + (1 + 2 * log(v->c)) / v->c) +
           2 * sqrt(v->m) * v->b * v->c * sin(fmin(3 * v->m * theta, M_PI) / 2);
}

json_t *ac_evaluate_theorem(int theorem, const ac_bound_constants *constants, json_t *failed) {
    static const char *const subjects[] = {
        "a dictionary's expected error |x - aW| less its training error",
        "a network's estimation error", "a network's approximation error"};
    static const char *const assumptions[] = {"samples of length 1", "|x| <= 1 and |y| <= 1",
                                              "a target whose Fourier moment is at most B/2"};
    double trivial;
    need(failed, "m", constants->m);
    double value = (theorem == 1   ? theorem_1
                    : theorem == 2 ? theorem_2
                                   : theorem_3)(constants, failed, &trivial);
    bool applies = json_array_size(failed) == 0;
    return json_pack("{sisssosososfss}", "theorem", theorem, "bounds", subjects[theorem - 1],
                     "value", ac_json_number(applies ? value : NAN), "failed", failed, "vacuous",
                     applies ? json_boolean(!(value < trivial)) : json_null(), "trivial", trivial,
                     "assumes", assumptions[theorem - 1]);
}

void ac_append_theorem(ac_buffer *out, const json_t *result) {
    size_t index;
    json_t *condition, *failed = json_object_get(result, "failed");
    ac_buffer_printf(out, "Theorem %zu", ac_json_get_count(result, "theorem"));
    json_array_foreach (failed, index, condition)
        ac_buffer_printf(out, "%s\n  - %s",
                         index ? "" : " does not apply. It needs:", json_string_value(condition));
    if (json_array_size(failed))
        return;
    ac_buffer_printf(out, ": %s is at most %.6g, given %s.", ac_json_get_text(result, "bounds"),
                     ac_json_get_number(result, "value"), ac_json_get_text(result, "assumes"));
    if (json_is_true(json_object_get(result, "vacuous")))
        ac_buffer_printf(out, "\n  This is vacuous: %g holds without it.",
                         ac_json_get_number(result, "trivial"));
}
