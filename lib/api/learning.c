/* The public functions that learn a dictionary. */
#include "api/arguments.h"
#include "kinds/dictionary_weights.h"
#include "learning/learn.h"

#include <stdio.h>

static bool learn(ac_matrix samples, const char *settings, const float *start, const float *weights,
                  ac_matrix atoms, ac_error *error) {
    AC_PLAIN_NUMBERS;
    AC_SCRATCH arena = {0};
    AC_SCOPED(ac_config_free) ac_config config = {0};
    char count[24];
    snprintf(count, sizeof count, "%zu", atoms.rows);
    if (!ac_api_read_settings(&config, settings, error) || !ac_api_check_shape(samples, error) ||
        !ac_api_check_values(samples, 0, ac_api_allows_nan(&config), error) ||
        !ac_config_override(&config, "dictionary.atoms", count, NULL, error) ||
        !ac_config_override(&config, "dictionary.init", "null", NULL, error))
        return false;
    ac_warn_of_unused_learning_keys(&config);
    ac_learning_task task = ac_read_learning_task(&config);
    task.samples = samples;
    task.start = ac_api_view(start, start ? atoms.rows : 0, atoms.cols);
    if (start && !ac_api_check_matrix(task.start, error))
        return ac_fail_in(error, "the first atoms");
    if (weights)
        task.coding.weights = ac_api_view(weights, 1, atoms.rows);
    else if (!ac_read_weights(&task.coding, &arena, error))
        return false;
    return ac_check_learning_task(&task, error) &&
           ac_require_learning_memory(&task, 0, samples.cols, error) &&
           ac_learn_atoms(&task, atoms, NULL, error);
}

int aclsm_learn_from(const float *samples, size_t count, size_t cols, const char *settings,
                     const float *start, const float *weights, float *atoms, size_t atom_count,
                     aclsm_error *error) {
    ac_error failure;
    bool ok = learn(ac_api_view(samples, count, cols), settings, start, weights,
                    ac_api_view(atoms, atom_count, cols), &failure);
    return ac_api_status(ok, &failure, error);
}

int aclsm_learn(const float *samples, size_t count, size_t cols, const char *settings, float *atoms,
                size_t atom_count, aclsm_error *error) {
    return aclsm_learn_from(samples, count, cols, settings, NULL, NULL, atoms, atom_count, error);
}
