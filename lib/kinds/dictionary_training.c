#include "kinds/dictionary_training.h"

#include "base/log.h"
#include "base/progress.h"
#include "dataset/side_table.h"
#include "dataset/split.h"
#include "diversity/coherence.h"
#include "kinds/dictionary_weights.h"
#include "learning/learn.h"
#include "model/atom_names.h"
#include "model/input.h"
#include "model/model.h"
#include "model/training.h"

#include <math.h>

#define HELD_OUT_SHARE 0.02

enum { LOG_ENTRIES = 10 };

bool ac_check_dictionary_config(const ac_config *config, ac_error *error) {
    ac_learning_task task = ac_read_learning_task(config);
    return ac_check_learning_task(&task, error);
}

/* Loads dictionary.init, which sets the number of atoms. A given dictionary.atoms must agree. */
static bool load_start(const ac_training *training, ac_learning_task *task, ac_model *start,
                       ac_error *error) {
    AC_SCOPED(ac_config_free) ac_config own_config = {0};
    const char *path = task->dictionary.init;
    const ac_model_kind *const same_kind[] = {training->kind, NULL};
    ac_read_options table = ac_atom_table_options(training->config);
    table.reference = &training->data->header;
    if (!ac_config_init(&own_config, training->config->schema, error) ||
        !ac_model_load_with(start, path, same_kind, &own_config, &table, error))
        return ac_fail_in(error, "dictionary.init");
    if (!ac_require_compatible(&training->data->header, &start->input, training->force, error) ||
        !ac_tensors_get_matrix(&start->file.tensors, AC_ATOMS_NAME, &start->arena, &task->start,
                               error))
        return ac_fail_in(error, "%s", path);
    if (ac_config_is_set(training->config, "dictionary.atoms") &&
        task->dictionary.atoms != task->start.rows)
        return ac_fail(error, AC_BAD_USAGE, "dictionary.atoms is %zu, but %s has %zu",
                       task->dictionary.atoms, path, task->start.rows);
    task->dictionary.atoms = task->start.rows;
    return true;
}

/* Holds out the last rows, which are a random part since the sample is shuffled. */
static void hold_out(const ac_config *config, ac_learning_task *task) {
    double share = HELD_OUT_SHARE;
    ac_config_read(config, &ac_holdout_section, &share);
    size_t count = (size_t)floor(share * (double)task->samples.rows);
    task->held_out = ac_row_range(task->samples, task->samples.rows - count, count);
    task->samples.rows -= count;
}

/* Samples and normalizes the rows that the task learns from and is scored on. */
static bool load_rows(const ac_training *training, ac_learning_task *task, ac_table *table,
                      ac_table *validation, ac_model_file *file, ac_error *error) {
    size_t limit = task->dictionary.samples;
    if (!ac_table_sample(table, training->data, limit, task->seed, error))
        return false;
    if (training->validation && !ac_table_sample(validation, training->validation,
                                                 ac_max(limit / 10, 10000), task->seed, error))
        return false;
    ac_normalizer normalizer;
    if (!ac_prepare_table(training, AC_NORMALIZE_NONE, table, &normalizer, file, error))
        return false;
    ac_normalizer_apply(&normalizer, validation->rows);
    task->samples = table->rows;
    task->held_out = validation->rows;
    if (!training->validation)
        hold_out(training->config, task);
    return true;
}

static bool store_metadata(const ac_learning_task *task, const ac_model *start, ac_model_file *file,
                           ac_error *error) {
    AC_STRINGS names = {0};
    if (!ac_strings_add(&names, AC_ATOMS_NAME, error))
        return false;
    if (task->dictionary.init) {
        ac_store_hash(file, "dictionary.init", start->file.checksum);
        ac_copy_atom_names(start, file);
    }
    ac_config_put(json_object_get(file->metadata, "config"), "dictionary.atoms",
                  json_integer((json_int_t)task->dictionary.atoms));
    ac_store_constraints(file, &task->diversity, &names);
    ac_json_set_count(file->metadata, "samples", task->samples.rows);
    return ac_store_weights(&task->coding, file, error);
}

static bool log_progress(ac_journal *journal, const ac_learning_progress *progress,
                         ac_error *error) {
    json_t *entry = json_object();
    ac_report_learning_progress(progress, entry);
    return ac_journal_log(journal, entry, error);
}

