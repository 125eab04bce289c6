#include "sweep/comparability.h"

#include "base/list_text.h"

typedef struct {
    const ac_metric *metric;
    ac_keys keys; /* that are part of the metric's definition, or set the units of the data */
    const char *advice;
} metric_definition;

static const metric_definition definitions[] = {
    {&ac_objective_metric,
     AC_KEYS("coding.method", "coding.lambda", "coding.k", "coding.error", "coding.ridge",
             "coding.weights", "coding.noise", "coding.noise_model", "coding.dispersion",
             "dictionary.norm", "dictionary.lambda2", "input.normalize", "image.max_side", "sift",
             "patches"),
     ", or give labels so that a classifier scores the codes"},
    {&ac_psnr_metric, AC_KEYS("restore.noise"), ""},
    {&ac_loss_metric, AC_KEYS("mlp.loss"), ""},
};

static const metric_definition *find_definition(const ac_plan *plan) {
    for (size_t i = 0; i < AC_COUNT(definitions); i++)
        if (definitions[i].metric == plan->settings.metric)
            return &definitions[i];
    return NULL;
}

bool ac_is_incomparable_key(const ac_plan *plan, const char *key) {
    const metric_definition *definition = find_definition(plan);
    return definition && ac_keys_include(definition->keys, key) &&
           json_array_size(json_object_get(plan->settings.grid, key)) > 1;
}

const char *ac_comparability_warning(const ac_plan *plan, ac_arena *arena) {
    AC_BUFFER keys = {0};
    ac_list_text list = {.out = &keys, .conjunction = "or"};
    const char *key;
    json_t *values;
    json_object_foreach (plan->settings.grid, key, values) {
        if (ac_is_incomparable_key(plan, key))
            ac_list_text_add(&list, key);
    }
    ac_list_text_end(&list);
    if (keys.size == 0)
        return NULL;
    return ac_arena_printf(arena,
                           "The %s has another meaning at each value of %s, so the best setting "
                           "and best.yaml do not show which value is best. Compare taus only at "
                           "one point of the grid%s.",
                           plan->settings.metric->name, ac_buffer_text(&keys),
                           find_definition(plan)->advice);
}
