#include "base/log.h"
#include "base/threads.h"
#include "cli/tool.h"
#include "cli/trainer.h"
#include "sweep/cell.h"
#include "sweep/collect.h"
#include "sweep/comparability.h"
#include "sweep/folder_lock.h"
#include "sweep/numbering.h"
#include "sweep/prepare.h"
#include "sweep/replanning.h"
#include "sweep/slurm.h"
#include "sweep/summary_json.h"
#include "sweep/summary_text.h"
#include "sweep/tables.h"
#include "sweep/workers.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *folder;
static bool only_plans;
static ac_option_number cell_number = {0, 1e9, .whole = true};
static bool only_chooses;
static bool only_collects;
static bool uses_slurm;
static ac_option_list sbatch_options;

static const char *const result_files[] = {"plan.json", AC_RESULT_FILES, NULL};

static const ac_option options[] = {
    {"output", 'o', "FOLDER", "Where the plan, the cells and the results go", .text = &folder,
     .file_use = AC_UPDATES_FILE, .folder_files = result_files},
    {"plan", 0, NULL, "Only prepare the folder, and print the cells' numbers", .flag = &only_plans},
    {"run", 0, "N", "Only run that cell of a planned folder, unless it is done",
     .number = &cell_number},
    {"choose", 0, NULL,
     "Only write the results so far, and print the numbers of the cells that score --test",
     .flag = &only_chooses},
    {"collect", 0, NULL, "Only gather the results of a planned folder", .flag = &only_collects},
    {"slurm", 0, NULL, "Prepare, submit the cells and a collecting job, and print that job's id",
     .flag = &uses_slurm},
    {"sbatch", 0, "OPTION", "Pass one option to sbatch; may be repeated", .list = &sbatch_options},
    {0},
};

/* The lines of many cells often share a terminal or a log. */
static void name_cell_in_messages(ac_run *run, size_t number) {
    ac_log_level level = AC_LOG_DETAIL;
    while (!ac_log_enabled(level))
        level--;
    ac_log_setup(ac_arena_printf(&run->arena, "%s: cell %zu", run->tool->name, number), level);
}

static bool run_one(ac_run *run, const ac_plan *plan, ac_error *error) {
    size_t number = (size_t)cell_number.value;
    ac_cell cell;
    if (!ac_find_cell(plan, number, &cell))
        return ac_fail(error, AC_BAD_USAGE,
                       "%s has no cell %zu, or a later command has taken it out of the plan; "
                       "--plan prints the cells' numbers",
                       folder, number);
    name_cell_in_messages(run, number);
    AC_BUFFER description = {0};
    ac_append_cell(&description, plan, cell);
    ac_info("%s", ac_buffer_text(&description));
    ac_set_threads((int)plan->settings.threads);
    if (chdir(plan->file.directory) != 0)
        ac_detail("%s does not exist here, so relative paths start from the working folder",
                  plan->file.directory);
    ac_json_set_count(run->report, "cell", number);
    return ac_run_cell(plan, cell, error) || ac_fail_in(error, "cell %zu", number);
}

static bool submit(ac_run *run, const ac_plan *plan, const char *program, ac_error *error) {
    ac_submitted_jobs submitted;
    if (!ac_submit_to_slurm(plan, program, sbatch_options.items, &run->arena, &submitted, error))
        return false;
    json_t *jobs = json_array();
    for (size_t i = 0; i < submitted.job_count; i++)
        json_array_append_new(jobs, json_integer((json_int_t)submitted.jobs[i]));
    size_t collecting_job = submitted.jobs[submitted.job_count - 1];
    ac_json_set_count(run->report, "submitted_cells", submitted.cells);
    ac_json_set_count(run->report, "submitted_tasks", submitted.tasks);
    json_object_set_new(run->report, "jobs", jobs);
    ac_json_set_count(run->report, "collect_job", collecting_job);
    ac_buffer_printf(&run->text, "%zu\n", collecting_job);
    return true;
}

static void print_number(ac_run *run, json_t *numbers, size_t number) {
    json_array_append_new(numbers, json_integer((json_int_t)number));
    ac_buffer_printf(&run->text, "%zu\n", number);
}

static void list_cells(ac_run *run, const ac_plan *plan) {
    json_t *numbers = json_array();
    for (size_t place = 0; place < ac_plan_cells(plan); place++)
        print_number(run, numbers, ac_number_of_cell(plan, ac_plan_cell(plan, place)));
    json_object_set_new(run->report, "cells", numbers);
}

