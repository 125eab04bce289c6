#include "sweep/slurm.h"

#include "base/log.h"
#include "base/process.h"
#include "io/output.h"
#include "sweep/numbering.h"
#include "sweep/workers.h"

#include <stdlib.h>
#include <string.h>

/* sbatch takes any abbreviation of --array from --ar on. */
static bool asks_for_array(const char *option) {
    size_t length = strcspn(option, "= ");
    return strncmp(option, "-a", 2) == 0 ||
           (length >= 4 && strncmp(option, "--array", length) == 0);
}

bool ac_check_sbatch_options(const char *const *options, ac_error *error) {
    for (; *options; options++)
        if (asks_for_array(*options))
            return ac_fail(
                error, AC_BAD_USAGE,
                "--sbatch=%s: the sweep makes its own arrays; use -s sweep.max_running=N "
                "to limit the tasks that run at once, and -s sweep.max_jobs=N for those that are "
                "submitted",
                *options);
    return true;
}

static bool find_array_limit(size_t *limit, ac_error *error) {
    AC_BUFFER settings = {0};
    if (!ac_process_capture(AC_WORDS("scontrol", "show", "config"), &settings, error))
        return false;
    const char *size = strstr(ac_buffer_text(&settings), "MaxArraySize");
    const char *tasks = strstr(ac_buffer_text(&settings), "max_array_tasks=");
    *limit = size ? strtoul(size + strcspn(size, "0123456789"), NULL, 10) : 0;
    if (tasks)
        *limit = ac_min(*limit, strtoul(strchr(tasks, '=') + 1, NULL, 10));
    return *limit > 0 || ac_fail(error, AC_BAD_DATA, "this cluster allows no job arrays");
}

typedef struct {
    const ac_plan *plan;
    const char *program;
    const char *const *options;
    size_t array_limit;
    ac_submitted_jobs *submitted;
} submission;

static void append_command(ac_buffer *script, const submission *work) {
    ac_append_shell_word(script, work->program);
    ac_buffer_printf(script, " -o ");
    ac_append_shell_word(script, work->plan->folder);
}

/* With a trap, the shell waits for the cell that is running, which then has time to save its
 * checkpoint when Slurm ends the job. */
static void start_script(ac_buffer *script) {
    ac_buffer_printf(script, "#!/bin/sh\ntrap 'exit 143' TERM\n");
}

static void append_cells(ac_buffer *script, const ac_plan *plan, const ac_cell *cells,
                         size_t count) {
    ac_buffer_printf(script, "cells='");
    for (size_t i = 0; i < count; i++)
        ac_buffer_printf(script, "%s%zu", i ? " " : "", ac_number_of_cell(plan, cells[i]));
    ac_buffer_printf(script, "'\n");
}

/* Task i of n runs every nth cell of $cells, from the ith on. A single job runs them all. */
static void append_loop(ac_buffer *script, const submission *work, size_t tasks) {
    ac_buffer_printf(script,
                     "status=0\nplace=0\nfor cell in $cells; do\n"
                     "    if [ $((place %% %zu)) -eq %s ]; then\n        ",
                     tasks, tasks > 1 ? "\"$SLURM_ARRAY_TASK_ID\"" : "0");
    append_command(script, work);
    ac_buffer_printf(script,
                     " --run \"$cell\" || status=1\n    fi\n    place=$((place + 1))\ndone\n");
}

static const char *after_earlier_jobs(const ac_submitted_jobs *submitted, ac_arena *arena) {
    AC_BUFFER text = {0};
    for (size_t i = 0; i < submitted->job_count; i++)
        ac_buffer_printf(&text, ":%zu", submitted->jobs[i]);
    return ac_arena_printf(arena, "--dependency=afterany%s", ac_buffer_text(&text));
}

typedef struct {
    const char *name;
    const ac_buffer *script;
    size_t tasks; /* 0 for a single job */
    bool waits;   /* for all earlier jobs */
} job;

/* Writes the script, submits it, and notes the job's id. Slurm copies the script, so its
 * file may be rewritten at once. */
static bool submit(const submission *work, job next, ac_error *error) {
    const ac_plan *plan = work->plan;
    AC_SCRATCH arena = {0};
    const char *first[] = {"sbatch",
                           "--parsable",
                           ac_arena_printf(&arena, "--job-name=%s", next.name),
                           ac_arena_printf(&arena, "--chdir=%s", plan->folder),
                           ac_arena_printf(&arena, "--cpus-per-task=%zu", plan->settings.threads),
                           "--output=slurm/%x-%j.log",
                           "--open-mode=append"};
    size_t count = 0;
    while (work->options[count])
        count++;
    const char **command = AC_NEW(&arena, const char *, AC_COUNT(first) + count + 4);
    const char *path = ac_plan_path(plan, &arena, "slurm/%s.sh", next.name);
    if (!ac_arena_check(&arena, error) || !ac_write_file(path, next.script, error))
        return false;
    memcpy(command, first, sizeof first);
    memcpy(command + AC_COUNT(first), work->options, count * sizeof *command); /* later ones win */
    count += AC_COUNT(first);
    if (next.tasks && plan->settings.max_running)
        command[count++] = ac_arena_printf(&arena, "--array=0-%zu%%%zu", next.tasks - 1,
                                           plan->settings.max_running);
    else if (next.tasks)
        command[count++] = ac_arena_printf(&arena, "--array=0-%zu", next.tasks - 1);
    if (next.waits && work->submitted->job_count)
        command[count++] = after_earlier_jobs(work->submitted, &arena);
    command[count] = path;
    AC_BUFFER printed = {0};
    if (!ac_arena_check(&arena, error) || !ac_process_capture(command, &printed, error))
        return false;
    long long id = strtoll(ac_buffer_text(&printed), NULL, 10);
    if (id <= 0)
        return ac_fail(error, AC_BAD_DATA, "sbatch gave no job id");
    work->submitted->jobs[work->submitted->job_count++] = (size_t)id;
    work->submitted->tasks += ac_max(next.tasks, 1);
    return true;
}

