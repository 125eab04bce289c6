#include "sweep/summary.h"

#include "diversity/settings.h"
#include "sweep/comparability.h"
#include "sweep/task.h"

#include <math.h>

#define CONFIDENCE 0.95

const char *ac_score_title(const ac_plan *plan, ac_arena *arena) {
    return ac_arena_printf(arena, "%s%s", ac_task_of(plan)->has_training_score ? "validation " : "",
                           plan->settings.metric->name);
}

static ac_cell_result load_result(ac_summary *summary, ac_cell cell) {
    ac_cell_result result = ac_load_cell_result(summary->plan, cell, &summary->arena);
    if (!ac_status_is_final(result.status))
        summary->failures[summary->failure_count++] = (ac_cell_failure){cell, result.message};
    return result;
}

static const ac_cell_result *results_of(const ac_summary *summary, size_t setting) {
    return summary->results + setting * ac_plan_runs(summary->plan);
}

/* The half-width of the interval for the mean of `differences`, which it overwrites. Where folds
 * share no data, their means are independent samples, and need no correction for overlap. */
static double margin_of(const ac_plan *plan, double *differences, double confidence) {
    size_t seeds = plan->settings.seeds.count;
    if (!ac_task_of(plan)->has_independent_folds || plan->folds == 1)
        return ac_paired_margin(differences, plan->folds, seeds, confidence);
    for (size_t fold = 0; fold < plan->folds; fold++)
        differences[fold] = ac_spread_of(differences + fold * seeds, seeds).mean;
    return ac_paired_margin(differences, 1, plan->folds, confidence);
}

/* `scratch` has room for a value of each run. */
static ac_difference compare(const ac_summary *summary, size_t setting, size_t against,
                             double confidence, double *scratch) {
    const ac_plan *plan = summary->plan;
    for (size_t run = 0; run < ac_plan_runs(plan); run++)
        scratch[run] = results_of(summary, setting)[run].validation -
                       results_of(summary, against)[run].validation;
    double mean = ac_spread_of(scratch, ac_plan_runs(plan)).mean;
    double margin = margin_of(plan, scratch, confidence);
    if (fabs(mean) < 1e-12 * margin)
        mean = 0; /* differences that cancel but for rounding */
    if (margin < 1e-12 * fabs(mean))
        margin = 0; /* differences that are equal but for rounding */
    return (ac_difference){mean, mean - margin, mean + margin, !(fabs(mean) > margin)};
}

/* The mean of the runs' bounds. If some run fails the theorem's conditions, it lists those. */
static ac_bound mean_bound(const ac_cell_result *results, size_t runs) {
    ac_bound mean = {.theorem = 1};
    double sum = 0;
    for (size_t run = 0; run < runs; run++) {
        const ac_bound *bound = results[run].bounds ? &results[run].bounds->items[0] : NULL;
        sum += bound ? bound->value : NAN;
        if (bound && (run == 0 || bound->unmet.count))
            mean = *bound;
    }
    mean.value = sum / (double)runs;
    return mean;
}

static void summarize_setting(ac_summary *summary, size_t number, double *scratch) {
    const ac_plan *plan = summary->plan;
    const ac_cell_result *results = results_of(summary, number);
    size_t runs = ac_plan_runs(plan);
    const ac_cell_result *deciding = results;
    for (size_t run = 1; run < runs; run++)
        if (results[run].status > deciding->status)
            deciding = &results[run];
    ac_setting_summary *setting = &summary->settings[number];
    *setting = (ac_setting_summary){number, ac_setting_cell(plan, number), deciding->status,
                                    .message = deciding->message};
    if (setting->message)
        return;

    for (size_t run = 0; run < runs; run++) {
        scratch[run] = results[run].train;
        setting->coherence += results[run].coherence;
        setting->tight_pairs += (double)results[run].tight_pairs;
    }
    setting->coherence /= (double)runs;
    setting->tight_pairs /= (double)runs;
    setting->train = ac_spread_of(scratch, runs);
    for (size_t run = 0; run < runs; run++)
        scratch[run] = results[run].validation;
    setting->validation = ac_spread_of(scratch, runs);
    for (size_t score = 0; score < AC_SCORE_COUNT; score++) {
        for (size_t run = 0; run < runs; run++)
            scratch[run] = results[run].regression[score];
        setting->regression[score] = ac_spread_of(scratch, runs);
    }
    if (setting->cell.tau_index > 0)
        setting->difference = compare(summary, number, setting->cell.point, CONFIDENCE, scratch);
    if (plan->settings.bounds)
        setting->bound = mean_bound(results, runs);
}

