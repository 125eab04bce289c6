#include "sweep/tables.h"

#include "csv/delimited.h"

#include <math.h>
#include <string.h>

static void append_value(ac_buffer *out, const json_t *value) {
    if (json_array_size(value) == 1)
        value = json_array_get(value, 0);
    if (json_is_string(value))
        ac_buffer_printf(out, "%s", json_string_value(value));
    else if (json_is_real(value))
        ac_buffer_printf(out, "%.15g", json_real_value(value));
    else if (value && !json_is_null(value))
        ac_json_append(out, value);
}

static void append_value_cell(ac_buffer *out, const json_t *value) {
    AC_BUFFER text = {0};
    append_value(&text, value);
    ac_buffer_append(out, ",", 1);
    ac_delimited_append_cell(out, ac_buffer_text(&text));
}

static void append_number_cell(ac_buffer *out, double value) {
    ac_buffer_printf(out, ",");
    if (isfinite(value))
        ac_buffer_printf(out, "%.15g", value);
}

static bool has_regression_scores(const ac_summary *summary) {
    const ac_metric *metric = ac_regression_metric(0);
    for (size_t place = 0; place < ac_plan_cells(summary->plan); place++)
        if (!isnan(summary->results[place].regression[metric->score]))
            return true;
    return false;
}

static void append_result(ac_buffer *out, const ac_plan *plan, ac_cell cell,
                          const ac_cell_result *result, bool is_regression) {
    json_auto_t *point = ac_plan_point(plan, cell.point);
    const char *key;
    json_t *value;
    ac_buffer_printf(out, "%.15g", ac_cell_tau(plan, cell));
    json_object_foreach (point, key, value)
        append_value_cell(out, value);
    ac_buffer_printf(out, ",%zu,%zu,%s,%s", cell.fold, plan->settings.seeds.values[cell.seed_index],
                     ac_cell_status_names[result->status], plan->settings.metric->name);
    append_number_cell(out, result->train);
    append_number_cell(out, result->validation);
    append_number_cell(out, result->coherence);
    append_number_cell(out,
                       ac_status_has_scores(result->status) ? (double)result->tight_pairs : NAN);
    if (plan->settings.bounds)
        append_number_cell(out, result->bounds ? result->bounds->items[0].value : NAN);
    for (size_t i = 0; is_regression && ac_regression_metric(i); i++)
        append_number_cell(out, result->regression[ac_regression_metric(i)->score]);
    ac_buffer_printf(out, "\n");
}

void ac_append_results_csv(ac_buffer *out, const ac_summary *summary) {
    const ac_plan *plan = summary->plan;
    const char *key;
    json_t *values;
    ac_buffer_printf(out, "tau");
    json_object_foreach (plan->settings.grid, key, values)
        ac_buffer_printf(out, ",%s", key);
    ac_buffer_printf(out, ",fold,seed,status,metric,train,validation,coherence,tight_pairs%s",
                     plan->settings.bounds ? ",bound" : "");
    bool is_regression = has_regression_scores(summary);
    for (size_t i = 0; is_regression && ac_regression_metric(i); i++)
        ac_buffer_printf(out, ",%s", ac_regression_metric(i)->name);
    ac_buffer_printf(out, "\n");
    for (size_t place = 0; place < ac_plan_cells(plan); place++)
        append_result(out, plan, ac_plan_cell(plan, place), &summary->results[place],
                      is_regression);
}

void ac_append_point(ac_buffer *out, const ac_plan *plan, size_t point) {
    json_auto_t *values = ac_plan_point(plan, point);
    const char *key;
    const char *separator = "";
    json_t *value;
    json_object_foreach (values, key, value) {
        ac_buffer_printf(out, "%s%s=", separator, key);
        append_value(out, value);
        separator = " ";
    }
}

void ac_append_cell(ac_buffer *out, const ac_plan *plan, ac_cell cell) {
    ac_buffer_printf(out, "tau %g", ac_cell_tau(plan, cell));
    if (json_object_size(plan->settings.grid))
        ac_buffer_printf(out, ", ");
    ac_append_point(out, plan, cell.point);
    if (cell.is_final)
        ac_buffer_printf(out, ", the test set");
    else
        ac_buffer_printf(out, ", fold %zu", cell.fold);
    ac_buffer_printf(out, ", seed %zu", plan->settings.seeds.values[cell.seed_index]);
}