static bool choose(ac_run *run, const ac_plan *plan, ac_error *error) {
    AC_SUMMARY summary = {0};
    if (!ac_choose_setting(plan, &summary, error))
        return false;
    ac_cell cells[AC_MAX_FINAL_CELLS];
    size_t count = ac_list_final_cells(&summary, cells);
    json_t *numbers = json_array();
    for (size_t i = 0; i < count; i++)
        print_number(run, numbers, ac_number_of_cell(plan, cells[i]));
    json_object_set_new(run->report, "cells", numbers);
    return true;
}

static bool collect(ac_run *run, const ac_plan *plan, const char *program, ac_error *error) {
    AC_SUMMARY summary = {0};
    if (!ac_collect_sweep(plan, program, &summary, error))
        return false;
    ac_report_summary(&summary, run->report);
    ac_append_summary_text(&run->text, &summary);
    return true;
}

/* A command that plans holds the lock until it ends. The others only read the plan. */
static bool open_plan(ac_run *run, const char *program, ac_folder_lock *lock, ac_plan *plan,
                      ac_error *error) {
    if (cell_number.is_given || only_chooses || only_collects)
        return ac_plan_load(plan, folder, run->config.schema, error) &&
               ac_require_planned(plan, &run->config, error);
    ac_sweep_request request = {.folder = folder,
                                .config = &run->config,
                                .sources = {ac_run_source(run),
                                            ac_run_extra_source(run, &ac_validation_input),
                                            ac_run_extra_source(run, &ac_test_input)},
                                .program = program};
    return ac_lock_folder(lock, folder, error) && ac_prepare_sweep(plan, &request, error);
}

static bool run_sweep(ac_run *run, ac_error *error) {
    if (!folder)
        return ac_fail(error, AC_BAD_USAGE, "give -o FOLDER for the results");
    if (only_plans + cell_number.is_given + only_chooses + only_collects + uses_slurm > 1)
        return ac_fail(error, AC_BAD_USAGE,
                       "give only one of --plan, --run, --choose, --collect and --slurm");
    if (!ac_check_sbatch_options(sbatch_options.items, error))
        return false;
    if (run->options->has_tau)
        return ac_fail(error, AC_BAD_USAGE, "a sweep takes its taus from -s 'sweep.tau=[0.3,0.5]'");
    char own_path[PATH_MAX];
    const char *program = realpath("/proc/self/exe", own_path) ? own_path : run->tool->name;

    AC_FOLDER_LOCK lock = {0};
    AC_PLAN plan = {0};
    if (!open_plan(run, program, &lock, &plan, error))
        return false;
    if (cell_number.is_given)
        return run_one(run, &plan, error);
    if (plan.lacks_taus)
        return ac_fail(error, AC_BAD_DATA, "%s has no taus yet; finish it with --plan", folder);
    const char *warning = ac_comparability_warning(&plan, &run->arena);
    if (warning)
        ac_warn("%s", warning);
    if (uses_slurm)
        return submit(run, &plan, program, error);
    if (only_chooses)
        return choose(run, &plan, error);
    if (only_collects)
        return collect(run, &plan, program, error);

    size_t count;
    const ac_cell *missing = ac_missing_cells(&plan, &run->arena, &count, error);
    if (!missing)
        return false;
    ac_info("%zu of %zu cells to run", count, ac_plan_cells(&plan));
    if (only_plans) {
        list_cells(run, &plan);
        return true;
    }
    return ac_run_cells(&plan, program, missing, count, error) &&
           collect(run, &plan, program, error);
}

int main(int argc, char **argv) {
    const ac_tool tool = {
        .name = "ac-tau-sweep",
        .summary = "find out whether the constraint helps, and at which tau",
        .description = "Cross-validates tau, with any other keys, on the same folds and seeds, and "
                       "compares each setting with tau = 1. A cell is one run: a setting, a fold "
                       "and a seed. It writes results.csv, summary.json, "
                       "sweep.svg and best.yaml. A rerun does only what is missing, also when it "
                       "adds taus, grid values or seeds. --test is "
                       "scored for the best setting and the baseline alone. With restore.noise, it "
                       "adds that noise to clean images or sounds, and scores their restoration.",
        .examples =
            "ac-tau-sweep -s sweep.model=mlp -s 'sweep.tau=[0.1,0.3,1]' x.npy --labels y.npy -o "
            "runs/mlp\n"
            "ac-tau-sweep -s 'sweep.grid={dictionary.atoms: [100, 200]}' train.tsv -o runs/sc\n"
            "ac-tau-sweep -s restore.noise=25 -s 'sweep.tau=[0.6,0.8]' photos/ -o runs/denoising\n"
            "ac-tau-sweep -c big.yaml train.tsv -o runs/big --slurm --sbatch=--time=30",
        .model_keys = ac_sweep_keys(),
        .options = AC_OPTIONS(options, ac_held_out_options),
        .report_style = AC_PRINTS_TEXT,
        .run = run_sweep,
    };
    return ac_tool_main(&tool, argc, argv);
}
