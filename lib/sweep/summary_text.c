#include "sweep/summary_text.h"

#include "base/paragraph.h"
#include "sweep/tables.h"
#include "sweep/task.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_WIDTH = 80, NOTE_INDENT = 6, GAP = 2, ENTRY_SIZE = 48 };
enum { TAU, TRAINING, VALIDATION, COHERENCE, TIGHT, COLUMNS };

/* The columns before the last, which is free text. An empty entry is left out. */
typedef struct {
    char entries[COLUMNS][ENTRY_SIZE];
} row;

typedef struct {
    const ac_summary *summary;
    int widths[COLUMNS];
    ac_buffer *out;
} table;

static row heading_row(const ac_plan *plan) {
    if (ac_task_of(plan)->has_training_score)
        return (row){{"  tau", "training", "validation", "coherence", "tight"}};
    row heading = {{"  tau", "", "", "coherence", "tight"}};
    snprintf(heading.entries[VALIDATION], ENTRY_SIZE, "%s", plan->settings.metric->name);
    return heading;
}

static row row_of(const ac_summary *summary, const ac_setting_summary *setting) {
    row made = {0};
    snprintf(made.entries[TAU], ENTRY_SIZE, "%c %g", setting == summary->best ? '*' : ' ',
             ac_cell_tau(summary->plan, setting->cell));
    if (setting->message)
        return made;
    ac_spread score = setting->validation;
    if (ac_task_of(summary->plan)->has_training_score)
        snprintf(made.entries[TRAINING], ENTRY_SIZE, "%#.4g", setting->train.mean);
    if (isnan(score.deviation))
        snprintf(made.entries[VALIDATION], ENTRY_SIZE, "%#.4g", score.mean);
    else
        snprintf(made.entries[VALIDATION], ENTRY_SIZE, "%#.4g +- %.2g", score.mean,
                 score.deviation);
    snprintf(made.entries[COHERENCE], ENTRY_SIZE, "%.4f", setting->coherence);
    snprintf(made.entries[TIGHT], ENTRY_SIZE, "%.0f", setting->tight_pairs);
    return made;
}

static void widen_for(table *page, row entries) {
    for (size_t column = 0; column < COLUMNS; column++)
        if ((int)strlen(entries.entries[column]) > page->widths[column])
            page->widths[column] = (int)strlen(entries.entries[column]);
}

static void append_note(ac_buffer *out, const ac_buffer *text) {
    ac_buffer_printf(out, "%*s", NOTE_INDENT, "");
    ac_append_paragraph(out, ac_buffer_text(text), NOTE_INDENT, PAGE_WIDTH);
}

/* The remark goes on lines of its own if it does not fit. */
static void append_row(const table *page, row entries, const ac_buffer *remark) {
    int written = 0;
    int start = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        const char *entry = entries.entries[column];
        if (!*entry)
            continue;
        ac_buffer_printf(page->out, "%*s%s", start - written, "", entry);
        written = start + (int)strlen(entry);
        start += page->widths[column] + GAP;
    }
    bool fits = start + (int)remark->size <= PAGE_WIDTH;
    if (remark->size && fits)
        ac_buffer_printf(page->out, "%*s%s", start - written, "", ac_buffer_text(remark));
    ac_buffer_printf(page->out, "\n");
    if (remark->size && !fits)
        append_note(page->out, remark);
}

static void append_difference(ac_buffer *out, const ac_plan *plan, ac_difference difference) {
    if (isnan(difference.mean))
        return;
    ac_buffer_printf(out, "%+.2g", difference.mean);
    if (isnan(difference.low))
        return;
    ac_buffer_printf(out, " +- %.2g", difference.high - difference.mean);
    if (!difference.within_noise)
        ac_buffer_printf(out, ac_is_improvement(plan, difference.mean) ? " better" : " worse");
}

