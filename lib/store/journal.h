/* What a training run leaves on the way: its log and its checkpoints. */
#ifndef AC_STORE_JOURNAL_H
#define AC_STORE_JOURNAL_H

#include "config/config.h"
#include "store/model_file.h"

#include <stdio.h>

/* All zero means neither. */
typedef struct {
    const char *log_path, *checkpoint_path;
    double checkpoint_seconds;
    bool resume;
    const ac_config *config; /* its schema supplies the keys that are newer than a checkpoint */
} ac_journal_options;

typedef struct {
    ac_journal_options options;
    json_t *identity;      /* the settings and data that a checkpoint must share with this run */
    json_t *history;       /* the entries logged so far */
    ac_model_file resumed; /* the checkpoint to continue from; its kind is "" if there is none */
    FILE *log;
    double last_saved;
} ac_journal;

#define AC_JOURNAL AC_SCOPED(ac_journal_close) ac_journal

bool ac_is_checkpoint(const ac_model_file *file);

/* Fails, naming --resume, if a checkpoint was given in place of a model. */
bool ac_refuse_checkpoint(const ac_model_file *file, ac_error *error);

/* Lets a checkpoint of an earlier release go on as it began. Each of `keys` that the checkpoint
 * lacks, and that the user has not set, gets its field's `former` value. Call it before the config
 * is read. It does nothing if the file does not exist. */
bool ac_keep_former_values(ac_config *config, ac_keys keys, const char *checkpoint_path,
                           ac_error *error);

/* Takes over `identity`, loads the checkpoint if asked to resume and one exists, and starts the
 * log with the entries that it holds. */
bool ac_journal_open(ac_journal *journal, const ac_journal_options *options, json_t *identity,
                     ac_error *error);

static inline bool ac_journal_resumed(const ac_journal *journal) {
    return journal->resumed.kind[0] != '\0';
}

/* The step at which the resumed checkpoint was saved; 0 on a fresh start. */
size_t ac_journal_first_step(const ac_journal *journal);

/* Takes over `entry` and writes it as one line. */
bool ac_journal_log(ac_journal *journal, json_t *entry, ac_error *error);

/* Adds a trainer's state to a checkpoint's tensors. */
typedef bool ac_state_saver(void *trainer, ac_tensors *tensors, ac_error *error);

/* Call before the first step, if there are any. From then until the last one, a run with a
 * checkpoint answers SIGINT and SIGTERM at the end of the present step. */
void ac_journal_begin_steps(ac_journal *journal);

/* Call after each step. Saves a checkpoint when one is due, at the last step, or after SIGINT or
 * SIGTERM, and in that case then fails. */
bool ac_journal_step(ac_journal *journal, size_t steps_done, bool is_last, ac_state_saver *save,
                     void *trainer, ac_error *error);

void ac_journal_close(ac_journal *journal);

#endif
