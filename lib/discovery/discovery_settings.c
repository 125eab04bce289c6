#include "discovery/discovery_settings.h"

#include "base/memory_limit.h"
#include "base/threads.h"
#include "coding/stepwise.h"
#include "learning/learning_task.h"

#define AT(member) offsetof(ac_discovery_task, member)
static const ac_field fields[] = {
    {"discover.restarts", AC_COUNT_FIELD, AT(restarts), NULL, 1, 1000,
     .help = "The number of searches. The best is kept, and the others give each atom's stability. "
             "Unset: 6, or 3 if the rows in memory have over ten million values"},
    {"discover.max_atoms", AC_COUNT_FIELD, AT(max_atoms), "4096", 1, 16384,
     .help = "The number of atoms at which a search stops growing, with a warning"},
};
const ac_section ac_discover_section = AC_SECTION(fields);

const char *const ac_discovery_keys[] = {"seed",
                                         "input.normalize",
                                         "diversity.tau",
                                         "dictionary.atoms",
                                         "dictionary.samples",
                                         "dictionary.nonnegative",
                                         "coding.method",
                                         "coding.nonnegative",
                                         "coding.noise_model",
                                         "coding.noise",
                                         "coding.dispersion",
                                         "discover",
                                         NULL};

bool ac_read_discovery_task(const ac_config *config, ac_discovery_task *task, ac_error *error) {
    ac_learning_task shared = ac_read_learning_task(config);
    if (ac_config_is_set(config, "coding.method") && shared.coding.method != &ac_stepwise_method)
        return ac_fail(error, AC_BAD_USAGE,
                       "atoms are discovered with stepwise codes, but coding.method is %s",
                       shared.coding.method->name);
    bool has_counts = shared.coding.noise_model == AC_COUNT_NOISE;
    *task = (ac_discovery_task){
        .max_samples = shared.dictionary.samples,
        .search = {
            .coding = {&ac_stepwise_method, .nonnegative = shared.coding.nonnegative || has_counts,
                       .noise_model = shared.coding.noise_model, .noise = shared.coding.noise,
                       .dispersion = shared.coding.dispersion},
            .nonnegative_atoms = shared.dictionary.nonnegative || has_counts,
            .atoms = ac_config_is_set(config, "dictionary.atoms") ? shared.dictionary.atoms : 0,
            .tau = shared.diversity.tau,
            .seed = shared.seed}};
    ac_config_read(config, &ac_discover_section, task);
    if (task->search.atoms > task->max_atoms)
        return ac_fail(error, AC_BAD_USAGE,
                       "dictionary.atoms is %zu, above discover.max_atoms, %zu", task->search.atoms,
                       task->max_atoms);
    if (has_counts ? shared.coding.noise > 0 : shared.coding.dispersion > 0)
        return ac_fail(error, AC_BAD_USAGE, "coding.%s needs coding.noise_model=%s",
                       has_counts ? "noise" : "dispersion", has_counts ? "white" : "counts");
    return true;
}

bool ac_require_discovery_memory(const ac_discovery_task *task, size_t rows, size_t cols,
                                 ac_error *error) {
    /* A search may hold two copies of its rows. What the atoms need is not known yet. */
    size_t searches = ac_min((size_t)ac_threads(), task->restarts ? task->restarts : 3);
    return ac_require_memory(ac_product(ac_product(rows, cols), (1 + searches) * sizeof(float)),
                             error, "searching %zu rows of %zu values, %zu at a time", rows, cols,
                             searches);
}