static void append_bound(ac_buffer *out, const ac_setting_summary *setting) {
    const ac_bound *bound = &setting->bound;
    AC_BUFFER text = {0};
    ac_buffer_printf(&text, "gap %.3g; Theorem %d ", setting->validation.mean - setting->train.mean,
                     bound->theorem);
    if (bound->unmet.count)
        ac_buffer_printf(&text, "does not apply: it needs %s", bound->unmet.texts[0]);
    else
        ac_buffer_printf(&text, "gives %.3g%s", bound->value,
                         ac_is_vacuous(bound) ? ", which is too large to say anything" : "");
    append_note(out, &text);
}

static void append_setting(const table *page, const ac_setting_summary *setting) {
    const ac_plan *plan = page->summary->plan;
    AC_BUFFER remark = {0};
    if (setting->message)
        ac_buffer_printf(&remark, "%s: %s", ac_cell_status_names[setting->status],
                         setting->message);
    else if (setting->status == AC_CELL_UNBOUND)
        ac_buffer_printf(&remark, "no pair ever reached tau");
    else if (setting->cell.tau_index > 0)
        append_difference(&remark, plan, setting->difference);
    append_row(page, row_of(page->summary, setting), &remark);
    if (plan->settings.bounds && !setting->message)
        append_bound(page->out, setting);
}

static void append_legend(ac_buffer *out, const ac_plan *plan) {
    size_t seeds = plan->settings.seeds.count;
    ac_buffer_printf(out, "Scores are the %s; %s is better.\n", plan->settings.metric->name,
                     plan->settings.metric->is_higher_better ? "higher" : "lower");
    ac_buffer_printf(out, "Each is a mean +- deviation over %zu fold%s x %zu seed%s.\n",
                     plan->folds, plan->folds == 1 ? "" : "s", seeds, seeds == 1 ? "" : "s");
    ac_buffer_printf(
        out, "* marks the best setting, and 'tight' counts the pairs of rows that end at tau.\n"
             "A change has its 95%% interval, and is within noise if not marked better/worse.\n\n");
}

static void append_conclusion(ac_buffer *out, const ac_summary *summary) {
    AC_BUFFER text = {0};
    if (summary->verdict)
        ac_buffer_printf(&text, "%s", summary->verdict);
    const ac_metric *metric;
    for (size_t i = 0; summary->best && (metric = ac_regression_metric(i)); i++) {
        double value = summary->best->regression[metric->score].mean;
        if (!isnan(value) && metric != summary->plan->settings.metric)
            ac_buffer_printf(&text, "%sThe best setting's validation %s is %.4g.",
                             text.size ? " " : "", metric->name, value);
    }
    if (text.size) {
        ac_buffer_printf(out, "\n");
        ac_append_paragraph(out, ac_buffer_text(&text), 0, PAGE_WIDTH);
    }
    if (summary->has_test)
        ac_buffer_printf(out,
                         "On the test set: %.4g for the best setting, %.4g for the baseline.\n",
                         summary->best_on_test.mean, summary->baseline_on_test.mean);
}

void ac_append_summary_text(ac_buffer *out, const ac_summary *summary) {
    const ac_plan *plan = summary->plan;
    table page = {summary, .out = out};
    widen_for(&page, heading_row(plan));
    for (size_t number = 0; number < ac_plan_settings(plan); number++)
        widen_for(&page, row_of(summary, &summary->settings[number]));
    AC_BUFFER last_heading = {0};
    ac_buffer_printf(&last_heading, "change from tau 1");
    append_legend(out, plan);
    append_row(&page, heading_row(plan), &last_heading);
    for (size_t point = 0; point < plan->points; point++) {
        AC_BUFFER title = {0};
        ac_append_point(&title, plan, point);
        if (title.size)
            ac_append_paragraph(out, ac_buffer_text(&title), 0, PAGE_WIDTH);
        for (size_t number = point; number < ac_plan_settings(plan); number += plan->points)
            append_setting(&page, &summary->settings[number]);
    }
    append_conclusion(out, summary);
}