/* Whether `setting` is usable and beats `best`, which may be NULL. A tie goes to the earlier
 * setting, which has the larger tau. A tau that no pair reached is not usable, since it only
 * repeats the run without the constraint. */
static bool is_better(const ac_plan *plan, const ac_setting_summary *setting,
                      const ac_setting_summary *best) {
    return setting->status == AC_CELL_OK &&
           (!best || ac_is_improvement(plan, setting->validation.mean - best->validation.mean));
}

/* The baseline is the best setting at tau 1 that has no rival penalty, or if all have one, the best
 * of those. */
static bool choose_baseline(ac_summary *summary, ac_error *error) {
    const ac_setting_summary *plain = NULL;
    const ac_setting_summary *any = NULL;
    for (size_t point = 0; point < summary->plan->points; point++) {
        const ac_setting_summary *setting = &summary->settings[point];
        AC_SCOPED(ac_config_free) ac_config config = {0};
        if (!ac_plan_config(summary->plan, setting->cell, &config, error))
            return false;
        ac_diversity_settings diversity;
        ac_config_read(&config, &ac_diversity_section, &diversity);
        bool has_penalty = diversity.penalty != AC_PENALTY_NONE && diversity.weight > 0;
        if (!has_penalty && is_better(summary->plan, setting, plain))
            plain = setting;
        if (is_better(summary->plan, setting, any))
            any = setting;
    }
    summary->baseline = plain ? plain : any;
    return true;
}

static void append_setting(ac_buffer *out, const ac_plan *plan, ac_cell cell) {
    json_auto_t *point = ac_plan_point(plan, cell.point);
    const char *key;
    json_t *value;
    ac_buffer_printf(out, "tau %g", ac_cell_tau(plan, cell));
    json_object_foreach (point, key, value) {
        ac_buffer_printf(out, ", %s ", key);
        ac_json_append(out, value);
    }
}

static void append_verdict(ac_buffer *out, const ac_summary *summary, size_t rivals) {
    const char *metric = summary->plan->settings.metric->name;
    AC_SCRATCH arena = {0};
    const char *score = ac_score_title(summary->plan, &arena);
    if (rivals == 0) {
        ac_buffer_printf(
            out,
            "No gain in %s could be measured: each tau below 1 either cannot be met, or "
            "is so high that it changed nothing.",
            metric);
        return;
    }
    if (summary->best == summary->baseline) {
        ac_buffer_printf(out, "No gain: no setting has a %s %s than the baseline.",
                         summary->plan->settings.metric->is_higher_better ? "higher" : "lower",
                         score);
        return;
    }
    ac_buffer_printf(out, "The best setting (");
    append_setting(out, summary->plan, summary->best->cell);
    ac_buffer_printf(out, ") changes the %s by %+.4g", score, summary->difference.mean);
    if (ac_plan_runs(summary->plan) == 1) {
        ac_buffer_printf(out,
                         ". One run cannot tell that from noise; give sweep.seeds several seeds.");
        return;
    }
    ac_buffer_printf(out, " (95%% interval %+.4g to %+.4g). ", summary->difference.low,
                     summary->difference.high);
    if (summary->is_gain)
        ac_buffer_printf(out, "That is a gain beyond noise, even as the best of %zu.", rivals);
    else
        ac_buffer_printf(out, "As the best of %zu, that is within noise: no gain is shown.",
                         rivals);
}

/* The best of many settings looks better than it is, so a gain is claimed only if it stands after
 * Bonferroni's correction for their number. */
