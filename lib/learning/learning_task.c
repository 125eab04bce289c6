#include "learning/learning_task.h"

#include "base/log.h"
#include "base/memory_limit.h"
#include "coding/coding_settings.h"
#include "coding/unused_keys.h"
#include "diversity/penalty.h"
#include "learning/code_products.h"
#include "learning/repair.h"
#include "learning/repair_schedule.h"

ac_learning_task ac_read_learning_task(const ac_config *config) {
    ac_learning_task task = {.seed = ac_config_seed(config)};
    ac_config_read(config, &ac_dictionary_section, &task.dictionary);
    ac_config_read(config, &ac_coding_section, &task.coding);
    ac_config_read(config, &ac_diversity_section, &task.diversity);
    return task;
}

bool ac_check_learning_task(const ac_learning_task *task, ac_error *error) {
    if (task->diversity.penalty == AC_PENALTY_DC)
        return ac_fail(
            error, AC_BAD_USAGE,
            "diversity.penalty=dc acts on hidden activations, so it is for networks only");
    if (task->coding.noise_model == AC_COUNT_NOISE)
        return ac_fail(error, AC_BAD_USAGE,
                       "this learning fits atoms by least squares, which assumes white noise; for "
                       "coding.noise_model=counts, use ac-discover");
    AC_STRINGS names = {0};
    if (!ac_strings_add(&names, AC_ATOMS_NAME, error) ||
        !ac_check_layer_tau(&task->diversity, &names, error))
        return false;
    /* With dictionary.init, the number of atoms is unknown until that file is loaded. */
    return task->dictionary.init || ac_dictionary_check(&task->dictionary, &task->coding, error);
}

void ac_warn_of_unused_learning_keys(const ac_config *config) {
    ac_warn_of_unused_coding_keys(config, NULL);
    ac_learning_task task = ac_read_learning_task(config);
    if (ac_config_is_set(config, "dictionary.repair") && task.dictionary.repair &&
        !ac_can_repair(&task.coding))
        ac_warn("dictionary.repair has no effect on greedy codes that stop at coding.error or at "
                "a given coding.noise; learn with the lasso, or with coding.k alone");
    if (task.coding.method->uses_noise)
        ac_warn("learning with stepwise codes often misses atoms; ac-discover is made "
                "for them, and also takes a given dictionary.atoms");
    if (task.diversity.every > 1)
        ac_warn(
            "diversity.every is for networks; dictionary learning applies the cap on every step");
}

bool ac_require_learning_memory(const ac_learning_task *task, size_t rows, size_t cols,
                                ac_error *error) {
    /* The surrogate, the coder and the constraint hold this many arrays of the atoms' shape. */
    enum { ATOM_ARRAYS = 8 };
    size_t atoms = task->dictionary.atoms;
    if (task->dictionary.repair) /* its block, and the residuals of three quarters of that */
        rows += 2 * ac_repair_block_rows(atoms);
    size_t squares = (atoms <= AC_MAX_GRAM_ATOMS) + ac_has_row_penalty(&task->diversity);
    size_t values = (squares * atoms + ac_code_products_width(atoms)) * atoms +
                    (ATOM_ARRAYS * atoms + rows) * cols;
    return ac_require_memory(ac_product(values, sizeof(float)), error,
                             "learning %zu atoms of %zu values", atoms, cols);
}
