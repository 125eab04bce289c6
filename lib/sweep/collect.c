#include "sweep/collect.h"

#include "config/print.h"
#include "io/output.h"
#include "metrics/statistics.h"
#include "plot/sweep_chart.h"
#include "sweep/comparability.h"
#include "sweep/numbering.h"
#include "sweep/summary.h"
#include "sweep/summary_json.h"
#include "sweep/tables.h"
#include "sweep/task.h"
#include "sweep/workers.h"

#include <math.h>
#include <string.h>

static ac_spread plotted_value(const ac_setting_summary *setting, ac_sweep_panel panel) {
    if (setting->message)
        return (ac_spread){NAN, NAN};
    if (panel == AC_CHANGE_PANEL)
        return (ac_spread){setting->difference.mean,
                           setting->difference.high - setting->difference.mean};
    return panel == AC_VALIDATION_PANEL ? setting->validation : setting->train;
}

static ac_sweep_row row_of(const ac_summary *summary, size_t point, ac_arena *arena) {
    const ac_plan *plan = summary->plan;
    AC_BUFFER title = {0};
    ac_append_point(&title, plan, point);
    bool has_best = summary->best && summary->best->cell.point == point;
    ac_sweep_row row = {.title = ac_arena_printf(arena, "%s", ac_buffer_text(&title)),
                        .best = has_best ? summary->best->cell.tau_index : SIZE_MAX};
    size_t count = plan->settings.tau.count;
    for (ac_sweep_panel panel = 0; panel < AC_SWEEP_PANELS; panel++) {
        double *means = AC_NEW(arena, double, count);
        double *margins = AC_NEW(arena, double, count);
        for (size_t i = 0; means && margins && i < count; i++) {
            ac_spread value = plotted_value(&summary->settings[i * plan->points + point], panel);
            means[i] = value.mean;
            margins[i] = value.deviation;
        }
        row.series[panel] = (ac_sweep_series){means, margins};
    }
    return row;
}

static bool write_chart(const ac_summary *summary, ac_error *error) {
    const ac_plan *plan = summary->plan;
    const ac_metric *metric = plan->settings.metric;
    const ac_sweep_task *task = ac_task_of(plan);
    AC_SCRATCH arena = {0};
    ac_sweep_row *rows = AC_NEW(&arena, ac_sweep_row, plan->points);
    for (size_t point = 0; rows && point < plan->points; point++)
        rows[point] = row_of(summary, point, &arena);
    ac_sweep_chart chart = {
        .axis_titles = {[AC_CHANGE_PANEL] = task->change_title,
                        [AC_VALIDATION_PANEL] = ac_score_title(plan, &arena),
                        [AC_TRAINING_PANEL] =
                            task->has_training_score
                                ? ac_arena_printf(&arena, "training %s", metric->name)
                                : NULL},
        .is_higher_better = metric->is_higher_better,
        .taus = plan->settings.tau.values,
        .tau_count = plan->settings.tau.count,
        .rows = rows,
        .row_count = plan->points};
    if (!ac_arena_check(&arena, error))
        return false;
    AC_BUFFER svg = {0};
    ac_draw_sweep_chart(&svg, &chart);
    return ac_write_file(ac_plan_path(plan, &arena, "sweep.svg"), &svg, error);
}

static bool write_best_config(const ac_plan *plan, ac_cell cell, ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config config = {0};
    if (!ac_plan_config(plan, cell, &config, error))
        return false;
    json_auto_t *chosen = json_object();
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config.schema, i)); i++)
        if (ac_config_is_set(&config, field->key) && !ac_keys_include(AC_KEYS("sweep"), field->key))
            ac_config_put(chosen, field->key, json_incref(ac_config_get(&config, field->key)));
    AC_BUFFER text = {0};
    AC_SCRATCH arena = {0};
    ac_buffer_printf(&text, "# The setting with the %s %s. Give it to each tool with -c.\n",
                     plan->settings.metric->is_higher_better ? "highest" : "lowest",
                     ac_score_title(plan, &arena));
    const char *warning = ac_comparability_warning(plan, &arena);
    if (warning)
        ac_buffer_printf(&text, "# %s\n", warning);
    ac_config_print(chosen, &text);
    return ac_write_file(ac_plan_path(plan, &arena, "best.yaml"), &text, error);
}

static bool write_tables(const ac_summary *summary, ac_error *error) {
    AC_SCRATCH arena = {0};
    AC_BUFFER csv = {0};
    json_auto_t *document = json_object();
    ac_append_results_csv(&csv, summary);
    ac_report_summary(summary, document);
    return ac_write_file(ac_plan_path(summary->plan, &arena, "results.csv"), &csv, error) &&
           ac_write_json(ac_plan_path(summary->plan, &arena, "summary.json"), document, error);
}

static bool require_no_failure(const ac_summary *summary, ac_error *error) {
    if (summary->failure_count == 0)
        return true;
    const ac_plan *plan = summary->plan;
    ac_cell_failure first = summary->failures[0];
    AC_BUFFER cell = {0};
    ac_append_cell(&cell, plan, first.cell);
    return ac_fail(error, AC_BAD_DATA,
                   "%zu cells have no result, and a rerun tries them again; the others are in "
                   "%s/results.csv. Cell %zu (%s): %s",
                   summary->failure_count, plan->folder, ac_number_of_cell(plan, first.cell),
                   ac_buffer_text(&cell), first.message);
}

static bool is_test_scored(const ac_summary *summary) {
    ac_cell cells[AC_MAX_FINAL_CELLS];
    size_t count = ac_list_final_cells(summary, cells);
    for (size_t i = 0; i < count; i++)
        if (!ac_status_is_final(ac_load_cell_status(summary->plan, cells[i])))
            return false;
    return count > 0;
}

bool ac_choose_setting(const ac_plan *plan, ac_summary *summary, ac_error *error) {
    if (!ac_summarize(plan, summary, error))
        return false;
    if (is_test_scored(summary))
        ac_summarize_test(summary);
    if (ac_is_decided(summary) && !write_best_config(plan, summary->best->cell, error))
        return false;
    return write_chart(summary, error) && write_tables(summary, error) &&
           require_no_failure(summary, error);
}

bool ac_collect_sweep(const ac_plan *plan, const char *program, ac_summary *summary,
                      ac_error *error) {
    if (!ac_choose_setting(plan, summary, error))
        return false;
    ac_cell cells[AC_MAX_FINAL_CELLS];
    size_t count = ac_list_final_cells(summary, cells);
    if (count == 0 || summary->has_test)
        return true;
    if (!ac_run_cells(plan, program, cells, count, error))
        return false;
    ac_summarize_test(summary);
    return write_tables(summary, error) && require_no_failure(summary, error);
}
