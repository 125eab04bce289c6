#include "sweep/summary_json.h"

#include "sweep/comparability.h"
#include "sweep/numbering.h"

#include <math.h>

static json_t *difference_to_json(ac_difference difference) {
    json_t *object = json_object();
    ac_json_set_number(object, "mean", difference.mean);
    ac_json_set_number(object, "low", difference.low);
    ac_json_set_number(object, "high", difference.high);
    ac_json_set_flag(object, "within_noise", difference.within_noise);
    return object;
}

static json_t *setting_to_json(const ac_plan *plan, const ac_setting_summary *setting) {
    if (!setting)
        return json_null();
    json_t *object = json_object();
    ac_json_set_count(object, "setting", setting->number);
    ac_json_set_number(object, "tau", ac_cell_tau(plan, setting->cell));
    json_object_set_new(object, "grid", ac_plan_point(plan, setting->cell.point));
    ac_json_set_text(object, "status", ac_cell_status_names[setting->status]);
    if (setting->message) {
        ac_json_set_text(object, "message", setting->message);
        return object;
    }
    json_object_set_new(object, "train", ac_spread_json(setting->train));
    json_object_set_new(object, "validation", ac_spread_json(setting->validation));
    const ac_metric *metric;
    for (size_t i = 0; (metric = ac_regression_metric(i)); i++)
        if (!isnan(setting->regression[metric->score].mean))
            json_object_set_new(object, metric->name,
                                ac_spread_json(setting->regression[metric->score]));
    ac_json_set_number(object, "gap", setting->validation.mean - setting->train.mean);
    ac_json_set_number(object, "coherence", setting->coherence);
    ac_json_set_number(object, "tight_pairs", setting->tight_pairs);
    if (setting->cell.tau_index > 0)
        json_object_set_new(object, "difference", difference_to_json(setting->difference));
    if (plan->settings.bounds)
        json_object_set_new(object, "bound", ac_bound_to_json(&setting->bound));
    return object;
}

static json_t *failures_to_json(const ac_summary *summary) {
    json_t *list = json_array();
    for (size_t i = 0; i < summary->failure_count; i++) {
        ac_cell_failure failure = summary->failures[i];
        json_t *object = json_object();
        ac_json_set_count(object, "cell", ac_number_of_cell(summary->plan, failure.cell));
        ac_json_set_number(object, "tau", ac_cell_tau(summary->plan, failure.cell));
        ac_json_set_text(object, "message", failure.message);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *incomparable_keys_to_json(const ac_plan *plan) {
    json_t *list = json_array();
    const char *key;
    json_t *values;
    json_object_foreach (plan->settings.grid, key, values) {
        if (ac_is_incomparable_key(plan, key))
            json_array_append_new(list, json_string(key));
    }
    return list;
}

void ac_report_summary(const ac_summary *summary, json_t *report) {
    const ac_plan *plan = summary->plan;
    ac_json_set_text(report, "metric", plan->settings.metric->name);
    ac_json_set_flag(report, "higher_is_better", plan->settings.metric->is_higher_better);
    ac_json_set_count(report, "folds", plan->folds);
    ac_json_set_count(report, "seeds", plan->settings.seeds.count);
    json_object_set_new(report, "best", setting_to_json(plan, summary->best));
    json_object_set_new(report, "baseline", setting_to_json(plan, summary->baseline));
    if (summary->verdict) {
        json_object_set_new(report, "difference", difference_to_json(summary->difference));
        ac_json_set_flag(report, "gain", summary->is_gain);
        ac_json_set_text(report, "verdict", summary->verdict);
    }
    json_object_set_new(report, "incomparable_keys", incomparable_keys_to_json(plan));
    json_t *settings = json_array();
    for (size_t number = 0; number < ac_plan_settings(plan); number++)
        json_array_append_new(settings, setting_to_json(plan, &summary->settings[number]));
    json_object_set_new(report, "settings", settings);
    if (summary->has_test)
        json_object_set_new(report, "test",
                            json_pack("{soso}", "best", ac_spread_json(summary->best_on_test),
                                      "baseline", ac_spread_json(summary->baseline_on_test)));
    json_object_set_new(report, "failures", failures_to_json(summary));
}