static bool submit_cells(const submission *work, const ac_cell *cells, size_t count, size_t tasks,
                         ac_error *error) {
    for (size_t first = 0; first < tasks; first += work->array_limit) {
        size_t size = ac_min(work->array_limit, tasks - first);
        size_t first_cell = count * first / tasks;
        size_t end_cell = count * (first + size) / tasks;
        AC_BUFFER script = {0};
        start_script(&script);
        append_cells(&script, work->plan, cells + first_cell, end_cell - first_cell);
        append_loop(&script, work, size);
        ac_buffer_printf(&script, "exit $status\n");
        /* Slurm limits the running tasks of one array, so under a limit the arrays take turns. */
        bool waits = work->plan->settings.max_running > 0;
        if (!submit(work, (job){"ac-cell", &script, size, waits}, error))
            return false;
    }
    return true;
}

/* The final cells are known only once the others have ended, and compute nodes often may not submit
 * jobs. So their tasks are submitted now, and each task asks --choose for its cells. */
static bool submit_final_cells(const submission *work, size_t tasks, ac_error *error) {
    AC_BUFFER script = {0};
    start_script(&script);
    ac_buffer_printf(&script, "cells=$(");
    append_command(&script, work);
    ac_buffer_printf(&script, " --choose) || exit\n");
    append_loop(&script, work, tasks);
    ac_buffer_printf(&script, "exit $status\n");
    return submit(work, (job){"ac-test", &script, tasks, true}, error);
}

/* If sweep.max_jobs allows only this job, it runs all the cells before it collects. */
static bool submit_collector(const submission *work, const ac_cell *cells, size_t count,
                             ac_error *error) {
    AC_BUFFER script = {0};
    start_script(&script);
    if (count > 0) {
        append_cells(&script, work->plan, cells, count);
        append_loop(&script, work, 1);
    }
    ac_buffer_printf(&script, "exec ");
    append_command(&script, work);
    ac_buffer_printf(&script, " --collect\n");
    return submit(work, (job){"ac-collect", &script, 0, true}, error);
}

typedef struct {
    size_t cells, finals;
} task_counts;

/* Divides sweep.max_jobs, less one job for the collector, between the ordinary and the final cells
 * in proportion to their numbers. Each side gets at least one task if there are two to give. */
static task_counts divide_tasks(const submission *work, size_t cells) {
    const ac_plan *plan = work->plan;
    size_t finals = plan->file.data[AC_TEST_DATA].is_given
                        ? ac_min(2 * plan->settings.seeds.count, work->array_limit)
                        : 0;
    if (plan->settings.max_jobs == 0 || cells + finals < plan->settings.max_jobs)
        return (task_counts){cells, finals};
    size_t spare = plan->settings.max_jobs - 1;
    size_t share = finals ? spare * finals / (cells + finals) : 0;
    if (finals && share == 0 && spare > 1)
        share = 1;
    return (task_counts){ac_min(spare - share, cells), share};
}

bool ac_submit_to_slurm(const ac_plan *plan, const char *program, const char *const *options,
                        ac_arena *arena, ac_submitted_jobs *submitted, ac_error *error) {
    size_t count;
    submission work = {plan, program, options, .submitted = submitted};
    const ac_cell *cells = ac_missing_cells(plan, arena, &count, error);
    if (!cells || !find_array_limit(&work.array_limit, error) ||
        !ac_make_folders(ac_plan_path(plan, arena, "slurm"), error))
        return false;
    *submitted =
        (ac_submitted_jobs){count, .jobs = AC_NEW(arena, size_t, count / work.array_limit + 3)};
    if (!ac_arena_check(arena, error))
        return false;

    task_counts tasks = divide_tasks(&work, count);
    size_t runners = ac_max(tasks.cells, 1);
    if (runners < count)
        ac_info("a task runs up to %zu cells, one after another, so its time limit must cover that "
                "many",
                (count + runners - 1) / runners);
    unsetenv("SBATCH_ARRAY_INX"); /* sbatch reads it as --array */
    if (submit_cells(&work, cells, count, tasks.cells, error) &&
        (tasks.finals == 0 || submit_final_cells(&work, tasks.finals, error)) &&
        submit_collector(&work, cells, tasks.cells ? 0 : count, error))
        return true;
    ac_error cause = *error;
    return ac_fail(error, cause.status,
                   "%s, after %zu of %zu jobs were submitted; if the cluster limits their number, "
                   "give -s sweep.max_jobs=N",
                   cause.message, submitted->tasks, tasks.cells + tasks.finals + 1);
}
