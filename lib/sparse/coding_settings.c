#include "sparse/coding_settings.h"

#include <math.h>

static const char *const methods[] = {"lasso", "omp", "ormp", NULL};

#define AT(member) offsetof(ac_coding_settings, member)
static const ac_field fields[] = {
    {"coding.method", AC_CHOICE_FIELD, AT(method), "lasso", .choices = methods,
     .help = "The exact lasso, or k greedy steps: omp takes the best-correlated atom, ormp the one "
             "that lowers the residual most"},
    {"coding.lambda", AC_NUMBER_FIELD, AT(lambda), "0.15", 0, INFINITY,
     .help = "The lasso's weight in 0.5 |x - aW|^2 + lambda |a|_1"},
    {"coding.k", AC_COUNT_FIELD, AT(k), "10", 1, INFINITY,
     .help = "The most atoms in a code of omp or ormp"},
    {"coding.nonnegative", AC_BOOLEAN_FIELD, AT(nonnegative), "false",
     .help = "Whether lasso codes are kept at or above zero"},
};
const ac_section ac_coding_section = AC_SECTION(fields);

bool ac_coding_check(const ac_coding_settings *settings, size_t atom_count, ac_error *error) {
    if (settings->method == AC_LASSO)
        return true;
    if (settings->nonnegative)
        return ac_fail(error, AC_BAD_USAGE, "coding.nonnegative needs coding.method=lasso");
    return settings->k <= atom_count ||
           ac_fail(error, AC_BAD_USAGE, "coding.k is %zu, above the number of atoms, %zu",
                   settings->k, atom_count);
}

json_t *ac_coding_describe(const ac_coding_settings *settings) {
    const char *method = methods[settings->method];
    return settings->method == AC_LASSO
               ? json_pack("{sssfsb}", "method", method, "lambda", settings->lambda, "nonnegative",
                           settings->nonnegative)
               : json_pack("{sssI}", "method", method, "k", (json_int_t)settings->k);
}
