#include "store/journal.h"

#include "base/interrupt.h"
#include "base/log.h"
#include "base/progress.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char checkpoint_kind[] = "checkpoint";

bool ac_is_checkpoint(const ac_model_file *file) {
    return strcmp(file->kind, checkpoint_kind) == 0;
}

bool ac_refuse_checkpoint(const ac_model_file *file, ac_error *error) {
    return !ac_is_checkpoint(file) ||
           ac_fail(error, AC_BAD_DATA,
                   "is a checkpoint, not a model; finish the run with --resume");
}

/* The value with which a release ran before it had this key, as a new reference. */
static json_t *value_before(const ac_config *config, const ac_field *field) {
    return field->former ? ac_field_parse_scalar(field, field->former)
                         : json_incref(json_object_get(config->presets, field->key));
}

/* Completes a checkpoint's saved settings with the keys that were added since it was written. */
static void add_newer_keys(json_t *saved, const json_t *present, const ac_config *config) {
    const ac_field *field;
    for (size_t i = 0; config && (field = ac_schema_field(config->schema, i)); i++)
        if (ac_config_lookup(present, field->key) && !ac_config_lookup(saved, field->key))
            ac_config_put(saved, field->key, value_before(config, field));
}

bool ac_keep_former_values(ac_config *config, ac_keys keys, const char *checkpoint_path,
                           ac_error *error) {
    if (access(checkpoint_path, F_OK) != 0)
        return true;
    AC_MODEL_FILE checkpoint = {0};
    if (!ac_model_file_load(&checkpoint, checkpoint_path, error))
        return false;
    const json_t *saved = json_object_get(json_object_get(checkpoint.metadata, "run"), "config");
    json_auto_t *kept = json_object();
    const ac_field *field;
    for (size_t i = 0; (field = ac_schema_field(config->schema, i)); i++) {
        if (!field->former || ac_config_is_set(config, field->key))
            continue;
        json_auto_t *former = value_before(config, field);
        const json_t *value = ac_config_lookup(saved, field->key);
        /* Once such a run has been resumed, its checkpoints state the former value. */
        if (!value || json_equal(value, former))
            ac_config_put(kept, field->key, json_incref(former));
    }
    return ac_config_adopt(config, kept, keys, error);
}

static bool load_checkpoint(ac_journal *journal, ac_error *error) {
    const char *path = journal->options.checkpoint_path;
    if (access(path, F_OK) != 0) {
        ac_info("%s does not exist yet; starting from the beginning", path);
        return true;
    }
    if (!ac_model_file_load(&journal->resumed, path, error))
        return false;
    if (!ac_is_checkpoint(&journal->resumed))
        return ac_fail(error, AC_BAD_DATA, "%s: not a checkpoint", path);
    AC_BUFFER difference = {0};
    json_t *saved = json_object_get(journal->resumed.metadata, "run");
    add_newer_keys(json_object_get(saved, "config"), json_object_get(journal->identity, "config"),
                   journal->options.config);
    if (ac_json_describe_difference(&difference, "", json_object_get(journal->identity, "config"),
                                    json_object_get(saved, "config"), "in the checkpoint"))
        return ac_fail(error, AC_BAD_USAGE, "%s is from a run with other settings: %s", path,
                       ac_buffer_text(&difference));
    if (ac_json_describe_difference(&difference, "", journal->identity, saved, "in the checkpoint"))
        return ac_fail(error, AC_BAD_DATA, "%s is from a run on other data: %s", path,
                       ac_buffer_text(&difference));
    json_array_extend(journal->history, json_object_get(journal->resumed.metadata, "history"));
    ac_info("resuming from step %zu", ac_journal_first_step(journal));
    return true;
}

static bool fail_log(const ac_journal *journal, ac_error *error) {
    return ac_fail(error, AC_BAD_DATA, "cannot write %s: %s", journal->options.log_path,
                   strerror(errno));
}

static bool write_line(ac_journal *journal, const json_t *entry, ac_error *error) {
    if (!journal->log)
        return true;
    AC_BUFFER line = {0};
    ac_json_append(&line, entry);
    return (fprintf(journal->log, "%s\n", ac_buffer_text(&line)) >= 0 &&
            fflush(journal->log) == 0) ||
           fail_log(journal, error);
}

bool ac_journal_open(ac_journal *journal, const ac_journal_options *options, json_t *identity,
                     ac_error *error) {
    *journal = (ac_journal){*options, identity, json_array(), .last_saved = ac_now()};
    if (options->resume && !load_checkpoint(journal, error))
        return false;
    if (options->log_path) {
        journal->log = strcmp(options->log_path, "-") == 0 ? fdopen(dup(STDOUT_FILENO), "w")
                                                           : fopen(options->log_path, "we");
        if (!journal->log)
            return fail_log(journal, error);
    }
    for (size_t i = 0; i < json_array_size(journal->history); i++)
        if (!write_line(journal, json_array_get(journal->history, i), error))
            return false;
    return true;
}

void ac_journal_begin_steps(ac_journal *journal) {
    if (journal->options.checkpoint_path)
        ac_interrupt_catch();
}

size_t ac_journal_first_step(const ac_journal *journal) {
    return ac_json_get_count(journal->resumed.metadata, "step");
}

bool ac_journal_log(ac_journal *journal, json_t *entry, ac_error *error) {
    return json_array_append_new(journal->history, entry) == 0 ? write_line(journal, entry, error)
                                                               : ac_fail_memory(error);
}

bool ac_journal_step(ac_journal *journal, size_t steps_done, bool is_last, ac_state_saver *save,
                     void *trainer, ac_error *error) {
    const char *path = journal->options.checkpoint_path;
    bool is_due = ac_now() - journal->last_saved >= journal->options.checkpoint_seconds;
    if (!path || !(is_due || is_last || ac_interrupt_signal()))
        return true;

    AC_MODEL_FILE file = ac_model_file_new(checkpoint_kind);
    json_object_set(file.metadata, "run", journal->identity);
    json_object_set(file.metadata, "history", journal->history);
    ac_json_set_count(file.metadata, "step", steps_done);
    AC_OUTPUT *output = ac_output_open(path, error);
    if (!output || !save(trainer, &file.tensors, error) ||
        !ac_model_file_write(&file, output, error) || !ac_output_commit(output, error))
        return false;
    journal->last_saved = ac_now();
    if (is_last)
        ac_interrupt_release();
    return !ac_interrupt_signal() ||
           ac_fail(error, AC_BAD_DATA,
                   "stopped by a signal after step %zu; --resume continues from %s", steps_done,
                   path);
}

void ac_journal_close(ac_journal *journal) {
    if (journal->options.checkpoint_path)
        ac_interrupt_release();
    if (journal->log)
        fclose(journal->log);
    json_decref(journal->identity);
    json_decref(journal->history);
    ac_model_file_free(&journal->resumed);
    *journal = (ac_journal){0};
}