static void judge(ac_summary *summary, double *scratch) {
    const ac_plan *plan = summary->plan;
    size_t rivals = 0;
    for (size_t i = 0; i < ac_plan_settings(plan); i++)
        rivals +=
            &summary->settings[i] != summary->baseline && summary->settings[i].status == AC_CELL_OK;
    size_t best = summary->best->number;
    size_t baseline = summary->baseline->number;
    double corrected = 1 - (1 - CONFIDENCE) / (double)ac_max(rivals, 1);
    summary->difference = compare(summary, best, baseline, CONFIDENCE, scratch);
    summary->is_gain =
        best != baseline && !compare(summary, best, baseline, corrected, scratch).within_noise;

    AC_BUFFER text = {0};
    append_verdict(&text, summary, rivals);
    if (plan->folds == 1 && ac_plan_runs(plan) > 1)
        ac_buffer_printf(&text, " The intervals cover the seeds only, not the choice of %s.",
                         ac_task_of(plan)->held_out_noun);
    const char *warning = ac_comparability_warning(plan, &summary->arena);
    if (warning)
        ac_buffer_printf(&text, " %s", warning);
    summary->verdict = ac_arena_printf(&summary->arena, "%s", ac_buffer_text(&text));
}

bool ac_summarize(const ac_plan *plan, ac_summary *summary, ac_error *error) {
    ac_arena *arena = &summary->arena;
    size_t final_cells = 2 * plan->settings.seeds.count;
    summary->plan = plan;
    summary->results = AC_NEW(arena, ac_cell_result, ac_plan_cells(plan));
    summary->settings = AC_NEW(arena, ac_setting_summary, ac_plan_settings(plan));
    summary->failures = AC_NEW(arena, ac_cell_failure, ac_plan_cells(plan) + final_cells);
    double *scratch = AC_NEW(arena, double, ac_plan_runs(plan));
    if (!ac_arena_check(arena, error))
        return false;
    for (size_t number = 0; number < ac_plan_cells(plan); number++)
        summary->results[number] = load_result(summary, ac_plan_cell(plan, number));
    for (size_t number = 0; number < ac_plan_settings(plan); number++) {
        summarize_setting(summary, number, scratch);
        if (is_better(plan, &summary->settings[number], summary->best))
            summary->best = &summary->settings[number];
    }
    if (!choose_baseline(summary, error))
        return false;
    if (summary->best && summary->baseline) {
        if (!is_better(plan, summary->best, summary->baseline))
            summary->best = summary->baseline;
        judge(summary, scratch);
    }
    return ac_arena_check(arena, error);
}

static ac_cell final_cell(const ac_setting_summary *setting, size_t seed_index) {
    return (ac_cell){setting->cell.tau_index, setting->cell.point, .seed_index = seed_index,
                     .is_final = true};
}

size_t ac_list_final_cells(const ac_summary *summary, ac_cell cells[static AC_MAX_FINAL_CELLS]) {
    if (!summary->plan->file.data[AC_TEST_DATA].is_given || !ac_is_decided(summary) ||
        !summary->baseline)
        return 0;
    size_t count = 0;
    for (size_t seed = 0; seed < summary->plan->settings.seeds.count; seed++) {
        cells[count++] = final_cell(summary->best, seed);
        if (summary->baseline != summary->best)
            cells[count++] = final_cell(summary->baseline, seed);
    }
    return count;
}

static ac_spread test_score(ac_summary *summary, const ac_setting_summary *setting) {
    double values[AC_LIST_LIMIT];
    size_t seeds = summary->plan->settings.seeds.count;
    for (size_t seed = 0; seed < seeds; seed++)
        values[seed] = load_result(summary, final_cell(setting, seed)).validation;
    return ac_spread_of(values, seeds);
}

void ac_summarize_test(ac_summary *summary) {
    summary->has_test = true;
    summary->best_on_test = test_score(summary, summary->best);
    summary->baseline_on_test = summary->baseline == summary->best
                                    ? summary->best_on_test
                                    : test_score(summary, summary->baseline);
}

void ac_summary_free(ac_summary *summary) {
    ac_arena_free(&summary->arena);
}