static bool save_learner(void *learner, ac_tensors *tensors, ac_error *error) {
    return ac_learner_save(learner, tensors, error);
}

static bool take_steps(ac_learning_run *run, ac_journal *journal, ac_error *error) {
    size_t steps = run->task->dictionary.steps;
    bool is_watched = journal->options.log_path || journal->options.checkpoint_path ||
                      ac_log_enabled(AC_LOG_DETAIL);
    AC_PROGRESS *bar = ac_progress_start("steps", run->steps_done, steps);
    if (run->steps_done < steps)
        ac_journal_begin_steps(journal);
    while (run->steps_done < steps) {
        if (!ac_learning_run_step(run, error))
            return false;
        size_t done = run->steps_done;
        ac_learning_progress progress;
        if (is_watched && done < steps && done % ac_max(steps / LOG_ENTRIES, 1) == 0 &&
            (!ac_learning_run_score(run, ac_learner_working_atoms(run->learner), &progress,
                                    error) ||
             !log_progress(journal, &progress, error)))
            return false;
        if (!ac_journal_step(journal, done, done == steps, save_learner, run->learner, error))
            return false;
        ac_progress_update(bar, done);
    }
    return true;
}

/* ac_learn_atoms(), with a log and checkpoints. */
static bool learn(const ac_learning_task *task, ac_journal *journal, ac_matrix atoms,
                  ac_learning_result *result, ac_error *error) {
    AC_LEARNING_RUN run = {0};
    const ac_tensors *saved = ac_journal_resumed(journal) ? &journal->resumed.tensors : NULL;
    return ac_learning_run_begin(&run, task, saved, ac_journal_first_step(journal), error) &&
           take_steps(&run, journal, error) && ac_learning_run_finish(&run, atoms, result, error) &&
           log_progress(journal, &result->last, error);
}

bool ac_train_dictionary(const ac_training *training, ac_model_file *file,
                         ac_training_result *result, ac_error *error) {
    ac_learning_task task = ac_read_learning_task(training->config);
    const ac_header *header = &training->data->header;
    AC_MODEL start = {0};
    AC_SCRATCH arena = {0};
    if ((task.dictionary.init && !load_start(training, &task, &start, error)) ||
        !ac_read_weights(&task.coding, &arena, error) ||
        !ac_dictionary_check(&task.dictionary, &task.coding, error))
        return false;
    ac_warn_of_unused_learning_keys(training->config);
    if (header->cols == 1)
        ac_warn("each row is a single value, so each atom will be one too; to learn from a long "
                "signal, cut it into windows with ac-patches");
    double tau = ac_tau_for(&task.diversity, AC_ATOMS_NAME);
    size_t least_rows = ac_min(header->expected, task.dictionary.samples);
    if (!ac_check_welch_bound(task.dictionary.atoms, header->cols, tau, error) ||
        !ac_require_learning_memory(&task, least_rows, header->cols, error))
        return false;

    AC_TABLE table = {0};
    AC_TABLE validation = {0};
    if (!load_rows(training, &task, &table, &validation, file, error) ||
        !store_metadata(&task, &start, file, error))
        return false;
    ac_dictionary_details *details = result->details;
    details->rows_seen = table.rows_seen;
    details->rows_used = task.samples.rows;

    ac_matrix atoms = ac_matrix_new(&file->tensors.arena, task.dictionary.atoms, header->cols);
    AC_JOURNAL journal = {0};
    if (!ac_tensors_add_matrix(&file->tensors, AC_ATOMS_NAME, atoms, error) ||
        !ac_open_journal(&journal, training, file, &table, &validation, error) ||
        !learn(&task, &journal, atoms, &details->learning, error))
        return false;
    return !details->learning.reached_tau ||
           ac_strings_add(&result->reached_tau, AC_ATOMS_NAME, error);
}

void ac_report_dictionary_details(const void *details, json_t *report) {
    const ac_dictionary_details *own = details;
    ac_json_set_count(report, "rows_seen", own->rows_seen);
    ac_json_set_count(report, "rows_used", own->rows_used);
    ac_report_learning_progress(&own->learning.last, report);
    ac_json_set_count(report, "unconverged", own->learning.unconverged);
}
